"""Each hint is given for its own cause, against live R, and for no other."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression, PoissonRegressor

import pykit as pk

NUMBERS = ["x", "a.b", "y"]
TOP_FIRST = "d$g <- relevel(factor(d$g), 'top'); "


def halves(d):
    return d.y[d.h == "u"], d.y[d.h == "v"]


def fit(formula, d):
    return smf.ols(formula, d).fit()


def anova(formula, typ):
    return lambda d: sm.stats.anova_lm(fit(formula, d), typ=typ)


def counts(d):
    return pd.crosstab(d.h, d.hit)


CAUSES = [
    ("var(d$y)", lambda d: np.var(d.y), "n = 90: pass ddof=1"),
    ("sapply(d[c('x', 'y')], sd)", lambda d: d[["x", "y"]].std(ddof=0), "pass ddof=1"),
    ("scale(d$y)", lambda d: stats.zscore(d.y), "Ours was standardised"),
    ("prcomp(d[1:2], scale. = TRUE)", lambda d: PCA().fit(stats.zscore(d.iloc[:, :2])), "n − 1"),
    ("order(d$y)", lambda d: np.argsort(d.y), "counts from 0"),
    ("which.max(d$y)", lambda d: np.argmax(d.y), "counts from 0"),
    ("t.test(y ~ h, d)", lambda d: stats.ttest_ind(*halves(d)[::-1], equal_var=False), "sign"),
    ("cbind(d$x, d$y)", lambda d: np.c_[d.x, -d.y], "sign is flipped in columns [1]"),
    ("d[order(d$g, d$y), ]", lambda d: d.sort_values("y"), "rows in another order"),
    ("sort(d$y)", lambda d: d.y, "rows in another order"),
    ("sort(d$g)", lambda d: d.g, "rows in another order"),
    ("matrix(d$y, 9)", lambda d: d.y.values.reshape(9, 10), 'order="F"'),
    ("rbind(d$x, d$y)", lambda d: np.c_[d.x, d.y], "transpose"),
    (TOP_FIRST + "d$g", lambda d: pd.Categorical(d.g), "reference level is 'top'"),
    (TOP_FIRST + "lm(y ~ x * g, d)", lambda d: fit("y ~ x * g", d), "C(g, Treatment('top'))"),
    (TOP_FIRST + "coef(lm(y ~ g, d))", lambda d: fit("y ~ C(g)", d).params, "Treatment('top')"),
    ("lm(y ~ ordered(g), d)", lambda d: fit("y ~ g", d), "C(x, Poly)"),
    ("lm(y ~ g, d, contrasts = list(g = contr.sum))", lambda d: fit("y ~ g", d), "contrasts"),
    ("lm(y ~ x + I(2 * x), d)", lambda d: fit("y ~ x + I(2 * x)", d), "R drops 'I(2 * x)'"),
    ("lm(y ~ 0 + g, d)", lambda d: fit("y ~ 0 + g", d), "hasconst=False"),
    ("glm(y ~ x, gaussian, d)", lambda d: smf.glm("y ~ x", d).fit(), "use_t=True"),
    (
        "glm(hit ~ x * w, binomial('probit'), d)",
        lambda d: smf.probit("hit ~ x * w", d).fit(disp=0),
        "observed information",
    ),
    ("t.test(y ~ h, d)", lambda d: stats.ttest_ind(*halves(d)), "equal_var=False"),
    ("t.test(y ~ h, d)$p.value", lambda d: stats.ttest_ind(*halves(d)).pvalue, "equal_var=False"),
    (
        "t.test(y ~ h, d, var.equal = TRUE, alternative = 'less')",
        lambda d: stats.ttest_ind(*halves(d), equal_var=False, alternative="less"),
        "equal_var=True",
    ),
    (
        "chisq.test(d$h, d$hit)",
        lambda d: stats.chi2_contingency(counts(d), correction=False),
        "correction=True",
    ),
    (
        "chisq.test(d$h, d$hit, correct = FALSE)$p.value",
        lambda d: stats.chi2_contingency(counts(d)).pvalue,
        "correction=False",
    ),
    (
        "wilcox.test(y ~ h, d, exact = FALSE, correct = FALSE)",
        lambda d: stats.mannwhitneyu(*halves(d)),
        "use_continuity=False",
    ),
    ("wilcox.test(d$y)", lambda d: stats.wilcoxon(d.y), "correction=True"),
    ("quantile(d$y, c(0.1, 0.33), type = 6)", lambda d: d.y.quantile([0.1, 0.33]), '"weibull"'),
    ("IQR(d$y, type = 8)", lambda d: stats.iqr(d.y), "type 7 and theirs of type 8"),
    (
        "anova(lm(y ~ g * h, d))",
        anova("y ~ g * h", 2),
        "type II sums of squares and theirs type I:",
    ),
    ("summary(aov(y ~ g * h, d))", anova("y ~ g * h", 3), "type III sums"),
    ("anova(lm(y ~ x + g, d))", anova("y ~ x + g", 1), "terms in another order"),
    (
        "glm(hit ~ x + w, binomial, d)",
        lambda d: LogisticRegression().fit(d[["w", "x"]], d.hit),
        "C=np.inf",
    ),
    (
        "glm(count ~ x, poisson, d)",
        lambda d: PoissonRegressor().fit(d[["x"]].values, d["count"]),
        "alpha=0",
    ),
    (
        "glm(hit ~ x + w, binomial, d)",
        lambda d: LogisticRegression(C=np.inf, tol=0.02).fit(d[["x", "w"]], d.hit),
        "stopped short",
    ),
    ("prcomp(d[c('x', 'a.b', 'y')], scale. = TRUE)", lambda d: PCA().fit(d[NUMBERS]), "variance 1"),
    ("d$y[2] <- NA; mean(d$y)", lambda d: d.y.drop(1).mean(), "skipna=False"),
    ("mean(d$y, na.rm = TRUE)", lambda d: np.mean([*d.y, np.nan]), "np.nanmean"),
    ("c(d$y, NA)", lambda d: d.y, "Ours has dropped"),
    ("round(d$y, 2)", lambda d: d.y, "Theirs is rounded to 2 decimals"),
    ("signif(d$y, 3)", lambda d: d.y, "3 significant digits"),
    ("mean(d$y)", lambda d: d.y.to_numpy(np.float32).mean(), "single precision"),
    ("d$y", lambda d: d.y.astype("float32").astype(float), "single precision"),
    ("d$site", lambda d: (d.site + 3) % 10, 'kind="labels"'),
]

OTHER_FAULTS = [
    ("var(d$y)", lambda d: np.var(d.y[1:], ddof=1)),
    ("mean(d$y)", lambda d: d.y.median()),
    ("quantile(d$y, 0.3)", lambda d: d.x.quantile(0.3)),
    ("t.test(y ~ h, d)", lambda d: stats.ttest_ind(*halves(d[1:]))),
    ("chisq.test(d$h, d$hit)", lambda d: stats.chi2_contingency(counts(d[1:]), correction=False)),
    ("wilcox.test(d$y)", lambda d: stats.wilcoxon(d.y[1:])),
    ("anova(lm(y ~ g * h, d))", lambda d: anova("y ~ g * h", 2)(d[1:])),
    (TOP_FIRST + "lm(y ~ g, d)", lambda d: fit("x ~ g", d)),
    ("glm(hit ~ x, binomial, d)", lambda d: LogisticRegression().fit(d[["y"]].values, d.hit)),
    ("d[1:2]", lambda d: d.iloc[:, :2] ** 2),
]


@pytest.mark.r
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("code", "python", "hint"), CAUSES, ids=[case[0] for case in CAUSES])
def test_the_cause_is_named_and_the_verdict_stands(d, code, python, hint):
    check = pk.compare(python(d), pk.r.run(code, d=d), data=d)
    assert len(check.hints) == 1, check
    assert hint in check.hints[0]
    assert check.verdict == "different"
    assert check.hints[0] in repr(check)


@pytest.mark.r
@pytest.mark.parametrize(("code", "python"), OTHER_FAULTS, ids=[case[0] for case in OTHER_FAULTS])
def test_another_fault_gets_no_hint(d, code, python):
    check = pk.compare(python(d), pk.r.run(code, d=d), data=d)
    assert (check.verdict, check.hints) == ("different", [])


@pytest.mark.r
def test_the_inputs_of_the_last_call_of_r_serve_as_data(d):
    check = pk.compare(np.quantile(d.y, 0.1), pk.r.call("quantile", d.y, 0.1, type=6))
    assert "theirs of type 6" in check.hints[0]


def test_chance_gives_no_hints():
    rng = np.random.default_rng(0)
    for spread in 10.0 ** -rng.uniform(0, 8, 300):
        value = rng.normal()
        assert pk.compare(value * (1 + spread), value).hints == []
