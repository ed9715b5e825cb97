import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import adjusted_rand_score, silhouette_score

import pykit as pk
from pykit.workflows.segment.fitting import solution
from pykit.workflows.segment.fitting.choice import recommend
from pykit.workflows.segment.synthetic import TABLE_1
from tests.workflows.segment.surveys import QUICK, independent, planted, with_gaps

MARGINS = {
    "colour": {"RED": 20, "green": 30, "blue": 50},
    "usage": {"Low": 0.5, "Average": 0.25, "High": 0.25},
}


def test_the_synthetic_survey_has_the_margins_of_table_1():
    survey = pk.synthetic_survey(full=True)
    for name, printed in TABLE_1.items():
        expected = pd.Series(printed) / sum(printed.values())
        found = survey[name].value_counts(normalize=True)[expected.index]
        np.testing.assert_allclose(found, expected, atol=0.01)


@pytest.mark.parametrize("as_csv", [False, True])
def test_the_papers_coding_reproduces_the_paper(as_csv, tmp_path):
    survey = pk.synthetic_survey()
    if as_csv:
        survey.to_csv(survey := tmp_path / "survey.csv", index=False)
    result = pk.segment(survey, coding="paper", **QUICK)
    assert result.k == result.scores.set_index("k")["silhouette"].idxmax() == 2
    ages = result.portraits_for(4).query("variable == 'age'")["mean"].sort_values()
    np.testing.assert_allclose(ages, [26, 32, 38, 45], atol=2)
    assert result.variables.set_index("variable")["distance_share"]["age"] > 0.8
    assert "One variable makes these segments: age" in result.headline()


@pytest.mark.parametrize("method", ["kmeans", "kmedoids", "hclust", "dbscan"])
def test_planted_groups_are_found_stable_and_better_than_chance(method):
    survey, group = planted()
    result = pk.segment(with_gaps(survey, 0.02), method=method, k="2-5", engine="native")
    kept = result.labels >= 0
    assert kept.mean() > 0.8
    assert adjusted_rand_score(group[kept], result.labels[kept]) > 0.9
    assert result.beats_chance
    assert result.segments["stability"].max() > 0.9
    assert "no better than chance" not in result.headline()
    assert "continuum" not in result.headline()


def test_independent_answers_are_no_better_than_chance():
    results = [pk.segment(independent(200, seed), k="2-5", bootstraps=0) for seed in range(12)]
    assert not any(result.beats_chance for result in results)
    assert "no better than chance" in results[0].headline()


def test_derivatives_and_weights_do_not_pass_for_structure():
    bands = {name: {"source": "age", "breaks": [30, 40, 50, 60]} for name in ("a", "b")}
    spec = {
        "variables": {**bands, "age": {"weight": 4}},
        "margins": {"sex": {"Male": 0.1, "Female": 0.9}},
    }
    for adjustment in ({}, {"resample": 3000}):
        result = pk.segment(
            independent(), spec={**spec, "adjustment": adjustment}, k="2-4", bootstraps=0
        )
        assert result.beats_chance is False


def test_slices_of_one_trait_are_not_called_separate():
    random = np.random.default_rng(0)
    survey = pd.DataFrame(random.normal(size=(400, 1)) + 0.15 * random.normal(size=(400, 4)))
    result = pk.segment(survey, k=2, permutations=5, bootstraps=0)
    assert result.beats_chance and result.scores["silhouette"][0] > 0.5
    assert "one continuum" in result.headline() and "well separated" not in result.headline()


def test_a_cut_through_nothing_is_unstable():
    cloud = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 6))).add_prefix("q")
    result = pk.segment(cloud, k=4, permutations=0)
    assert result.segments["stability"].max() < 0.75
    assert "not reliably come back" in result.headline()


def test_scores_agree_with_scikit_learn():
    survey = planted()[0][["age", "spend", "rating"]]
    scaled = ((survey - survey.mean()) / survey.std()).to_numpy()
    result = pk.segment(survey, k="2-4", **QUICK)
    for k, silhouette, sse in result.scores[["k", "silhouette", "sse"]].itertuples(index=False):
        labels = result.labels_for(k)
        assert silhouette == pytest.approx(silhouette_score(scaled, labels), abs=1e-8)
        centres = pd.DataFrame(scaled).groupby(labels).transform("mean")
        assert sse == pytest.approx(((scaled - centres) ** 2).to_numpy().sum(), rel=1e-8)


def test_contrasts_and_tests_agree_with_scipy():
    survey = independent()
    spec = {"variables": {"colour": {"cluster": False}, "spend": {"cluster": False}}}
    result = pk.segment(survey, spec=spec, k=2, **QUICK)
    variables, labels = result.variables.set_index("variable"), result.labels
    assert variables["p_value"].dropna().index.tolist() == ["spend", "colour"]
    table = pd.crosstab(labels, survey["colour"])
    assert variables["p_value"]["colour"] == pytest.approx(stats.chi2_contingency(table).pvalue)
    assert variables["association"]["colour"] == pytest.approx(stats.contingency.association(table))
    welch = stats.ttest_ind(
        survey["spend"][labels == 0], survey["spend"][labels == 1], equal_var=False
    )
    assert variables["p_value"]["spend"] == pytest.approx(welch.pvalue)
    red = result.contrasts.query("segment == 1 and answer == 'red'").iloc[0]
    here, overall = (
        (survey["colour"] == "red")[labels == 1].mean(),
        (survey["colour"] == "red").mean(),
    )
    cohens_h = 2 * np.arcsin(np.sqrt(here)) - 2 * np.arcsin(np.sqrt(overall))
    assert red[["value", "overall", "effect"]].tolist() == pytest.approx([here, overall, cohens_h])
    mode = result.portraits.query("segment == 1 and variable == 'colour'").iloc[0]
    assert (mode["answer"], mode["share"]) == (
        table.loc[1].idxmax(),
        table.loc[1].max() / table.loc[1].sum(),
    )


def test_weights_reach_the_margins():
    survey = independent()
    result = pk.segment(survey.rename(columns=str.upper), spec={"margins": MARGINS}, k=2, **QUICK)
    assert result.weights.mean() == pytest.approx(1)
    assert np.average(survey["colour"] == "red", weights=result.weights) == pytest.approx(0.2)
    np.testing.assert_allclose(result.margins["after"], result.margins["target"], atol=1e-9)
    assert result.segments["share"][0] == pytest.approx(
        np.average(result.labels == 0, weights=result.weights)
    )


@pytest.mark.parametrize("size", [150, 2500])
@pytest.mark.parametrize("method", ["kmeans", "dbscan"])
def test_resampling_draws_the_size_and_still_places_everyone(size, method):
    survey, group = planted()
    spec = {"margins": {"colour": MARGINS["colour"]}, "adjustment": {"resample": size}}
    result = pk.segment(survey, spec=spec, k="2-6", method=method, **QUICK)
    assert result.weights.sum() == size
    drawn = np.average(survey["colour"] == "red", weights=result.weights)
    assert drawn == pytest.approx(0.2, abs=0.04)
    assert result.margins.set_index("category")["after"]["red"] == pytest.approx(drawn)
    assert adjusted_rand_score(group, result.labels) > 0.75


def test_rows_outside_the_market_are_placed_but_weigh_nothing():
    survey, spec = independent(), {"margins": {"colour": {"red": 0, "green": 0.5, "blue": 0.5}}}
    result = pk.segment(survey, spec=spec, k=2, method="hclust", permutations=5, bootstraps=2)
    assert len(result.labels) == 300
    assert ((result.weights == 0) == (survey["colour"] == "red")).all()


def test_trimmed_weights_that_miss_the_margins_are_reported():
    spec = {"margins": {"sex": {"Male": 0.2, "Female": 0.8}}, "adjustment": {"trim": [0.5, 2]}}
    with pytest.warns(pk.PykitWarning):
        result = pk.segment(independent(), spec=spec, k=2, **QUICK)
    assert result.weights.max() == pytest.approx(2)
    assert "miss the margins" in result.headline()


def test_check_without_r_is_refused_before_any_work(no_reference):
    with pytest.raises(pk.EngineError, match="pykit setup"):
        pk.segment("no-such-file.csv", check=True)


def test_layers_divide_first_tier_segments_by_the_second_tier():
    survey, group = planted(600)
    inner = np.random.default_rng(1).integers(2, size=600)
    noise = np.random.default_rng(2).normal(size=(2, 600))
    survey = survey.assign(u=8 * inner + noise[0], v=8 * inner + noise[1])
    spec = {"variables": {"u": {"tier": 2}, "v": {"tier": 2}}}
    result = pk.segment(survey, spec=spec, layered=True, k="2-4", bootstraps=5)
    assert result.k == 6
    assert adjusted_rand_score(result.to_frame()["parent"], group) == 1
    assert adjusted_rand_score(result.labels, 2 * group + inner) == 1
    assert result.layers["beats_chance"].all()


def test_methods_side_by_side():
    table = pk.segment(planted()[0], k=3, compare=True, **QUICK).comparison.set_index("method")
    assert table.index.tolist() == ["kmeans", "kmedoids", "hclust", "dbscan"]
    assert table["agreement"]["kmeans"] == 1
    assert table["agreement"].min() > 0.7


def test_gower_keeps_rows_that_share_no_answer():
    survey, _ = planted()
    survey.loc[0, ["age", "spend", "rating"]] = None
    survey.loc[1, ["colour", "usage"]] = None
    result = pk.segment(
        survey, k=3, method="kmedoids", engine="native", permutations=5, bootstraps=2
    )
    assert len(result.labels) == 300
    assert result.labels.min() == 0


def test_sampled_statistics_are_marked(monkeypatch):
    monkeypatch.setitem(solution.FIT_ROWS, "kmeans", 200)
    monkeypatch.setattr(solution, "SILHOUETTE_ROWS", 100)
    survey, group = planted()
    result = pk.segment(survey, k=3, **QUICK)
    assert result.sampled == {"fit": 200, "silhouette": 100}
    assert result.scores["silhouette_sampled"].all()
    assert "Sampled: the fit (200 rows) and the silhouettes (100 rows)" in result.headline()
    assert adjusted_rand_score(group, result.labels) == 1


@pytest.mark.parametrize(
    ("survey", "options", "message"),
    [
        (independent().head(0), {}, "at least 3"),
        (independent().head(1), {}, "at least 3"),
        (pd.DataFrame({"a": [1] * 9, "b": ["x"] * 9}), {}, "no column can make segments"),
        (pd.DataFrame({"a": [1, 2, 5] * 9}), {"k": 4}, "distinct ones, 3; got 4"),
        (independent(), {"k": 1}, "k must be a whole number from 2"),
        (independent(), {"k": "two"}, "k must be like"),
        (independent(), {"method": "magic"}, "method must be one of"),
        (independent(), {"metric": "gower"}, "needs method kmedoids"),
        (independent(), {"layered": True}, "set tier = 2"),
        (independent(), {"engine": "kmaens=r"}, "kmaens"),
        (independent(), {"method": "dbscan", "eps": 9}, "no separate dense groups"),
    ],
)
def test_bad_input_is_refused(survey, options, message):
    with pytest.raises(pk.InputError, match=message):
        pk.segment(survey, **options)


@pytest.mark.parametrize("method", ["kmeans", "kmedoids", "hclust"])
def test_a_tiny_survey_tries_the_k_that_it_can(method, tmp_path):
    survey = pd.DataFrame({"a": [1, 2, 8, 9, 9], "b": ["x", "x", "y", "y", None]})
    result = pk.segment(survey, method=method, engine="native")
    assert result.scores["k"].tolist() == [2, 3, 4]
    assert result.labels_for(2).tolist() in ([0, 0, 1, 1, 1], [1, 1, 0, 0, 0])
    result.save(tmp_path)


def test_real_customers(real_data):
    result = pk.segment(real_data / "surveys/automobile_customers.csv")
    variables = result.variables.set_index("variable")
    assert variables["use"][["ID", "Segmentation"]].tolist() == ["left out", "describe"]
    assert variables["role"][["Spending_Score", "Var_1"]].tolist() == ["ordinal", "nominal"]
    assert len(result.labels) == 8068
    assert result.beats_chance
    assert result.segments["share"].min() > 0.1


def test_real_car_makers_survey(real_data):
    result = pk.segment(real_data / "surveys/auto.RData")
    assert result.spec.variables["drive_char"].levels == (
        "gentle",
        "speedy",
        "powerfull",
        "extreme",
    )
    assert "none" in result.spec.variables["other_consider"].levels
    assert len(result.labels) == 793
    assert result.k == 5 and result.beats_chance
    assert result.segments["share"].min() > 0.05


@pytest.mark.r
@pytest.mark.parametrize("method", ["kmeans", "kmedoids", "hclust", "dbscan"])
def test_r_gives_the_same_segments(method):
    survey = with_gaps(planted(150)[0], 0.03)
    ours = pk.segment(survey, k="2-4", method=method, engine="native", check=True, **QUICK)
    theirs = pk.segment(survey, k="2-4", method=method, engine="r", **QUICK)
    assert theirs.engines == {method: "r", "silhouette": "r"}
    assert (ours.labels == theirs.labels).all()
    np.testing.assert_allclose(ours.scores["silhouette"], theirs.scores["silhouette"], rtol=1e-9)
    assert len(ours.checks) == 3
    assert ours.ok
    assert "Not checked: the fits at any k but" in ours.headline()


def test_segments_that_are_one_variables_levels_are_said_to_be():
    random = np.random.default_rng(0)
    survey = pd.DataFrame(random.normal(size=(300, 4))).assign(party=np.resize(list("abc"), 300))
    result = pk.segment(survey, method="kmedoids", engine="native", **QUICK)
    assert result.k == 3 and "follow party almost exactly" in result.headline()


@pytest.mark.parametrize("algorithm", ["pam", "alternate", "clara"])
def test_a_refit_with_too_few_distinct_rows_does_not_end_the_run(algorithm):
    survey = pd.DataFrame({"a": [1, 2, 9, 9, 9], "b": ["x", None, "y", "y", None]})
    result = pk.segment(survey, method="kmedoids", algorithm=algorithm, engine="native")
    assert result.labels_for(2).tolist() == [0, 0, 1, 1, 1]


def test_dbscan_takes_a_small_resample():
    spec = {"adjustment": {"resample": 20}}
    assert pk.segment(planted()[0], method="dbscan", spec=spec, **QUICK).k >= 2


@pytest.mark.parametrize("algorithm", ["pam", "alternate"])
@pytest.mark.parametrize("metric", ["gower", "euclidean"])
@pytest.mark.parametrize("spec", [{}, {"margins": {"sex": {"Male": 0.5, "Female": 0.5}}}])
def test_a_shared_search_for_medoids_finds_what_each_k_would_alone(algorithm, metric, spec):
    survey = independent(150)[["rating", "colour", "sex", "usage"]]
    options = {"method": "kmedoids", "algorithm": algorithm, "metric": metric, "spec": spec}
    together = pk.segment(survey, engine="native", **options, **QUICK)
    for k in range(3, 9):
        alone = pk.segment(survey, k=k, engine="native", **options, **QUICK)
        assert (together.labels_for(k) == alone.labels).all()


def test_gaps_within_single_variables_are_not_called_indistinct():
    corners = np.resize([[0, 0], [0, 9], [9, 0], [9, 9]], (200, 2))
    survey = pd.DataFrame(corners + np.random.default_rng(0).normal(size=(200, 2)))
    result = pk.segment(survey, k=4, bootstraps=0)
    assert not result.beats_chance and "gaps within single variables" in result.headline()


@pytest.mark.parametrize(
    ("beats", "smallest", "k", "words"),
    [
        ([False, False, True], 0.1, 4, "it alone beats chance"),
        ([False, True, True], 0.1, 4, "of the k that beat chance (3, 4)"),
        ([False, False, True], 0.01, 2, "0.300, of k = 2 to 4"),
        ([False, False, False], 0.1, 2, "0.300, of k = 2 to 4"),
    ],
)
def test_a_k_that_beats_chance_is_preferred(beats, smallest, k, words):
    scores = pd.DataFrame({"k": [2, 3, 4], "silhouette": [0.3, 0.1, 0.2], "sse": [9, 8, 7]})
    found = recommend(scores.assign(smallest_share=[0.4, 0.2, smallest], beats_chance=beats))
    assert found[0] == k and words in found[1]


def test_the_gap_statistic_is_that_of_the_coded_answers():
    survey = planted()[0][["age", "spend", "rating"]]
    result = pk.segment(survey, k="2-5", permutations=5, bootstraps=0)
    scaled = (survey - survey.mean()) / survey.std()
    gap = pk.gap_statistic(scaled, 5, references=5, power=2, nstart=3, seed=1)
    np.testing.assert_allclose(result.scores["gap"], gap.gap[1:], rtol=1e-6)
    assert "the gap statistic points to 3" in result.reason


def test_a_wide_survey_is_set_against_chance_on_fewer_rows(monkeypatch):
    monkeypatch.setattr(solution, "REFIT_CELLS", 7 * 350)  # it codes to seven columns
    result = pk.segment(planted(500)[0], k="2-3", permutations=5, bootstraps=0)
    assert result.sampled == {"chance": 350} and result.beats_chance
    assert "the gap statistic, on a sample of 350 rows" in result.reason
