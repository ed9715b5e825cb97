"""Results that turn on R's rounding, its steps or the size of its integers, on seeded inputs."""

import numpy as np
import pandas as pd
import pytest

import pykit as pk
from pykit import base
from pykit.base.methods.splines import shrunk_spline

pytestmark = pytest.mark.r

TREE = """parms <- if (is.factor(d$y)) list(split = index)
tree <- rpart::rpart(y ~ ., d, parms = parms, minsplit = 6, xval = 0, cp = 0.005)
found <- list(variables = as.character(tree$frame$var), sizes = tree$frame$n)"""
SPLINE = """fit <- mgcv::gam(y ~ s(x, bs = "cs"), weights = w, method = "REML")
found <- unname(sapply(predict(fit, data.frame(x = at), se.fit = TRUE), c))"""


@pytest.mark.parametrize(
    ("classes", "index"), [(0, ""), (2, "gini"), (3, "gini"), (3, "information")]
)
def test_a_tree_takes_the_same_of_equal_splits(classes, index):
    rng = np.random.default_rng(classes)
    for rows in rng.integers(30, 200, 12):
        d = pd.DataFrame({"a": rng.normal(size=rows).round(1), "b": rng.normal(size=rows)})
        d["c"] = rng.normal(-d["b"], 0.2)
        d["f"] = pd.Categorical(rng.choice(list("pqrst"), rows))
        y = rng.normal(d["a"] + d["b"] + (d["f"] == "q"))
        d["y"] = pd.cut(y, classes, labels=list("ABC")[:classes]) if classes else y.round(2)
        options = {"information": index == "information", "minsplit": 6, "xval": 0, "cp": 0.005}
        ours = base.rpart(None, "y ~ .", d, **options).estimates()
        for name, theirs in pk.r.run(TREE, d=d, index=index).items():
            np.testing.assert_array_equal(ours[name], theirs)


def test_a_spline_of_a_weak_trend_stops_where_rs_does():
    rng = np.random.default_rng(1)
    for number in range(15):
        x, w = rng.gamma(2, 1, 1000), rng.uniform(0.2, 3, 1000) ** (number % 2)
        y = rng.normal(rng.choice([0, 0.05, 0.3]) * x + 0.1 * np.sin(rng.uniform(1, 5) * x))
        at = np.linspace(x.min(), x.max(), 20)
        theirs = pk.r.run(SPLINE, x=x, y=y, w=w, at=at)
        np.testing.assert_allclose(np.transpose(shrunk_spline(x, y, w, at)), theirs, 0, 1e-8)


def test_many_points_are_scaled_as_in_r_but_for_a_mirror():
    rng = np.random.default_rng(2)
    for rows in rng.integers(33, 200, 10):
        x = rng.normal(size=(rows, 5))
        ours, theirs = base.cmdscale(pk.distance(x)), pk.r.run("p <- cmdscale(dist(x))", x=x)
        np.testing.assert_allclose(ours * np.sign(np.sum(ours * theirs, axis=0)), theirs, 0, 1e-9)


@pytest.mark.filterwarnings("ignore:.*integer overflow")
@pytest.mark.parametrize("odd", ["7", "NA", "0.5", "3000000000"])
@pytest.mark.parametrize(
    ("code", "ported", "most"),
    [
        ("a * b", base.multiply_integers, 10**5),
        ("a + b", base.add_integers, 2**31),
        ("cumsum(a)", lambda a, _: base.cumsum_integers(a), 2**31),
    ],
)
def test_integers_overflow(code, ported, most, odd):
    rows = np.random.default_rng(3).integers(-most + 1, most, (40, 2))
    text = "\n".join(["a,b", *(f"{a},{b}" for a, b in rows), f"{odd},1"])
    d = base.read_csv(text=text)
    theirs = pk.r.run(f"z <- as.numeric(with(read.csv(text = text), {code}))", text=text)
    np.testing.assert_array_equal(ported(d["a"], d["b"]), theirs)
