"""Each usual pair agrees with live R as it stands, and differs once the data do."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression, LogisticRegression, PoissonRegressor

import pykit as pk

pytestmark = pytest.mark.r
NUMBERS = ["x", "a.b", "y"]


def ols(formula):
    return lambda d: smf.ols(formula, d).fit()


def glm(formula, family, **options):
    return lambda d: smf.glm(formula, d, family=family).fit(**options)


def anova(formula, typ=1):
    return lambda d: sm.stats.anova_lm(smf.ols(formula, d).fit(), typ=typ)


def mixed(**options):
    return lambda d: smf.mixedlm("y ~ x + g", d, groups="site", **options).fit()


def halves(d):
    return d.y[d.h == "u"], d.y[d.h == "v"]


PAIRS = {
    "lm(y ~ x * g + log(a.b) + I(x^2) + factor(dose) + flag, d)": ols(
        'y ~ x * g + np.log(Q("a.b")) + I(x**2) + C(dose) + flag'
    ),
    "lm(y ~ 0 + g:h, d)": lambda d: smf.ols("y ~ 0 + g:h", d, hasconst=False).fit(),
    "lm(y ~ 1, d)": ols("y ~ 1"),
    "lm(y ~ ordered(g), d)": ols("y ~ C(g, Poly)"),
    "lm(y ~ g, d, contrasts = list(g = 'contr.sum'))": ols("y ~ C(g, Sum)"),
    "lm(y ~ relevel(factor(g), 'top'), d)": ols("y ~ C(g, Treatment('top'))"),
    "summary(lm(y ~ x + g, d))": ols("y ~ x + g"),
    "coef(summary(lm(y ~ x + g, d)))": ols("y ~ x + g"),
    "coef(lm(y ~ x + g, d))": ols("y ~ x + g"),
    "coef(summary(lm(y ~ h, d)))": lambda d: ols("y ~ h")(d).summary2().tables[1],
    "lm(y ~ x + w, d)": lambda d: sm.OLS(d.y.values, sm.add_constant(d[["x", "w"]].values)).fit(),
    "lm(y ~ x, d, weights = w)": lambda d: smf.wls("y ~ x", d, weights=d.w).fit(),
    "glm(hit ~ x + g, binomial, d)": glm("hit ~ x + g", sm.families.Binomial()),
    "summary(glm(count ~ x * h, poisson, d))": glm("count ~ x * h", sm.families.Poisson()),
    "glm(w ~ x, Gamma('log'), d)": glm(
        "w ~ x", sm.families.Gamma(sm.families.links.Log()), use_t=True
    ),
    "glm(y ~ x, gaussian, d)": glm("y ~ x", sm.families.Gaussian(), use_t=True),
    "glm(hit ~ x + h, binomial, d)": lambda d: smf.logit("hit ~ x + h", d).fit(disp=0),
    "glm(hit ~ x, binomial('probit'), d)": glm(
        "hit ~ x", sm.families.Binomial(sm.families.links.Probit())
    ),
    "glm(count ~ x, poisson, d)": lambda d: smf.poisson("count ~ x", d).fit(disp=0),
    "anova(lm(y ~ g * h, d))": anova("y ~ g * h"),
    "summary(aov(y ~ g + x, d))": anova("y ~ g + x"),
    "aov(y ~ factor(dose), d)": anova("y ~ C(dose)"),
    "aov(y ~ g, d)": ols("y ~ g"),
    "anova(lm(y ~ x, d), lm(y ~ x + g, d))": lambda d: sm.stats.anova_lm(
        ols("y ~ x")(d), ols("y ~ x + g")(d)
    ),
    "nlme::lme(y ~ x + g, d, ~ 1 | site)": mixed(),
    "lme4::lmer(y ~ x + g + (1 | site), d)": mixed(),
    "lme4::lmer(y ~ x + g + (x | site), d)": mixed(re_formula="~x"),
    "t.test(y ~ h, d)": lambda d: stats.ttest_ind(*halves(d), equal_var=False),
    "t.test(d$y, d$x, paired = TRUE)": lambda d: stats.ttest_rel(d.y, d.x),
    "wilcox.test(y ~ h, d, exact = FALSE)": lambda d: stats.mannwhitneyu(*halves(d)),
    "wilcox.test(d$y, correct = FALSE)": lambda d: stats.wilcoxon(d.y),
    "cor.test(d$x, d$y)": lambda d: stats.pearsonr(d.x, d.y),
    "cor.test(d$x, d$y, method = 'spearman', exact = FALSE)": lambda d: stats.spearmanr(d.x, d.y),
    "cor.test(d$x, d$y, method = 'kendall')": lambda d: stats.kendalltau(d.x, d.y),
    "chisq.test(table(d$h, d$hit))": lambda d: stats.chi2_contingency(pd.crosstab(d.h, d.hit)),
    "chisq.test(table(d$g))": lambda d: stats.chisquare(d.g.value_counts()),
    "fisher.test(table(d$h, d$hit))": lambda d: stats.fisher_exact(pd.crosstab(d.h, d.hit)),
    "binom.test(sum(d$hit), nrow(d))": lambda d: stats.binomtest(d.hit.sum(), len(d)),
    "shapiro.test(d$y)": lambda d: stats.shapiro(d.y),
    "kruskal.test(y ~ h, d)": lambda d: stats.kruskal(*halves(d)),
    "bartlett.test(y ~ h, d)": lambda d: stats.bartlett(*halves(d)),
    "oneway.test(y ~ h, d, var.equal = TRUE)": lambda d: stats.f_oneway(*halves(d)),
    "summary(aov(y ~ h, d))": lambda d: stats.f_oneway(*halves(d)),
    "ks.test(y ~ h, d)": lambda d: stats.ks_2samp(*halves(d)),
    "lm(y ~ x, d)": lambda d: stats.linregress(d.x, d.y),
    "prcomp(d[c('x', 'a.b', 'y')])": lambda d: PCA().fit(d[NUMBERS]),
    "summary(prcomp(d[c('x', 'a.b', 'y')]))": lambda d: PCA(2).fit(d[NUMBERS].values),
    "set.seed(1); kmeans(d[c('x', 'a.b', 'y')], 2, nstart = 30)": lambda d: KMeans(
        2, n_init=30, tol=0, random_state=0
    ).fit(d[NUMBERS]),
    "lm(y ~ a.b + x, d)": lambda d: LinearRegression().fit(d[["x", "a.b"]], d.y),
    "glm(hit ~ x + w, binomial, d)": lambda d: LogisticRegression(C=np.inf).fit(
        d[["x", "w"]], d.hit
    ),
    "glm(count ~ x + w, poisson, d)": lambda d: PoissonRegressor(alpha=0).fit(
        d[["x", "w"]].values, d["count"]
    ),
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("code", PAIRS)
def test_a_usual_pair(d, code):
    theirs = pk.r.run(code, d=d)
    check = pk.compare(PAIRS[code](d), theirs)
    check.assert_agrees()
    loose = check.table.query("tolerance > 1e-9 and verdict == 'close'")
    assert (loose["note"] != "").all()
    assert not pk.compare(PAIRS[code](d[3:]), theirs).ok


def test_a_dict_picks_from_an_objects_estimates_and_parts(d):
    fit, theirs = smf.ols("y ~ x", d).fit(), pk.r.run("lm(y ~ x, d)", d=d)
    check = pk.compare({"std_errors": fit.bse, "residuals": fit.resid}, theirs)
    assert check.ok
    assert "coefficients" in check.not_compared
    assert not pk.compare({"slope": fit.params["x"]}, theirs).ok


def test_unlike_objects_do_not_agree_on_nothing(d):
    assert not pk.compare(PCA().fit(d[NUMBERS]), pk.r.run("lm(y ~ x, d)", d=d)).ok
    assert not pk.compare(stats.ttest_1samp(d.y, 0), pk.r.run("prcomp(d$y)", d=d)).ok
    with pytest.raises(pk.InputError, match="not fitted"):
        pk.compare(PCA(), pk.r.run("prcomp(d$y)", d=d))
