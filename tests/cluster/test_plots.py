import numpy as np
import pytest
from matplotlib.colors import to_hex

import pykit as pk
from pykit.cluster.palette import colour
from pykit.report.figures import new_figure

X = np.random.default_rng(0).normal(size=(40, 3))
HALVES = np.arange(40) % 2


@pytest.mark.parametrize(
    "fit",
    [
        lambda: pk.kmeans(X, 2, seed=1),
        lambda: pk.kmedoids(X, 2, engine="native"),
        lambda: pk.hclust(X),
        lambda: pk.dbscan(X, 1),
        lambda: pk.k_distances(X),
        lambda: pk.silhouette(X, HALVES),
        lambda: pk.silhouettes(X, [HALVES]),
    ],
)
def test_a_plot_draws_on_the_given_axes_alone(fit):
    figure = new_figure(8, 4)
    left, right = figure.subplots(1, 2)
    assert fit().plot(ax=right) is right
    assert right.has_data() and not left.has_data() and not figure.legends


def test_a_cluster_has_one_colour_in_every_plot():
    fit = pk.kmeans(X, 3, seed=1)
    profiles, rows, widths = new_figure(9, 3).subplots(1, 3)
    expected = [colour(label) for label in range(3)]
    assert [line.get_color() for line in fit.plot(ax=profiles).lines] == expected
    points = fit.plot(X, ax=rows).collections[0].get_facecolors()
    assert list(map(to_hex, points)) == [expected[label] for label in fit.labels]
    bars = pk.silhouette(X, fit).plot(ax=widths).patches
    assert [to_hex(bar.get_facecolor()) for bar in bars] == expected
    assert len({colour(label) for label in range(-1, 50)}) == 51
