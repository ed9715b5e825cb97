import numpy as np
import pytest

import pykit as pk
from tests.cluster.medoids_support import mixed_frame, synthetic


@pytest.mark.r
@pytest.mark.parametrize("span", [True, False])
@pytest.mark.parametrize("kind", ["continuous", "likert"])
def test_the_engines_agree(kind, span):
    for seed in range(12):
        X, k, metric = synthetic(kind, seed)
        labels = pk.kmeans(X, k, seed=1).labels
        X[seed, 0] = np.nan if seed % 4 == 0 else X[seed, 0]
        pk.crosscheck(pk.cluster_map, X, labels, metric=metric, span=span).assert_agrees()


@pytest.mark.r
def test_the_engines_agree_on_mixed_types_and_on_one_column():
    labels = np.arange(90) % 3 - 1
    pk.crosscheck(pk.cluster_map, mixed_frame(1), labels, metric="gower").assert_agrees()
    pk.crosscheck(pk.cluster_map, mixed_frame(1)["age"], labels).assert_agrees()


def test_each_ellipse_holds_its_cluster_and_the_spanning_one_is_smaller():
    X = synthetic("continuous", 4)[0]
    fit = pk.kmeans(X, 3, seed=1)
    maps = [pk.cluster_map(X, fit, span=span) for span in (True, False)]
    for found in maps:
        steps = found.points - found.centres[fit.labels]
        reach = np.einsum("ij,ijk,ik->i", steps, np.linalg.inv(found.shapes)[fit.labels], steps)
        assert 0.999 < reach.max() < 1.006
    assert (maps[0].summary()["area"] < maps[1].summary()["area"]).all()


def test_a_cluster_on_a_line_is_drawn_as_the_line_and_noise_has_no_ellipse():
    X = [[0, 0], [1, 1], [3, 3], [9, 0], [5, 9]]
    found = pk.cluster_map(X, ["a", "a", "a", "b", -1])
    line, point = found.outlines()
    assert np.ptp(line, axis=0) == pytest.approx(np.ptp(found.points[:3], axis=0))
    assert (point == found.points[3]).all()
    assert "2 cluster(s), showing 100.0%" in repr(found)
    assert len(found.plot().patches) == 2


@pytest.mark.parametrize(
    ("X", "labels", "message"),
    [
        (np.ones((4, 2)), [0] * 4, "not all the same"),
        ([[1, 2, 0], [2, 1, 0], [4, 4, 0]], [0] * 3, "column '2' of X does not vary"),
        (np.arange(12).reshape(3, 4) ** 2, [0] * 3, "more columns than rows"),
        ([[1], [2], [4]], [-1] * 3, "all are -1"),
        ([[1], [2], [4]], [0, 1], "one label for each"),
    ],
)
def test_bad_input_is_named(X, labels, message):
    with pytest.raises(pk.InputError, match=message):
        pk.cluster_map(X, labels)
