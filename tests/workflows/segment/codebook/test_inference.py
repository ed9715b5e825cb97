import numpy as np
import pandas as pd
import pytest

import pykit as pk
from pykit.workflows.segment.codebook import derived_columns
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
        ["Never", "Hardly ever", "Sometimes", "Fairly often", "Very often", "Always"],
        ["--", "-", "0", "+", "++"],
        ["−−", "−", "+/-", "+"],
        ["None", "1", "2", "3"],
        ["Very hard", "Somewhat hard", "Neither easy nor hard", "Easy", "Very easy"],
        ["Much worse", "Worse", "About the same", "Better"],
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
        ("body weight", RANDOM.normal(75, 10, ROWS), "numeric"),
        ("Weight of the car matters", RANDOM.integers(1, 6, ROWS), "numeric"),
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


@pytest.mark.parametrize("opt_out", ["Don't know", "I'd rather not say", "Does not apply to me"])
@pytest.mark.parametrize("rows", [1, 10])
def test_an_opt_out_does_not_break_an_order(opt_out, rows):
    survey = independent()
    survey.loc[: rows - 1, "usage"] = opt_out
    usage = inferred(survey)["usage"]
    assert (usage.levels, usage.missing) == (("Low", "Average", "High"), (opt_out,))


@pytest.mark.parametrize("labels", [["young", "old"], ["b", "c", "a"], [1, 2, 3], ["<30", "30+"]])
def test_bands_are_found_by_their_values_alone(labels):
    survey = independent(ROWS)
    edges = [0, 29, 99] if len(labels) == 2 else [0, 29, 50, 99]
    survey["q7"] = np.take(labels, pd.cut(survey["age"], edges, labels=False))
    assert {name: v.source for name, v in inferred(survey).items() if v.source} == {"q7": "age"}


def test_a_code_beside_its_label_and_a_logarithm_are_derived():
    survey = independent(ROWS)
    survey = survey.assign(q1=pd.factorize(survey["colour"])[0], q2=np.log(survey["spend"]))
    derived = {name: v.source for name, v in inferred(survey).items() if v.source}
    assert derived == {"q1": "colour", "q2": "spend"}


def test_a_wide_survey_takes_a_few_exact_tests_a_column(monkeypatch):
    survey = pd.DataFrame(RANDOM.normal(size=(ROWS, 60))).add_prefix("x")
    bands = {f"b{n}": np.digitize(survey[f"x{n}"], [-0.5, 0.5]) for n in range(60)}
    exact, calls = derived_columns._are_bands, []
    monkeypatch.setattr(derived_columns, "_are_bands", lambda *a: calls.append(1) or exact(*a))
    found = inferred(pd.concat([survey, pd.DataFrame(bands)], axis=1))
    assert [found[name].source for name in bands] == list(survey) and len(calls) <= 3 * 60


@pytest.mark.parametrize(
    ("options", "separator"), [("123", ","), (["Bus", "On foot", "Tram"], "; "), ("abc", None)]
)
def test_multiple_answers_are_ticked_options_that_share_one_say(options, separator, tmp_path):
    ticks = np.resize([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1]], (ROWS, 3))
    cells = [[option for option, on in zip(options, row, strict=True) if on] for row in ticks]
    survey = independent(ROWS).assign(q=[separator.join(c) for c in cells] if separator else cells)
    result, names = pk.segment(survey, k=3, **QUICK), [f"q: {option}" for option in options]
    overall = result.contrasts.query("answer == 'Ticked'").groupby("variable")["overall"].first()
    assert overall[names].tolist() == pytest.approx([0.6, 0.4, 0.4])
    shares = result.variables.set_index("variable")["distance_share"]
    assert shares[names].sum() == pytest.approx(1 / 7)
    folder = result.save(tmp_path)
    again = pk.segment(survey, k=3, spec=folder / "spec.toml", **QUICK)
    assert (again.labels == result.labels).all()
    assert (pk.assign(folder, survey).labels == result.labels).all()


@pytest.mark.parametrize("labels", [["Yes, often", "Yes, once", "No"], ["1", "1,5", "2", "2,5"]])
def test_not_every_comma_parts_options(labels):
    assert inferred(independent(ROWS).assign(q=np.resize(labels, ROWS)))["q"].role != "multiple"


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


@pytest.mark.parametrize("name", ["email", "phone", "up to date"])
@pytest.mark.parametrize("scale", [SCALE, ["Never", "Sometimes", "Always", "Don't know"]])
def test_a_rating_is_kept_whatever_it_is_about(name, scale):
    assert inferred(independent(ROWS).assign(**{name: RANDOM.choice(scale, ROWS)}))[name].clusters


def test_facts_about_the_interview_only_describe():
    extra = {
        "Duration (in seconds)": RANDOM.integers(60, 900, ROWS),
        "lastpage": np.arange(ROWS) % 3,
    }
    found = inferred(independent(ROWS).assign(**extra))
    assert [name for name, v in found.items() if not v.cluster] == list(extra)


def test_year_of_birth_shares_the_say_of_age():
    survey = independent(ROWS)
    survey["born"] = 2023 - survey["age"] - np.arange(ROWS) % 2
    found = inferred(survey.assign(agrees=survey["rating"].where(survey.index % 20 > 0, 3)))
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
