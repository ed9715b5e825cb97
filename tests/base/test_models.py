import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import pykit as pk
from pykit import base
from pykit.base.models.formulas.notation import parse
from pykit.base.models.formulas.terms import terms_of
from pykit.migration.prove.judge.texts import judge_text


def table(seed, rows=40):
    rng = np.random.default_rng(seed)
    d = pd.DataFrame(rng.normal(size=(rows, 2)), columns=["x", "z"])
    return d.assign(g=np.resize(list("bac"), rows), y=d["x"] + rng.normal(size=rows))


@pytest.mark.parametrize(
    ("formula", "expanded"),
    [
        ("y ~ (a + b + c)^2 - a:b", "y ~ a + b + c + a:c + b:c"),
        ("y ~ b:a + a/b + 0", "y ~ a + b:a - 1"),
        ("log(y+1) ~ I(x**2/3) + b %in% a", "log(y + 1) ~ I(x^2/3) + b:a"),
        ("y ~ . - x", "y ~ `a b` + `c\\`d`"),
    ],
)
def test_terms(formula, expanded):
    assert str(terms_of(formula, ("y", "x", "a b", "c`d"))) == expanded


def test_a_formula_may_have_thousands_of_terms():
    columns = tuple(f"v{at}" for at in range(3000))
    assert len(terms_of("v0 ~ .", columns).terms) == 2999


@pytest.mark.parametrize("text", ["y ~", "y ~ (x", "y ~ x z", "y ~ x[1", "y ~ {x}", "y ~ f(a b)"])
def test_a_broken_formula_is_named(text):
    with pytest.raises(pk.InputError, match="the formula"):
        parse(text)


def test_a_formula_runs_no_code_of_its_own(tmp_path):
    with pytest.raises(pk.InputError, match="calls open"):
        base.lm(f"y ~ open('{tmp_path / 'made'}', 'w')", table(0))
    assert not list(tmp_path.iterdir())


def test_a_fit_is_statsmodels_own():
    d = table(1)
    ours, theirs = base.lm("y ~ g + x", d), smf.ols("y ~ g + x", d).fit()
    assert list(ours.params.index) == ["(Intercept)", "gb", "gc", "x"]
    np.testing.assert_allclose(ours.params, theirs.params)
    np.testing.assert_allclose(ours.HC3_se, theirs.HC3_se)
    np.testing.assert_allclose(ours.f_test("gb = gc").pvalue, theirs.f_test([0, 1, -1, 0]).pvalue)
    np.testing.assert_allclose(ours.get_influence().cooks_distance[0], base.cooks_distance(ours))


@pytest.mark.parametrize("link", ["logit", "probit", "cloglog", "cauchit"])
def test_a_generalised_fit_agrees_with_its_statsmodels_result(link):
    fit = base.glm("y > 0 ~ z + g", table(1), "binomial", link)
    np.testing.assert_allclose(fit.mu, fit.fittedvalues)
    np.testing.assert_allclose(fit.pearson_chi2, np.sum(fit.resid_pearson**2))


def test_common_analyses_import_nothing_slow():
    code = """import sys; from pykit import base
d = base.read_csv(text=["x,y", *(f"{i},{i * i % 7}" for i in range(20))])
repr([base.lm("y ~ x", d).summary(), base.anova(base.glm("y ~ x", d, "poisson")), base.scale(d)])
repr([base.wilcox_test(d.x, d.y), base.density(d.x), base.p_adjust([0.1, 0.2])])
print(*{"scipy.stats", "statsmodels", "numba", "matplotlib"} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []


def test_a_fit_outlives_changes_to_its_data_and_pickling():
    d = table(2)
    fit = base.glm("y > 0 ~ poly(x, 2) + g", d, "binomial")
    expected = fit.predict(table(3))
    d.loc[:, "x"] = 0.0
    pd.testing.assert_series_equal(pickle.loads(pickle.dumps(fit)).predict(table(3)), expected)
    pd.testing.assert_series_equal(fit.update().params, fit.params)


def test_a_summary_says_what_was_left_out():
    d = table(4).assign(twice=lambda d: 2 * d["x"])
    d.loc[3, "y"] = np.nan
    text = str(base.lm("y ~ x + twice", d).summary())
    assert "singularities: twice" in text and "missing values: 1" in text and "***" in text


@pytest.mark.parametrize(
    ("run", "cause"),
    [
        (lambda d: base.lm("y ~ w", d), "'w', which is not in the data"),
        (lambda d: base.lm("g ~ x", d), "one column of numbers"),
        (lambda d: base.lm("y ~ g", d[d["g"] == "a"]), "two or more levels"),
        (lambda d: base.lm("y ~ g", d).predict({"g": "new"}), "has not seen"),
        (lambda d: base.glm("y ~ x", d, "poisson"), "outside its family's range"),
        (lambda d: base.t_test("y ~ g", data=d), "two unpaired groups"),
        (lambda d: base.density([1, np.nan]), "skipna"),
    ],
)
def test_bad_input_is_named(run, cause):
    with pytest.raises(pk.InputError, match=cause):
        run(table(5))


@pytest.mark.r
@pytest.mark.parametrize("seed", range(4))
def test_the_trace_of_step_is_rs_text(seed, capsys):
    rng = np.random.default_rng(seed)
    names = [f"{'v' * rng.integers(1, 14)}{at}" for at in range(9)]
    d = pd.DataFrame(rng.normal(size=(50, 9)), columns=names)
    d["y"] = (d[names[0]] + rng.normal(size=50)) * 10.0 ** (2 * seed - 3)
    d["aliased"] = 2 * d[names[1]]
    base.step(base.lm("y ~ .", d))
    theirs = pk.r.run('capture.output(invisible(step(lm(y ~ ., d), direction = "both")))', d=d)
    assert judge_text("", capsys.readouterr().out, "\n".join(theirs)).verdict == "identical"


TESTS = {
    "shapiro.test(x)": lambda x, y: base.shapiro_test(x),
    "wilcox.test(x, y)": base.wilcox_test,
    "wilcox.test(x, mu = 0.2)": lambda x, y: base.wilcox_test(x, mu=0.2),
    "cor.test(x, y, method = 's')": lambda x, y: base.cor_test(x, y, method="spearman"),
    "cor.test(x, y, method = 'k')": lambda x, y: base.cor_test(x, y, method="kendall"),
    "ks.test(x, y)": base.ks_test,
    "ks.test(x, plogis)": lambda x, y: base.ks_test(x, lambda v: 1 / (1 + np.exp(-v))),
    "fisher.test(rank(x) %% 2, y > median(y))": lambda x, y: base.fisher_test(
        pd.Series(x).rank() % 2, y > np.median(y)
    ),
    "lmtest::dwtest(lm(y ~ x))": lambda x, y: base.durbin_watson_test(
        base.lm("y ~ x", {"x": x, "y": y})
    ),
    "pairwise.t.test(y, round(x))": lambda x, y: base.pairwise_t_test(y, x.round()),
    "density(x, 'SJ')": lambda x, y: base.density(x, "SJ"),
    "density(x, 'ucv')": lambda x, y: base.density(x, "ucv"),
}


@pytest.mark.r
@pytest.mark.parametrize("call", TESTS)
def test_every_size_of_sample_gives_rs_numbers(call):
    rng = np.random.default_rng(0)
    for n in (5, 8, 11, 12, 30, 49, 50, 99, 101, 600, 1400):
        for digits in (9, 1):
            x = rng.normal(size=n).round(digits)
            y = (rng.uniform(0, 0.5) * x + rng.normal(size=n)).round(digits)
            theirs = pk.r.run(f"suppressWarnings({call})", x=x, y=y)
            found = pk.compare(TESTS[call](x, y), theirs)
            assert found.ok, (n, digits, found.headline())
