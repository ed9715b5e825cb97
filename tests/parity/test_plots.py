"""A plot is judged by the data that it draws."""

import numpy as np
import pandas as pd
import plotnine as p9
import pytest
from plotnine import aes

import pykit as pk
from pykit import base

pytestmark = pytest.mark.r

_rng = np.random.default_rng(1)
D = pd.DataFrame(_rng.gamma(3, size=(20, 3)), columns=["x", "y", "z"])
D = D.assign(g=np.resize(["b", "B", "a"], 20), h=np.resize(["u", "v"], 20))
POINTS = p9.geom_point(aes("x", "y", color="g"))
BINS = p9.geom_histogram(aes("x"), bins=5)
PANELS = p9.facet_wrap("h")


@pytest.fixture(scope="module")
def theirs():
    return pk.r.run(
        """local({
          library(ggplot2)
          ggplot(d) + geom_jitter(aes(x, y, colour = g)) + geom_histogram(aes(x), bins = 5) +
            facet_wrap(~h) + ggtitle("Title")
        })""",
        d=D,
    )


def verdict(theirs, *parts, data=D):
    return pk.compare(base.ggplot(data) + list(parts), theirs).verdict


def test_looks_jitter_and_the_order_of_rows_do_not_count(theirs):
    jittered = p9.geom_jitter(aes("x", "y", color="g"), size=9)
    looks = [p9.scale_color_grey(), p9.theme_void()]
    assert verdict(theirs, jittered, BINS, PANELS, *looks, data=D[::-1]) in ("identical", "close")


@pytest.mark.parametrize(
    "parts",
    [
        pytest.param([p9.geom_point(aes("x", "z", color="g")), BINS, PANELS], id="wrong column"),
        pytest.param([p9.geom_point(aes("x", "y", color="h")), BINS, PANELS], id="wrong colours"),
        pytest.param([p9.geom_point(aes("x", "y")), BINS, PANELS], id="no colours"),
        pytest.param([p9.geom_line(aes("x", "y", color="g")), BINS, PANELS], id="wrong geom"),
        pytest.param([p9.geom_point(aes("x", "absent")), BINS, PANELS], id="cannot be drawn"),
        pytest.param([POINTS, PANELS], id="missing layer"),
        pytest.param([POINTS, BINS, POINTS, PANELS], id="extra layer"),
        pytest.param([POINTS, p9.geom_histogram(aes("x"), bins=6), PANELS], id="wrong bins"),
        pytest.param([POINTS, BINS], id="no panels"),
        pytest.param([POINTS, BINS, PANELS, p9.scale_y_sqrt()], id="wrong scale"),
        pytest.param([POINTS, BINS, PANELS, p9.coord_flip()], id="flipped"),
        pytest.param([POINTS, BINS, PANELS, p9.labs(title="Other")], id="wrong title"),
    ],
)
def test_other_data_are_different(theirs, parts):
    assert verdict(theirs, *parts) == "different"


def test_a_missing_row_is_different(theirs):
    assert verdict(theirs, POINTS, BINS, PANELS, data=D[1:]) == "different"


def test_many_points_are_smoothed_by_rs_spline():
    x = _rng.uniform(0, 6, 1200)
    many = pd.DataFrame({"x": x, "y": np.sin(x) + _rng.normal(size=len(x))})
    theirs = pk.r.run("ggplot2::ggplot(d, ggplot2::aes(x, y)) + ggplot2::geom_smooth()", d=many)
    plot = base.ggplot(many, aes("x", "y"))
    assert pk.compare(plot + p9.geom_smooth(), theirs).ok
    assert not pk.compare(plot + p9.geom_smooth(method="loess"), theirs).ok


def test_a_violin_whose_quartiles_lie_on_its_grid():
    tied = pd.DataFrame({"g": "a", "y": [1.0, 1, 1, 2, 3, 7, 7, 7]})
    theirs = pk.r.run("ggplot2::ggplot(d, ggplot2::aes(g, y)) + ggplot2::geom_violin()", d=tied)
    assert pk.compare(base.ggplot(tied, aes("g", "y")) + p9.geom_violin(), theirs).ok
