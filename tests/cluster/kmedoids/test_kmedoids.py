import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import cdist, pdist, squareform

import pykit as pk
from pykit.core.errors import EngineUnsupported
from pykit.report.figures import to_png
from tests.cluster.medoids_support import JUDGE, KINDS, mixed_frame, synthetic

METHODS = ("pam", "alternate", "clara")


def native(*arguments, **options):
    return pk.kmedoids(*arguments, engine="native", **options)


def assert_is_rs(fit, theirs, seed=None):
    assert (fit.medoids + 1 == theirs["medoids"]).all(), seed
    assert (fit.labels + 1 == theirs["labels"]).all(), seed
    objectives = [fit.objective] if fit.sample is not None else [fit.start_objective, fit.objective]
    np.testing.assert_allclose(objectives, theirs["objective"], rtol=1e-12)


@pytest.mark.r
@pytest.mark.parametrize("kind", KINDS)
def test_pam_is_rs_on_200_data_sets(kind):
    for seed in range(200):
        X, k, metric = synthetic(kind, seed, rows=600 if seed % 40 == 0 else None)
        assert_is_rs(native(X, k, metric=metric), JUDGE.call("pam", x=X, k=k, metric=metric), seed)


@pytest.mark.r
@pytest.mark.parametrize("kind", KINDS)
def test_pam_takes_rs_starting_medoids_do_swap_and_stand(kind):
    for seed in range(40):
        X, k, metric = synthetic(kind, seed)
        firsts = np.unique(X, axis=0, return_index=True)[1]
        start = np.random.default_rng(seed).choice(firsts, k, replace=False) if seed % 3 else None
        swap, stand = seed % 4 > 0, seed % 5 < 2
        ours = native(X, k, metric=metric, medoids=start, swap=swap, stand=stand)
        options = {"medoids": None if start is None else start + 1, "do.swap": swap, "stand": stand}
        assert_is_rs(ours, JUDGE.call("pam", x=X, k=k, metric=metric, **options), seed)


@pytest.mark.r
@pytest.mark.parametrize(("scale", "shift"), [(1e-15, 0), (1e100, 0), (1, 5e6)])
def test_pam_is_rs_at_any_scale(scale, shift):
    for seed in range(12):
        X, k, metric = synthetic(KINDS[seed % 3], seed)
        X = X * scale + shift
        assert_is_rs(native(X, k, metric=metric), JUDGE.call("pam", x=X, k=k, metric=metric), seed)


@pytest.mark.r
def test_pam_is_rs_under_gower_with_missing_cells():
    for seed in range(20):
        frame, k = mixed_frame(seed), 2 + seed % 5
        theirs = JUDGE.call("pam_gower", frame=frame, k=k)
        assert_is_rs(native(frame, k, metric="gower"), theirs, seed)
        assert_is_rs(native(pk.distance(frame, metric="gower"), k), theirs, seed)


@pytest.mark.r
@pytest.mark.parametrize("kind", KINDS)
def test_clara_is_rs_with_either_generator(kind):
    for seed in range(72):
        X, k, metric = synthetic(kind, seed)
        size, pam_like = (20, 35, len(X))[seed % 3], seed % 4 < 2
        stream = pk.RandomStream(seed) if seed % 8 < 4 else None
        ours = native(
            X, k, metric=metric, method="clara", sample_size=size, pam_like=pam_like, seed=stream
        )
        theirs = JUDGE.call(
            "clara", x=X, k=k, metric=metric, sampsize=size, pamLike=pam_like, seed=stream and seed
        )
        assert_is_rs(ours, theirs, seed)
        assert (ours.sample + 1 == theirs["sample"]).all()
        assert not stream or stream.runif(1) == theirs["next_uniform"]


@pytest.mark.r
@pytest.mark.parametrize("generator", ["clara", "r"])
def test_crosscheck_of_clara(generator):
    X = synthetic("likert", 1, rows=70_000)[0]
    check = pk.crosscheck(pk.kmedoids, X, 4, method="clara", generator=generator, seed=3)
    assert check.verdict in ("identical", "close") and list(check.skipped) == ["sklearn-extra"]


@given(
    arrays(np.int64, st.tuples(st.integers(1, 30), st.just(2)), elements=st.integers(0, 4)),
    st.integers(1, 6),
    st.sampled_from(METHODS),
)
def test_medoids_are_distinct_rows_each_in_its_own_cluster(X, k, method):
    k = min(k, len(np.unique(X, axis=0)))
    fit = native(X, k, method=method)
    assert len(np.unique(X[fit.medoids], axis=0)) == k
    assert fit.labels[fit.medoids].tolist() == list(range(k))
    nearest = cdist(X, X[fit.medoids]).min(axis=1)
    np.testing.assert_allclose(np.linalg.norm(X - X[fit.medoids][fit.labels], axis=1), nearest)
    assert fit.objective == pytest.approx(nearest.mean())


@pytest.mark.parametrize("seed", range(5))
def test_no_swap_improves_weighted_pam(seed):
    X, k, _ = synthetic("continuous", seed)
    weights = np.random.default_rng(seed).uniform(0, 3, len(X))
    fit, matrix = native(X, k, weights=weights), squareform(pdist(X))
    for slot in range(k):
        others = matrix[np.delete(fit.medoids, slot)].min(axis=0, initial=np.inf)
        swapped = np.minimum(matrix, others) @ weights / weights.sum()
        assert swapped.min() == pytest.approx(fit.objective, rel=1e-12)


@pytest.mark.parametrize("kind", KINDS)
def test_alternation_ends_with_each_medoid_the_best_of_its_cluster(kind):
    X = synthetic(kind, 6)[0]
    fit, matrix = native(X, 4, method="alternate", medoids=[0, 1, 2, 3]), squareform(pdist(X))
    for cluster, medoid in enumerate(fit.medoids):
        inside = fit.labels == cluster
        totals = matrix[:, inside].sum(axis=1)
        assert totals[medoid] == pytest.approx(totals[inside].min(), rel=1e-12)


@pytest.mark.parametrize("method", ["pam", "alternate"])
def test_whole_weights_are_repeated_rows(method):
    X = synthetic("continuous", 7)[0]
    counts = np.random.default_rng(7).integers(0, 4, len(X))
    rows = X.repeat(counts, axis=0)
    weighted, repeated = native(X, 4, method=method, weights=counts), native(rows, 4, method=method)
    assert weighted.objective == pytest.approx(repeated.objective, rel=1e-12)
    assert (
        X[weighted.medoids[weighted.labels]].repeat(counts, axis=0)
        == rows[repeated.medoids[repeated.labels]]
    ).all()


def test_clara_with_weights_picks_no_row_of_weight_zero():
    X = synthetic("continuous", 8, rows=400)[0]
    weights = np.arange(400) % 2
    fit = native(X, 3, method="clara", weights=weights)
    assert weights[fit.sample].all()
    assert set(fit.medoids) == set(2 * native(X[1::2], 3, method="clara").medoids + 1)


def test_pam_holds_no_matrix_and_ignores_the_thread_count(monkeypatch):
    X = synthetic("tenths", 0, rows=4000)[0]
    monkeypatch.setenv("PYKIT_THREADS", "1")
    alone = native(X, 4)
    monkeypatch.setenv("PYKIT_THREADS", "3")
    tracemalloc.start()
    fit = native(X, 4)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5e6 and (fit.medoids == alone.medoids).all()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("stand", [False, True])
def test_predict_repeats_the_labels_ties_included(method, stand):
    for seed in range(8):
        X, k, metric = synthetic("likert", seed)
        fit = native(X, k, metric=metric, method=method, stand=stand)
        assert (fit.predict(X) == fit.labels).all()


def test_predict_keeps_gowers_ranges_and_matches_columns_by_name():
    frame = mixed_frame(2).assign(day=pd.date_range("2020-01-01", periods=90))
    fit = native(frame, 4, metric="gower", column_weights={"age": 3})
    young = frame["age"] < 30
    as_read = frame[young].astype({"region": object, "income": object}).iloc[:, ::-1]
    assert (fit.predict(as_read.assign(extra=1)) == fit.labels[young]).all()
    unseen, unanswered = frame.assign(region="west"), frame.assign(region=None)
    assert fit.predict(unseen).shape == fit.predict(unanswered).shape == (90,)
    for new, named in [
        (frame.drop(columns="age"), "lacks the column 'age'"),
        (frame.assign(income="vast"), "unseen level 'vast'"),
        (frame.assign(age="old"), "column 'age'"),
    ]:
        with pytest.raises(pk.InputError, match=named):
            fit.predict(new)
    with pytest.raises(pk.InputError, match="distances"):
        native([1, 2, 3], 2, metric="precomputed").predict([1])


def test_predict_counts_a_value_outside_gowers_range_as_at_most_the_range():
    frame = pd.DataFrame({"a": [0, 0, 1, 1, 1], "b": [0, 0, 1, 1, np.nan], "c": [*"xxyyy"]})
    fit = native(frame, 2, metric="gower", column_weights=[3, 1, 1])
    assert fit.predict(pd.DataFrame({"a": [-0.9, 50], "b": [1, 0], "c": [*"yx"]})).tolist() == [
        1,
        0,
    ]
    assert fit.predict(pd.DataFrame({"a": [-0.1], "b": [1], "c": ["y"]})).tolist() == [0]


def test_smallest_inputs():
    assert pk.kmedoids([[3.0, 4.0]], 1).medoids.tolist() == [0]
    assert pk.kmedoids(np.ones((5, 2)), 1).objective == 0
    assert pk.kmedoids([5, 1, 3], 3).labels.tolist() == [0, 1, 2]
    assert pk.kmedoids([[1, 7], [2, 7], [9, 7]], 2, stand=True).labels.tolist() == [0, 0, 1]


@pytest.mark.parametrize("engine", ["native", "r", "sklearn-extra"])
@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"k": 4}, "3 distinct"),
        ({"k": 0}, "k must"),
        ({"X": []}, "X"),
        ({"X": [1, 2, np.inf]}, "X"),
        ({"X": [1, 2, np.nan]}, "X"),
        ({"X": np.arange(200_001)}, "clara"),
        ({"X": np.arange(20_000), "k": 10_000}, "predict"),
        ({"weights": [1, 1, 1, -1]}, "weights"),
        ({"weights": [0, 0, 0, 0]}, "weights"),
        ({"medoids": [0, 4]}, "medoids"),
        ({"medoids": [0, 1]}, "differ"),
        ({"samples": 50}, "clara"),
        ({"method": "clara", "sample_size": 2}, "sample_size"),
        ({"method": "clara", "swap": False}, "swap"),
        ({"metric": "gower", "stand": True}, "stand"),
    ],
)
def test_bad_input_is_named(change, named, engine):
    with pytest.raises(pk.InputError, match=named):
        pk.kmedoids(**{"X": [1, 1, 2, 3], "k": 2, **change}, engine=engine)


@pytest.mark.r
@pytest.mark.parametrize("engine", ["native", "r", "sklearn-extra"])
def test_k_above_the_rows_that_given_distances_tell_apart(engine):
    with pytest.raises(pk.InputError, match="distinct rows"):
        pk.kmedoids(pk.distance([1, 1, 1, 2, 2]), 3, engine=engine)


def test_clara_refuses_samples_with_too_few_distinct_rows():
    X = np.append(np.zeros(5000), [1, 2])
    with pytest.raises(pk.InputError, match="raise sample_size"):
        native(X, 3, method="clara")


@pytest.mark.r
def test_engine_choice(monkeypatch):
    monkeypatch.delenv("PYKIT_ENGINE", raising=False)
    X = synthetic("continuous", 0)[0]
    assert pk.kmedoids(X, 2).engine == "sklearn-extra"
    assert pk.kmedoids(X, 2, weights=np.ones(len(X))).engine == "native"
    assert pk.kmedoids(np.arange(5000), 2).engine == "native"
    with pytest.raises(EngineUnsupported, match="no alternating"):
        pk.kmedoids(X, 2, method="alternate", engine="r")


@pytest.mark.parametrize("X", [[1, 2, 9], synthetic("likert", 0)[0], mixed_frame(0)])
def test_results_print_and_draw(X):
    fit = native(X, 2, metric="gower" if isinstance(X, pd.DataFrame) else "euclidean")
    assert "PAM of" in repr(fit) and fit.to_frame()["medoid"].sum() == 2
    ax = fit.plot()
    to_png(ax.figure, 40)
    assert [len(drawn.get_offsets()) for drawn in ax.collections] == [len(X), 2]


@pytest.mark.r
def test_crosscheck_of_clara_checks_what_the_plain_call_computes():
    X = synthetic("likert", 1, rows=2000)[0]
    check = pk.crosscheck(pk.kmedoids, X, 4, method="clara")
    assert check.ok and (check.results["r"].sample == native(X, 4, method="clara").sample).all()
