"""Results that turn on R's rounding, its steps or the size of its integers, on seeded inputs."""

import contextlib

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


@pytest.mark.parametrize("kind", range(1, 10))
def test_quantiles_on_the_steps(kind):
    rng, p = np.random.default_rng(kind), np.append(base.seq(0, 1, 0.01), np.arange(101) / 100)
    for x in (rng.normal(size=size) for size in (1, 7, 10, 25, 50, 100, 300)):
        theirs = pk.r.run("q <- quantile(x, p, names = FALSE, type = kind)", x=x, p=p, kind=kind)
        np.testing.assert_allclose(base.quantile(x, p, names=False, type=kind), theirs, 0, 1e-12)


@pytest.mark.parametrize(
    ("code", "ported"),
    [
        ("cumsum(abs(x[-1]))", lambda x: base.accumulate(abs(x[1:]), np.add)),
        ("cor(1 / x, x, method = 'kendall')", lambda x: base.cor(1 / x, x, method="kendall")),
        ("cov(x, abs(x), method = 'kendall')", lambda x: base.cov(x, abs(x), method="kendall")),
        ("sub('1|10|1\\\\.', '', x)", lambda x: base.sub(r"1|10|1\.", "", x)),
        ("sub('(1|1\\\\.)(.*)', '\\\\2', x)", lambda x: base.sub(r"(1|1\.)(.*)", r"\2", x)),
        ("substring(x[1:2], 1:4, 3)", lambda x: base.substring(x[:2], np.arange(1, 5), 3)),
        ("stringr::str_count(x, '')", lambda x: base.str_count(x, "")),
    ],
)
@pytest.mark.filterwarnings("ignore:divide by zero")
def test_the_very_same_values(code, ported):
    x = np.random.default_rng(4).normal(0, 5, 200).round(1)
    np.testing.assert_array_equal(ported(x), pk.r.run(f"z <- {code}", x=x))


@pytest.mark.parametrize(
    ("family", "links"),
    [
        ("binomial", "logit probit cloglog cauchit"),
        ("poisson", "log sqrt identity"),
        ("Gamma", "inverse log"),
        ("inverse.gaussian", "1/mu^2"),
    ],
)
def test_a_generalised_fit_takes_rs_steps(family, links):
    rng = np.random.default_rng(5)
    d = pd.DataFrame({"x": rng.uniform(size=80)})
    d["y"] = rng.binomial(1, 0.2 + d["x"] / 2) if family == "binomial" else rng.poisson(9 + d["x"])
    for link in links.split():
        fit = base.glm("y ~ x", d, family, link)
        code = f"f <- glm(y ~ x, {family}('{link}'), d); z <- unname(c(coef(f), f$aic, f$iter))"
        found = [*fit.params, fit.aic, fit.scoring.iterations]
        np.testing.assert_allclose(found, pk.r.run(code, d=d), 1e-9)


@pytest.mark.parametrize("method", ["holm", "hochberg", "hommel", "bonferroni", "BH", "BY"])
def test_adjusted_p_values(method):
    p = np.append(np.random.default_rng(6).beta(1, 30, 20).round(2), np.nan)
    theirs = pk.r.run("z <- p.adjust(p, method, 25)", p=p, method=method)
    np.testing.assert_allclose(base.p_adjust(p, method, 25), theirs, 1e-12)


def test_a_nearly_singular_system_is_refused_where_r_refuses_it():
    hilbert = 1 / np.add.outer(np.arange(13), np.arange(1, 14))
    for size in (10, 11, 13):
        a = hilbert[:size, :size]
        refused = pk.r.run("z <- inherits(try(solve(a), TRUE), 'try-error')", a=a)
        with pytest.raises(np.linalg.LinAlgError) if refused else contextlib.nullcontext():
            base.solve(a)
