import numpy as np
import pandas as pd
import pytest

import pykit as pk
from pykit.workflows.segment.codebook.spec import MAX_LEVELS
from tests.workflows.segment.surveys import QUICK, independent, planted, with_gaps


def run(survey, variables=None, k=3, **options):
    spec = {"variables": variables or {}, **options.pop("spec", {})}
    return pk.segment(survey, spec=spec, k=k, **QUICK, **options)


def shares(result):
    return result.variables.set_index("variable")["distance_share"].dropna()


def test_case_spaces_and_aliases_give_the_clean_result():
    clean, _ = planted()
    dirty = clean.rename(columns={"age": " age "})
    dirty.loc[:19, "colour"] = " " + dirty["colour"][:20].str.upper()
    dirty.loc[20:59, "usage"] = dirty["usage"][20:60].replace("High", "H")
    result, expected = run(dirty, {"usage": {"aliases": {"h": "High"}}}), run(clean)
    assert result.portraits.equals(expected.portraits)
    steps = result.cleaning.set_index("step")["rows"]
    assert steps.to_dict() == {
        "spelling unified": 20,
        "alias applied": (dirty["usage"] == "H").sum(),
    }


def test_none_is_a_category(tmp_path):
    survey = independent().assign(cover=np.resize(["None", "Basic", "Full"], 300))
    survey.to_csv(tmp_path / "survey.csv", index=False)
    result = run(tmp_path / "survey.csv")
    assert result.spec.variables["cover"].levels == ("Basic", "Full", "None")
    assert result.cleaning.empty


def test_rows_are_rejected_only_for_a_stated_reason():
    survey = independent().astype({"age": float, "rating": float}).assign(wt=1.0)
    survey.loc[1, "age"] = 250
    survey.loc[2, "sex"] = None
    survey.loc[3, "wt"] = -1
    survey.loc[4, survey.columns[:-1]] = None
    survey.loc[5, "rating"] = 77
    survey.loc[6, "spend"] = np.inf
    variables = {
        "age": {"range": [18, 90]},
        "rating": {"range": [1, 5], "outside": "missing"},
        "sex": {"required": True},
        "wt": {"role": "weight"},
    }
    result = run(survey, variables)
    assert result.rejected.to_numpy().tolist() == [
        [2, "age is outside 18 to 90"],
        [3, "no answer to sex, which is required"],
        [4, "the weight, wt, is not a number above 0"],
        [5, "no answer to sex, which is required"],
    ]
    assert sorted([*result.rows, *result.rejected["row"]]) == list(range(1, 301))
    assert result.portraits.groupby("variable")["answered"].sum()[["rating", "spend"]].eq(295).all()


def test_one_wild_value_does_not_become_a_segment():
    survey, group = planted()
    survey.loc[0, "spend"] = 5e6
    result = run(survey, k="2-5")
    assert pd.crosstab(result.labels, group).max(axis=1).sum() >= 298
    assert result.k == 3
    assert "far out" in result.cleaning["step"].tolist()


def test_derived_bands():
    survey = independent()
    variables = {
        "band": {"source": "age", "breaks": [30, 50]},
        "born": {"source": "age", "breaks": [1990], "year": 2023, "levels": ["Before", "Since"]},
    }
    contrasts = run(survey, variables).contrasts
    overall = contrasts.groupby("answer")["overall"].first()
    assert overall["30 to under 50"] == pytest.approx(survey["age"].between(30, 49).mean())
    assert overall["Since"] == pytest.approx((survey["age"] <= 33).mean())


def test_each_variable_has_its_priority_and_a_family_shares_one():
    variables = {
        "band": {"source": "age", "breaks": [30, 50]},
        "colour": {"tier": 2},
        "sex": {"weight": 3},
    }
    spec = {"tiers": {"2": 0.25}, "margins": {"sex": {"Male": 0.5, "Female": 0.5}}}
    priorities = dict(age=0.5, spend=1, rating=1, colour=0.25, sex=3, usage=1, band=0.5)  # noqa: C408
    expected = pd.Series(priorities) / sum(priorities.values())
    np.testing.assert_allclose(
        shares(run(independent(), variables, spec=spec)), expected, rtol=1e-8
    )


def test_gower_shares_match_a_sum_over_pairs():
    survey = independent(80)[["age", "colour"]]
    gaps = np.abs(np.subtract.outer(*[survey["age"].to_numpy()] * 2)) / np.ptp(survey["age"])
    unlike = np.not_equal.outer(*[survey["colour"].to_numpy(object)] * 2)
    found = shares(run(survey, method="hclust"))
    assert found["age"] == pytest.approx(gaps.sum() / (gaps.sum() + unlike.sum()))


def test_the_papers_coding_is_one_hot_codes_and_raw_numbers():
    survey = independent()
    coded = survey.assign(usage=survey["usage"].map({"Low": 0, "Average": 1, "High": 2}))
    expected = pk.kmeans(pd.get_dummies(coded, dtype=float), 3, nstart=10, seed=1)
    result = run(survey, coding="paper")
    assert (result.labels == expected.labels).all()
    assert result.scores["sse"][0] == pytest.approx(expected.tot_withinss, rel=1e-10)


def test_a_gap_takes_the_weighted_mean_but_portraits_do_not():
    survey = with_gaps(independent()).assign(weight=np.linspace(0.5, 1.5, 300))
    result = run(survey, {"weight": {"role": "weight"}})
    given = survey.dropna(subset="age")
    stored = result.model.to_dict()["rule"]["coding"]["variables"]["age"]["means"]
    assert stored == pytest.approx([np.average(given["age"], weights=given["weight"])])
    assert len(result.labels) == 300
    members = given[result.labels[given.index] == 0]
    portrait = result.portraits.query("segment == 0 and variable == 'age'").iloc[0]
    assert portrait["mean"] == pytest.approx(np.average(members["age"], weights=members["weight"]))
    assert portrait["answered"] == len(members)


def test_too_many_levels_are_refused_with_the_way_out():
    survey = independent(3000).assign(town=[f"t{n % (MAX_LEVELS + 1)}" for n in range(3000)])
    with pytest.raises(pk.InputError, match=r"town has 501 different labels.*aliases"):
        run(survey, {"town": {"role": "nominal"}})


def test_the_input_is_left_as_it_was():
    survey = with_gaps(independent())
    before = survey.copy()
    run(survey, {"age": {"range": [20, 60], "outside": "missing"}})
    assert survey.equals(before)
