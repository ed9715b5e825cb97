import numpy as np
import pandas as pd
import pytest

import pykit as pk

MARGINS = {"sex": {"f": 5200, "m": 4800}, "region": {"east": 3000, "north": 4500, "west": 2500}}


def synthetic(seed, n=160):
    rng = np.random.default_rng(seed)
    stratum = rng.integers(0, 4, n)
    frame = pd.DataFrame(
        {
            "stratum": stratum,
            "school": rng.integers(0, 5, n),
            "pupil": np.arange(n),
            "schools": 12 + stratum,
            "pupils": 40,
            "w": rng.uniform(20, 90, n),
            "sex": rng.choice(["f", "m"], n),
            "region": rng.choice(["east", "north", "west"], n),
            "age": rng.integers(18, 70, n),
            "passed": rng.integers(0, 2, n),
        }
    )
    return frame.assign(
        y=np.where(rng.uniform(size=n) < 0.05, np.nan, rng.gamma(3, 2, n) + stratum)
    )


def clustered(frame, **more):
    return pk.survey_design(frame, weights="w", strata="stratum", clusters="school", **more)


def lonely(frame, how):
    return clustered(frame.assign(school=frame["school"] * (frame["stratum"] > 0)), lonely=how)


TOTALS = {"sex": MARGINS["sex"], "age": 430_000}
DESIGNS = {
    "weights": lambda f: pk.survey_design(f, weights="w"),
    "clusters": clustered,
    "finite": lambda f: clustered(f, fpc="schools"),
    "two stages": lambda f: pk.survey_design(
        f,
        strata="stratum",
        clusters=["school", "pupil"],
        fpc=["schools", "pupils"],
        lonely="remove",
    ),
    "domain": lambda f: clustered(f).subset((f["age"] > 30) & (f["school"] != 2)),
    "post-stratified": lambda f: clustered(f).post_stratify("region", MARGINS["region"]),
    "raked": lambda f: clustered(f).rake(MARGINS),
    "raked briefly": lambda f: clustered(f).rake(MARGINS, max_iter=10, epsilon=1),
    "raked domain": lambda f: clustered(f).rake(MARGINS).subset(f["age"] > 30),
    "linear": lambda f: clustered(f).calibrate(TOTALS),
    "exponential": lambda f: clustered(f).calibrate(TOTALS, method="raking"),
    "logit": lambda f: clustered(f).calibrate(TOTALS, method="logit", bounds=(0.3, 3)),
    "trimmed": lambda f: clustered(f).rake(MARGINS).trim(35, 85),
    "trimmed once": lambda f: clustered(f).trim(35, 75, strict=False),
    **{how: lambda f, how=how: lonely(f, how) for how in ("adjust", "average", "remove")},
}
CALLS = [
    (pk.survey_mean, (["y", "sex"],), {}),
    (pk.survey_total, ("y",), {"by": ["sex", "passed"]}),
    (pk.survey_ratio, (["y", "passed"], "age"), {}),
    (pk.survey_quantile, ("y", [0.25, 0.5]), {"by": "sex"}),
    *(
        (pk.survey_proportion, ("passed",), {"interval": x})
        for x in ("logit", "beta", "wilson", "asin")
    ),
    (pk.survey_glm, ("y", ["age", "region"]), {}),
    (pk.survey_glm, ("passed", "y"), {"family": "binomial"}),
    (pk.survey_glm, ("age", "sex"), {"family": "poisson"}),
    (pk.survey_t_test, ("y", "sex"), {}),
    (pk.survey_chisq, ("region", "sex"), {}),
    (pk.survey_chisq, ("region", "passed"), {"statistic": "chisq"}),
]


@pytest.mark.r
@pytest.mark.parametrize("name", DESIGNS)
def test_every_estimate_is_rs(name):
    design = DESIGNS[name](synthetic(list(DESIGNS).index(name)))
    checks = [pk.crosscheck(method, design, *given, **named) for method, given, named in CALLS]
    assert not [(call, check) for call, check in zip(CALLS, checks, strict=True) if not check.ok]


@pytest.mark.r
def test_the_schools_of_the_survey_package():
    schools = pk.r.run("data(api, package = 'survey'); apiclus1")
    design = pk.survey_design(schools, weights="pw", clusters="dnum", fpc="fpc")
    mean = pk.survey_mean(design, "api00")
    assert (mean.estimates.round(2), mean.std_errors.round(3)) == (644.17, 23.542)
    assert "644.1" in repr(mean) and len(mean.plot().lines) == 1


def test_a_simple_random_sample_has_the_textbook_error():
    frame = synthetic(1)
    design = pk.survey_design(frame, fpc=np.full(len(frame), 1000))
    mean = pk.survey_mean(design, "age")
    assert mean.std_errors == pytest.approx(frame["age"].sem() * np.sqrt(1 - 0.16))
    assert mean.design_effects == pytest.approx(1)
    assert pk.survey_table(design, "sex", "region").to_numpy().sum() == pytest.approx(1000)


def test_a_calibrated_total_is_known_without_error():
    total = pk.survey_total(clustered(synthetic(2)).calibrate(TOTALS), ["sex", "age"])
    assert total.estimates == pytest.approx([5200, 4800, 430_000])
    assert (total.std_errors < 1e-9 * total.estimates).all()


def test_rows_with_a_missing_value_are_counted():
    frame = synthetic(3)
    mean = pk.survey_mean(clustered(frame), "y", by="sex")
    assert mean.missing == frame["y"].isna().sum() == len(frame) - mean.labels["rows"].sum()
    assert f"{mean.missing} rows with a missing value" in repr(mean)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda f: pk.survey_mean(lonely(f, "fail"), "y"), "stratum '0' has only one unit"),
        (lambda f: pk.survey_design(f, weights="y"), "weights is missing in"),
        (lambda f: clustered(f, fpc="age"), "the same within each stratum"),
        (lambda f: pk.survey_design(f, fpc="pupils"), "smaller than its sample"),
        (lambda f: pk.survey_mean(f, "y"), "design must be"),
        (lambda f: pk.survey_t_test(clustered(f), "y", "region"), "two groups"),
        (lambda f: clustered(f).calibrate(TOTALS, bounds=(0.99, 1.01)), "widen the bounds"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(pk.InputError, match=message):
        call(synthetic(4))
