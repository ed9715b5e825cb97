import numpy as np
import pandas as pd
import pytest

import pykit as pk
from pykit.workflows.segment.codebook.inference import complete
from pykit.workflows.segment.codebook.ordering import in_order
from pykit.workflows.segment.codebook.spec_file import read_spec
from tests.workflows.segment.surveys import QUICK, independent, planted

ROWS = 300
RANDOM = np.random.default_rng(0)


def inferred(survey, spec=None):
    return complete(read_spec(spec), pk.read_table(survey)).variables


@pytest.mark.parametrize(
    "labels",
    [
        ["Low", "Average", "High"],
        ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"],
        ["None", "Low", "High"],
        ["Never", "Sometimes", "Always"],
        ["< 130", "130-150", "150-180", "> 180"],
        ["Under 50k", "50-100k", "100k-1m", "Over 1m"],
        ["less than $9,999", "$10,000 to $49,999", "$50,000 or more"],
        ["1", "2", "3", "4+"],
        ["1st", "2nd", "3rd"],
        ["Tier 1", "Tier 2", "Tier 10"],
        ["5万以下", "5-10万", "10-15万", "15万以上"],
        ["Primary", "High school", "Some college", "Bachelor's degree", "Master's", "PhD"],
        ["高中及以下", "大专", "本科", "硕士及以上"],
        ["1 - Not at all", "2", "3", "4", "5 - Very much"],
        ["1. Strongly disagree", "2. Disagree", "3. Neither agree nor disagree", "4. Agree"],
        ["Completely disagree", "Tend to disagree", "Neither", "Tend to agree", "Totally agree"],
        ["Disagree strongly", "Disagree", "Agree", "Agree strongly"],
        ["Extremely dissatisfied", "Somewhat dissatisfied", "Neutral", "Extremely satisfied"],
        ["Very unlikely", "Unlikely", "Somewhat likely", "Likely", "Very likely"],
        ["很不同意", "不太同意", "一般", "比较同意", "非常同意"],
    ],
)
def test_ordered_labels_are_put_in_order(labels):
    assert in_order(sorted(labels, reverse=True)) == labels


@pytest.mark.parametrize(
    "labels",
    [
        ["Cat_1", "Cat_2", "Cat_3"],
        ["BMW 3", "BMW 5", "BMW 7"],
        ["A", "B", "C"],
        ["Doctor", "Lawyer", "Artist"],
        ["Low", "High", "Purple"],
        ["S1", "S2", "S3"],
        ["1. North", "2. South", "3. East"],
    ],
)
def test_other_labels_have_no_order(labels):
    assert in_order(labels) is None


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        ("ID", RANDOM.integers(0, 40, ROWS), "identifier"),
        ("customerId", RANDOM.permutation(10**6)[:ROWS], "identifier"),
        ("x", np.arange(ROWS) + 5000, "identifier"),
        ("token", [f"a{n * 7919:x}" for n in range(ROWS)], "identifier"),
        ("Full name", RANDOM.choice(["Li Wei", "Ann Lee", "Bo Chen"], ROWS), "identifier"),
        ("why", [f"because of reason {n}" for n in range(ROWS)], "text"),
        ("comments", RANDOM.choice(["fine", "too dear, says Ann"], ROWS), "text"),
        ("when", [f"2023-01-{n % 28 + 1:02}" for n in range(ROWS)], "ignore"),
        ("day", [f"{n % 20 + 1} May 2023" for n in range(ROWS)], "ignore"),
        ("Start date", 45_000 + np.arange(ROWS) % 20, "ignore"),
        ("contact", 13_800_000_000 + RANDOM.permutation(10**6)[:ROWS], "identifier"),
        ("email", RANDOM.choice(["yes", "no"], ROWS), "nominal"),
        ("wave", np.ones(ROWS), "ignore"),
        ("town", [f"town {n % 60}" for n in range(ROWS)], "ignore"),
        ("sample_weight", RANDOM.uniform(100, 900, ROWS), "weight"),
        ("weight", RANDOM.uniform(0.5, 1.5, ROWS), "weight"),
        ("weight", RANDOM.normal(75, 10, ROWS), "numeric"),
        ("income", RANDOM.permutation(10**6)[:ROWS], "numeric"),
        ("region_id", RANDOM.integers(1, 8, ROWS), "nominal"),
        ("owns", RANDOM.integers(0, 2, ROWS), "nominal"),
        ("brand_name", RANDOM.choice(["BYD", "Nio", "Li"], ROWS), "nominal"),
        ("height", ["refused", *map(str, RANDOM.integers(150, 200, ROWS - 1))], "numeric"),
    ],
)
def test_roles(name, values, role):
    assert inferred(independent(ROWS).assign(**{name: values}))[name].role == role


def test_earlier_labels_and_lopsided_answers_only_describe():
    survey = independent(ROWS).assign(
        Segmentation=RANDOM.choice(list("ABCD"), ROWS),
        vehicle_segment=RANDOM.choice(list("ABCD"), ROWS),
        pilot=np.where(np.arange(ROWS) < 5, "yes", "no"),
    )
    found = inferred(survey)
    assert [name for name, v in found.items() if not v.cluster] == ["Segmentation", "pilot"]


def test_a_refusal_does_not_break_an_order():
    survey = independent()
    survey.loc[:9, "usage"] = "Don't know"
    usage = inferred(survey)["usage"]
    assert (usage.levels, usage.missing) == (("Low", "Average", "High"), ("Don't know",))


def test_nines_are_missing_only_when_far_off():
    survey = independent()
    survey.loc[:3, ["age", "rating"]] = 99
    found = inferred(survey)
    assert (found["age"].missing, found["rating"].missing) == ((), ("99",))


def test_bands_of_a_number_join_its_family_despite_a_slip(tmp_path):
    survey = pk.synthetic_survey(3000)
    survey.loc[0, "age"] = 59
    survey["stage"] = pd.cut(survey["age"], [0, 25, 33, 41, 99], labels=list("zxyw")).astype(str)
    survey.to_csv(tmp_path / "survey.csv", index=False)
    found = inferred(tmp_path / "survey.csv")
    derived = {name: v.source for name, v in found.items() if v.source}
    assert derived == {"age_band": "age", "generation": "age", "stage": "age"}
    assert found["stage"].levels == tuple("zxyw")


def test_a_label_that_merely_goes_with_a_number_is_not_derived():
    survey, group = planted()
    assert not any(
        v.source for v in inferred(survey.assign(kind=np.take(list("abc"), group))).values()
    )


def test_a_partial_spec_is_completed_and_a_full_one_is_not():
    spec = {"variables": {"colour": {"tier": 2}, "Rating": {"role": "ordinal"}}}
    found = inferred(independent(), spec)
    assert (found["colour"].role, found["colour"].tier, found["age"].role) == (
        "nominal",
        2,
        "numeric",
    )
    assert inferred(independent(), {**spec, "unlisted": "ignore"})["age"].role == "ignore"


SCALE = [1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("answers", "codes"),
    [
        (SCALE, [9]),
        (SCALE, [8, 9]),
        (SCALE, [98, 99]),
        (SCALE, [-99, -98]),
        (SCALE, [-9, -1]),
        (SCALE, [-1, 9, 88, 997]),
        (range(1, 8), [9]),
        (range(11), [77, 88, 99]),
        ([0, 1], [9]),
        (range(18, 80), [-1, 999]),
        (range(1, 9), []),
        (range(1, 10), []),
        (range(1, 11), []),
        (range(101), []),
        (range(-3, 4), []),
        ([-2, -1, 1, 2], []),
        ([-3, -2, -1, 1, 2, 3], []),
        ([-5, -1, 1, 2, 3], []),
        ([7, 8, 9], []),
        ([0, 1, 2, 3, 4, 5, 9], []),
        ([18, 25, 60, 77, 88], []),
    ],
)
def test_customary_codes_are_no_answer_where_they_stand_apart(answers, codes):
    found = inferred(independent(ROWS).assign(q=np.resize([*answers, *codes], ROWS)))["q"]
    assert (found.role, found.missing) == ("numeric", tuple(map(str, codes)))


def test_undeclared_codes_do_not_become_a_segment():
    survey, group = planted()
    survey["rating"] = np.take([1, 5, 3], group) - (group == 1) * (np.arange(ROWS) % 2)
    survey.loc[:11, "rating"] = [98, 99] * 6
    result = pk.segment(survey, **QUICK)
    assert result.k == 3 and result.portraits.query("variable == 'rating'")["mean"].max() <= 5


@pytest.mark.parametrize("name", ["email", "phone", "up to date"])
@pytest.mark.parametrize("scale", [SCALE, ["Never", "Sometimes", "Always", "Don't know"]])
def test_a_rating_is_kept_whatever_it_is_about(name, scale):
    assert inferred(independent(ROWS).assign(**{name: RANDOM.choice(scale, ROWS)}))[name].clusters


def test_facts_about_the_interview_only_describe():
    extra = {"Duration (in seconds)": RANDOM.integers(60, 900, ROWS), "wave": np.arange(ROWS) % 2}
    found = inferred(independent(ROWS).assign(**extra))
    assert [name for name, v in found.items() if not v.cluster] == list(extra)


def test_year_of_birth_shares_the_say_of_age():
    survey = independent(ROWS)
    survey["born"] = 2023 - survey["age"] - np.arange(ROWS) % 2
    found = inferred(survey.assign(twin=survey["rating"]))
    assert {name: v.source for name, v in found.items() if v.source} == {"born": "age"}


def test_tick_boxes_make_segments_and_survive_the_spec(tmp_path):
    group = np.arange(ROWS) % 3
    marks = {"bus": "Selected", "car": 1, "Travel - On foot": "On foot"}
    boxes = {name: np.where(group == at, marks[name], None) for at, name in enumerate(marks)}
    survey = pd.DataFrame({**boxes, "country": np.where(np.arange(ROWS) % 5, "UK", None)})
    result = pk.segment(survey, **QUICK)
    assert [v.name for v in result.spec.clustering] == list(marks)
    assert result.segments["rows"].tolist() == [100] * 3
    folder = result.save(tmp_path)
    assert (pk.segment(survey, spec=folder / "spec.toml", **QUICK).labels == result.labels).all()
    assert (pk.assign(folder, survey).labels == result.labels).all()
    assert inferred(survey, {"variables": {"country": {"blank": "Other"}}})["country"].clusters
