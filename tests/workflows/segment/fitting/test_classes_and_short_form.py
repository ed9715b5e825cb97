import json

import numpy as np
import pandas as pd
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import adjusted_rand_score
from stepmix.stepmix import StepMix

import pykit as pk
from pykit.workflows.segment.codebook.spec import Spec, Variable
from pykit.workflows.segment.fitting.latent_kernels import climb
from pykit.workflows.segment.fitting.short_form import select
from tests.workflows.segment.surveys import QUICK, classes, independent, planted

# From poLCA 1.6.0.1, poLCA(nclass = k, nrep = 20, na.rm = FALSE), which conda-forge does not build
# for the reference R: llik and bic at k = 2 to 4, and the sizes of predclass at 3.
POLCA = [
    (
        [-2154.0438792, -1938.0497615, -1925.0162742],
        [4469.8573011, 4121.7495693, 4179.5630984],
        [198, 129, 73],
    ),
    (
        [-1950.1519697, -1771.4437118, -1759.1012245],
        [4062.0734821, 3788.5374700, 3847.7329990],
        [197, 130, 73],
    ),
]


@pytest.mark.parametrize("gaps", [False, True])
def test_latent_classes_reach_the_likelihood_of_polca(gaps, tmp_path):
    survey, (likelihoods, bics, sizes) = classes()[gaps], POLCA[gaps]
    result = pk.segment(survey, method="lca", k="2-4", bootstraps=2)
    np.testing.assert_allclose(result.scores["log_likelihood"], likelihoods, rtol=1e-8)
    np.testing.assert_allclose(result.scores["bic"], bics, rtol=1e-8)
    assert result.segments["rows"].tolist() == sizes and result.beats_chance
    assert adjusted_rand_score(classes()[2], result.labels) > 0.8
    assert "lowest BIC wins" in (result.save(tmp_path) / "report.html").read_text()
    assert (pk.assign(tmp_path, survey).labels == result.labels).all()


@pytest.mark.parametrize("questions", [5, 900])  # the wider one's chances underflow
def test_the_steps_are_stepmixs(questions):
    random = np.random.default_rng(1)
    answers, counts = random.integers(4, size=(60, questions)), random.uniform(1, 3, 60)
    edges, gaps = 3 * np.arange(questions + 1), answers == 3
    codes = np.where(gaps, edges[-1], answers + edges[:-1]).astype(np.uint32)
    members = np.random.RandomState(7).uniform(size=(60, 2))
    members /= members.sum(axis=1, keepdims=True)
    mean, chances, shares = climb(codes, counts, edges, members, 1e-4, 500)
    model = StepMix(2, measurement="categorical_nan", abs_tol=1e-4, random_state=7, progress_bar=0)
    found = model.fit(np.where(gaps, np.nan, answers), sample_weight=counts).get_parameters()
    assert mean == pytest.approx(model.lower_bound_, rel=1e-12)
    np.testing.assert_allclose(chances[:, :-1], found["measurement"]["pis"], atol=1e-10)
    np.testing.assert_allclose(shares, found["weights"], atol=1e-10)


def test_a_weight_counts_as_copies_of_a_row_in_latent_classes():
    survey, copies = classes()[0], np.resize([1, 1, 4], 400)
    options = {"method": "lca", "k": 3, **QUICK}
    weighted = pk.segment(survey.assign(w=copies), weight="w", **options)
    copied = pk.segment(survey.loc[survey.index.repeat(copies)], **options)
    mean = copied.scores["log_likelihood"][0] / copies.sum()
    assert weighted.scores["log_likelihood"][0] / 400 == pytest.approx(mean)


def test_restated_answers_make_no_classes_and_numbers_are_banded():
    spec = {"variables": {"band": {"source": "age", "breaks": [30, 50]}}}
    result = pk.segment(independent(), spec=spec, method="lca", k=2, compare=True, **QUICK)
    assert result.beats_chance is False
    assert "bands: 'age', 'spend'" in result.headline() and "question: 'band'" in result.headline()
    assert result.comparison["method"].iloc[-1] == "lca"
    with pytest.raises(pk.PykitError, match="native"):
        pk.segment(independent(), method="lca", engine="r")


def test_a_short_form_finds_the_telling_questions_and_places_a_wave_by_them(tmp_path):
    def wave(seed):
        survey, group = planted(seed=seed)
        return survey.join(independent(seed=seed + 5)[["sex"]]), group

    spec = {"margins": {"sex": {"Male": 0.5, "Female": 0.5}}}
    result = pk.segment(wave(0)[0], spec=spec, k=3, **QUICK)
    form = result.short_form
    assert len(form.questions) <= 2 and "sex" not in form.questions and form.accuracy > 0.97
    result.save(tmp_path)
    assert (
        json.loads((tmp_path / "summary.json").read_text())["short_form"]["questions"]
        == form.questions
    )
    later = wave(1)[0]
    short = pk.assign(tmp_path / "short_form.json", later[form.questions])
    assert (short.labels == pk.assign(result, later).labels).mean() > 0.95
    assert (short.labels == pk.assign(form, later).labels).all()
    assert short.shares["name"].tolist() == list(result.names.values())


def test_a_short_form_of_a_given_length_is_a_linear_discriminant():
    survey = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 6))).add_prefix("q")
    result = pk.segment(survey, k=4, short_form=3, **QUICK)
    asked = survey[result.short_form.questions]
    theirs = LinearDiscriminantAnalysis().fit(asked, result.labels).predict(asked)
    assert asked.shape[1] == 3
    assert (pk.assign(result.short_form, asked).labels == theirs).mean() > 0.99
    assert pk.segment(survey, k=4, short_form=0, **QUICK).short_form is None


def test_choosing_among_many_questions_does_not_flatter_the_accuracy():
    random = np.random.default_rng(0)
    noise = pd.DataFrame(random.normal(size=(100, 300))).add_prefix("q")
    spec = Spec({name: Variable(name, "numeric") for name in noise})
    found = select(spec, noise, np.arange(100) % 2, np.ones(100), 2, 8, 1)
    asked = noise[found.rule.coding.names].to_numpy()
    assert (found.rule.place(asked) == np.arange(100) % 2).mean() > 0.75
    assert found.steps["accuracy"].iloc[-1] < 0.62
