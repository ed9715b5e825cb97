import json

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.proportion import confint_proportions_2indep

import pykit as pk
from tests.support import run_rscript
from tests.workflows.segment.surveys import QUICK, planted

DESIGN = {"weight": "pw", "strata": "area", "psu": "school"}
DESCRIBING = {name: {"cluster": False} for name in ("score", "pet", "sex")}
MARGINS = {"sex": {"f": 0.6, "m": 0.4}, "area": {"north": 0.3, "south": 0.7}}

IN_R = """
suppressMessages(library(survey))
d <- read.csv(commandArgs(TRUE)[1], na.strings = "")
d$segment <- factor(d$segment)
plain <- svydesign(~school, strata = ~area, weights = ~pw, data = d)
raked <- rake(plain, list(~sex, ~area), list(
  data.frame(sex = c("f", "m"), Freq = c(600, 400)),
  data.frame(area = c("north", "south"), Freq = c(300, 700))
), control = list(maxit = 200, epsilon = 1e-13))
figures <- function(design) list(
  share_se = as.vector(SE(svymean(~segment, design))),
  share = as.vector(confint(svyciprop(~I(segment == 0), design, method = "wilson"))),
  mean_se = as.vector(SE(svyby(~score, ~segment, design, svymean, na.rm = TRUE))),
  cat_se = as.vector(SE(svyby(~as.numeric(pet == "cat"), ~segment, design, svymean))),
  score = as.vector(regTermTest(svyglm(score ~ segment, design), ~segment)$p),
  pet = as.vector(svychisq(~segment + pet, design)$p.value)
)
weighted <- svydesign(~1, weights = ~pw, data = d)
cat(jsonlite::toJSON(lapply(list(plain, raked, weighted), figures), digits = NA))
"""


def pupils(rows=400, seed=0, **options):
    """Synthetic pupils in 20 schools, whose scores and groups both go by school."""
    survey, group = planted(rows, seed, **options)
    random = np.random.default_rng(seed)
    school = np.argsort(np.argsort(group + random.normal(0, 1, rows))) * 20 // rows
    return survey.assign(
        school=school + 7000,
        area=np.where(school % 2, "north", "south"),
        pw=random.uniform(10, 40, rows),
        sex=random.choice(["f", "m"], rows),
        pet=random.choice(["cat", "dog", "fish"], rows),
        score=random.normal(random.normal(50, 9, 20)[school]),
        who=[f"secret-{n:04}" for n in range(rows)],
    )


def run(survey, margins=None, **options):
    spec = {"variables": DESCRIBING, "margins": margins or {}}
    return pk.segment(survey, spec=spec, k=3, **QUICK, **options)


@pytest.mark.r
def test_errors_intervals_and_tests_are_those_of_the_survey_package(tmp_path):
    survey = pupils()
    survey.loc[::17, "score"] = np.nan
    results = [
        run(survey, **DESIGN),
        run(survey, MARGINS, **DESIGN),
        run(survey.drop(columns=["school", "area"]), weight="pw"),
    ]
    (tmp_path / "figures.R").write_text(IN_R)
    # The groups are so far apart that every run finds them, though under other numbers.
    first = results[0].labels
    survey.assign(segment=first).to_csv(tmp_path / "d.csv", index=False)
    reply = run_rscript(tmp_path / "figures.R", tmp_path / "d.csv")
    assert reply.returncode == 0, reply.stderr
    for result, theirs in zip(results, json.loads(reply.stdout), strict=True):
        order = [result.labels[np.argmax(first == segment)] for segment in range(3)]
        assert (np.take(order, first) == result.labels).all()
        sizes, tests = result.segments.loc[order], result.variables.set_index("variable")["p_value"]
        ours = {
            "share_se": sizes["se"],
            "share": sizes[["low", "high"]].iloc[0],
            "mean_se": result.portraits.query("variable == 'score'")["se"].iloc[order],
            "cat_se": result.contrasts.query("answer == 'cat'")["se"].iloc[order],
            "score": tests["score"],
            "pet": tests["pet"],
        }
        for name, figures in ours.items():
            np.testing.assert_allclose(figures, theirs[name], rtol=1e-7, err_msg=name)


def test_the_spec_repeats_the_flags_and_the_design_stays_out_of_the_files(tmp_path):
    survey = pupils()
    survey.loc[3, "school"] = None
    result = run(survey, **DESIGN, id="who")
    assert result.rejected.to_numpy().tolist() == [[4, "the design's psu, school, is empty"]]
    assert not result.doubts and "2 strata and 20 clusters" in result.headline()
    assert not result.portraits["variable"].isin([*DESIGN.values(), "who"]).any()
    result.save(tmp_path)
    again = pk.segment(survey, spec=tmp_path / "spec.toml", k=3, **QUICK)
    assert again.portraits.equals(result.portraits)
    assert again.to_frame()["id"].tolist() == survey["who"].drop(3).tolist()
    wave = pk.assign(tmp_path, survey).save(tmp_path / "wave")
    for folder in (tmp_path, wave):
        files = [file for file in folder.glob("[!.]*.*") if b"secret-0" in file.read_bytes()]
        assert [file.name for file in files] == ["segments.csv"]


def test_a_change_is_judged_by_both_waves_designs():
    before, after = pupils(), pupils(seed=1, shares=(0.4, 0.3, 0.3))
    first = run(before, **DESIGN)
    shares, second = pk.assign(first, after).shares, pk.assign(first, after)
    design = pk.survey_design(after, weights="pw", strata="area", clusters="school")
    new = pk.survey_proportion(design, pd.Categorical(second.labels), interval="wilson")
    reach = np.hypot(new.estimates - new.lower, first.segments["high"] - first.segments["share"])
    np.testing.assert_allclose(shares["change_low"], shares["change"] - reach)

    renamed = after.rename(columns={"school": "site"})
    assert pk.assign(first, renamed, psu="site").shares.equals(shares)
    unknown = pk.assign(first, renamed)
    assert unknown.shares["change_low"].isna().all() and "no column 'school'" in repr(unknown)


def test_without_a_design_a_change_has_newcombes_interval():
    first = pk.segment(planted(3000)[0], k=3, **QUICK)
    shares = pk.assign(first, planted(2000, seed=1)[0]).shares
    limits = confint_proportions_2indep(
        shares["rows"], 2000, first.segments["rows"], 3000, method="newcomb"
    )
    # Student's t and n - 1 widen it by under a thousandth.
    np.testing.assert_allclose(shares[["change_low", "change_high"]].T, limits, atol=3e-5)


def test_a_share_that_the_margins_fix_does_not_move():
    def wave(seed):
        return pd.DataFrame({"sex": np.random.default_rng(seed).choice(["f", "m"], 200)})

    first = pk.segment(wave(0), spec={"margins": {"sex": MARGINS["sex"]}}, k=2, **QUICK)
    np.testing.assert_allclose(first.segments["se"], 0, atol=1e-9)
    assert "No segment's share moved" in pk.assign(first, wave(1)).headline()


def test_lonely_clusters_are_reported(tmp_path):
    survey = pupils()
    lonely = survey.assign(area=survey["area"].mask(survey["school"] == 7003, "isle"))
    assert "1 of the strata have only one cluster" in run(lonely, **DESIGN).headline()
    single = run(survey.assign(area=survey["school"] + 1), **DESIGN)
    assert single.segments["low"].isna().all() and single.variables["p_value"].isna().all()
    assert "no intervals or tests" in (single.save(tmp_path) / "report.html").read_text()
