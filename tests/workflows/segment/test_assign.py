import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pykit as pk
from pykit.report.writers import write_json
from tests.workflows.segment.surveys import QUICK, independent, planted, with_gaps

MARGINS = {"sex": {"Male": 0.5, "Female": 0.5}}


def saved(result, folder):
    write_json(result.model.to_dict(), folder / "model.json")
    return folder / "model.json"


@pytest.mark.parametrize("layered", [False, True])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"coding": "paper"},
        {"method": "kmedoids"},
        {"method": "kmedoids", "metric": "euclidean", "algorithm": "alternate"},
    ],
)
@pytest.mark.parametrize("adjustment", [{}, {"resample": 250}])
def test_the_first_wave_gets_its_own_segments_back(options, layered, adjustment, tmp_path):
    survey = with_gaps(independent().drop(columns="spend"), 0.03)
    variables = {
        "band": {"source": "age", "breaks": [40]},
        "colour": {"tier": 2},
        "rating": {"tier": 2},
    }
    spec = {"variables": variables, "margins": MARGINS, "adjustment": adjustment}
    first = pk.segment(survey, spec=spec, k=4, layered=layered, engine="native", **QUICK, **options)
    again = pk.assign(saved(first, tmp_path), survey[survey.columns[::-1]])
    assert (again.labels == first.labels).all()
    np.testing.assert_allclose(again.shares["change"], 0, atol=1e-12)


def test_medoid_segments_are_pams_own_despite_ties():
    survey = independent()[["colour", "sex", "rating"]]
    pam = pk.kmedoids(survey, 5, metric="gower", engine="native")
    result = pk.segment(survey, k=5, method="kmedoids", engine="native", **QUICK)
    assert (pk.assign(result, survey).labels == pam.labels).all()


def test_a_tree_is_compared_like_for_like_and_dbscan_is_refused(tmp_path):
    tree = pk.segment(independent(), k=4, method="hclust", **QUICK)
    again = pk.assign(saved(tree, tmp_path), independent())
    assert f"puts {(again.labels == tree.labels).mean():.0%} of these rows" in tree.headline()
    assert (again.shares["change"] == 0).all()
    dense = pk.segment(planted()[0], method="dbscan", **QUICK)
    with pytest.raises(pk.InputError, match="dbscan segments have no centres"):
        pk.assign(saved(dense, tmp_path), planted()[0])


def test_a_shift_is_measured():
    (before, old), (after, new) = planted(600), planted(500, seed=1, shares=(0.3, 0.3, 0.4))
    first = pk.segment(before, k=3, **QUICK)
    result = pk.assign(first, after)
    shares = result.shares.loc[first.labels[np.argmax(old == 2)]]
    assert shares["change"] == pytest.approx((new == 2).mean() - (old == 2).mean(), abs=0.005)
    assert 0 < shares["change_low"] < shares["change"] < shares["change_high"] < 0.3
    assert "grew" in result.headline()


def test_an_unseen_category_is_named_and_counts_as_no_answer():
    survey, _ = planted()
    first = pk.segment(survey, k=3, **QUICK)
    blank = pk.assign(first, survey.assign(colour=survey["colour"].mask(survey.index < 7)))
    result = pk.assign(
        first, survey.assign(colour=survey["colour"].mask(survey.index < 7, "mauve"))
    )
    assert "colour has an unseen category in 7 rows, read as no answer: 'mauve'" in repr(result)
    assert (result.labels == blank.labels).all()


def test_one_respondent_can_be_placed_even_under_margins():
    survey = independent()
    first = pk.segment(survey, spec={"margins": MARGINS}, k=3, **QUICK)
    result = pk.assign(first, survey.iloc[[5]])
    assert result.labels.tolist() == [first.labels[5]]
    assert "shares are unweighted" in result.headline()


@pytest.mark.parametrize("method", ["kmeans", "kmedoids"])
def test_the_model_holds_no_identifier_or_free_text(method, tmp_path):
    survey = planted()[0].assign(
        id=np.arange(300) + 770_001,
        email=[f"secret{n}@example.org" for n in range(300)],
        why=[f"secret reason {n}" for n in range(300)],
        segment=np.resize(["secret a", "secret b"], 300),
    )
    text = saved(
        pk.segment(survey, k=3, method=method, engine="native", **QUICK), tmp_path
    ).read_text()
    assert "secret" not in text
    assert list(json.loads(text)["spec"]["variables"]) == [
        "age",
        "spend",
        "rating",
        "colour",
        "usage",
    ]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda model: model.update(version=9), "has version 9"),
        (lambda model: model.pop("format"), "not a model.json"),
        (lambda model: model["rule"].pop("centres"), "damaged: it lacks 'centres'"),
        (lambda model: model["rule"]["centres"].pop(), "damaged"),
        (lambda model: model["spec"]["variables"]["colour"]["levels"].pop(), "damaged"),
    ],
)
def test_a_damaged_model_is_refused(damage, message, tmp_path):
    model = pk.segment(planted()[0], k=3, **QUICK).model.to_dict()
    damage(model)
    write_json(model, tmp_path / "model.json")
    with pytest.raises(pk.InputError, match=message):
        pk.assign(tmp_path, planted()[0])


def test_a_missing_column_is_named():
    survey, _ = planted()
    with pytest.raises(pk.InputError, match="no column 'spend'"):
        pk.assign(pk.segment(survey, k=3, **QUICK), survey.drop(columns="spend"))


def test_a_code_that_the_first_wave_lacked_is_named_until_the_spec_settles_it():
    survey = independent()
    first, refused = pk.segment(survey, k=3, **QUICK), survey.index % 5 == 0
    wave = survey.assign(rating=survey["rating"].mask(refused, 99))
    with pytest.raises(pk.InputError, match=r"variables.rating.*missing = \[99\]"):
        pk.assign(first, wave)
    coded = pk.assign(first, wave, spec={"variables": {"rating": {"missing": [99]}}})
    blank = pk.assign(first, survey.assign(rating=survey["rating"].mask(refused)))
    assert (coded.labels == blank.labels).all()


@pytest.mark.parametrize("factor", [0.001, 100])
def test_a_wave_in_another_unit_is_named(factor):
    first, wave = pk.segment(independent(), k=3, **QUICK), independent(seed=1)
    assert len(pk.assign(first, wave).labels) == 300
    wave["spend"] *= factor
    with pytest.raises(pk.InputError, match=r"spend ran from.*100% of its answers.*range = "):
        pk.assign(first, wave)
    real = {"variables": {"spend": {"range": [0, 1e6]}}}
    assert len(pk.assign(first, wave, spec=real).labels) == 300


@pytest.mark.parametrize("method", ["kmeans", "kmedoids"])
def test_files_of_the_first_release_give_the_same_segments(method):
    folder = Path(__file__).with_name("release_0_1_0")
    survey, expected = folder / "synthetic.csv", pd.read_csv(folder / "segments.csv")[method]
    assert (pk.assign(folder / f"{method}.json", survey).labels == expected).all()
    again = pk.segment(survey, spec=folder / "spec.toml", k=3, method=method, **QUICK)
    assert (again.labels == expected).all()


def test_a_question_that_nobody_answers_is_named():
    first = pk.segment(independent(), k=3, **QUICK)
    later = pk.assign(first, independent().assign(rating=np.nan))
    assert "no usable answer to rating" in later.headline()


def test_a_later_year_keeps_people_in_their_generation(tmp_path):
    born = {"source": "age", "year": 2020, "breaks": [1975]}
    spec = {"variables": {"age": {"role": "numeric", "cluster": False}, "born": born}}
    survey = independent()[["age"]]
    first, older = pk.segment(survey, spec=spec, k=2, **QUICK), survey + 10
    later = pk.assign(first, older, year=2030)
    assert (later.labels == first.labels).all() and "as of" not in later.headline()
    assert "born takes ages as of 2020" in pk.assign(first, older).headline()
    assert later.save(tmp_path) == tmp_path


def test_a_second_layer_number_is_judged_by_the_whole_first_waves_span():
    survey, spec = planted()[0], {"variables": {"rating": {"tier": 2}}}
    first = pk.segment(survey, spec=spec, k=3, layered=True, layer_k=2, **QUICK)
    assert (pk.assign(first, survey).labels == first.labels).all()
