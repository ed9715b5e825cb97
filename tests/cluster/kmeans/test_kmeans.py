import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import pykit as pk
from pykit.core.errors import EngineUnsupported
from pykit.report.figures import to_png
from tests.support import r_functions

JUDGE = r_functions(Path(__file__).with_name("kmeans_judge.R"))
ALGORITHMS = ("Hartigan-Wong", "Lloyd", "MacQueen")
ENGINES = ("native", pytest.param("r", marks=pytest.mark.r))
LINE = np.array([1, 2, 3, 10, 11, 12.5])


def synthetic(kind, seed):
    generator = np.random.default_rng(seed)
    shape = generator.integers(40, 250), generator.integers(2, 8)
    if kind == "continuous":
        return generator.normal(size=shape) + 2 * generator.integers(0, 3, (shape[0], 1))
    answers = generator.integers(1, 6, shape).astype(float)
    # Thirds and tenths round, so these ties are broken by the order of addition.
    return {"likert": answers, "scaled": answers / 3, "far": answers / 10 + 5e6}[kind]


def assert_rs_own(jobs, algorithm):
    fits = JUDGE.call("fit_all", jobs=jobs, algorithm=algorithm)
    for job, r in zip(jobs, fits, strict=True):
        stream = pk.RandomStream(job["seed"])
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pk.PykitWarning)
            options = {name: job[name] for name in ("nstart", "max_iter")}
            fit = pk.kmeans(job["x"], job["k"], algorithm=algorithm, seed=stream, **options)
        assert np.array_equal(fit.labels + 1, r["cluster"]), job["seed"]
        assert np.array_equal(fit.centres, r["centers"], equal_nan=True)
        assert np.array_equal(fit.withinss, r["withinss"])
        assert fit.totss == pytest.approx(r["totss"][0], rel=1e-9)
        assert (fit.iterations, stream.runif(1)[0]) == (r["iter"][0], r["next_draw"][0])
    return [int(r["ifault"][0]) for r in fits]


@pytest.mark.r
@pytest.mark.parametrize("kind", ["continuous", "likert", "scaled", "far"])
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_200_data_sets_end_as_in_r(algorithm, kind):
    jobs = [
        {
            "x": synthetic(kind, seed),
            "k": 1 + seed % 11 if seed % 23 else 17,
            "nstart": (1, 3, 10)[seed % 3],
            "max_iter": (10, 100, 2, 1, 100)[seed % 5],
            "seed": seed,
        }
        for seed in range(200)
    ]
    assert {0, 2} <= set(assert_rs_own(jobs, algorithm))


@pytest.mark.r
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_long_runs_and_the_limit_on_quick_transfers_end_as_in_r(algorithm):
    X = np.random.default_rng(1).normal(size=(30_000, 2))
    jobs = [
        {"x": X.round(3 - seed % 3), "k": 8, "nstart": 1, "max_iter": 100, "seed": seed}
        for seed in range(4)
    ]
    endings = assert_rs_own(jobs, algorithm)
    assert 0 in endings and (4 in endings) == (algorithm == "Hartigan-Wong")


@pytest.mark.parametrize("engine", ENGINES)
def test_by_default_a_run_that_r_abandons_is_finished(engine):
    X = np.random.default_rng(1).normal(size=(30_000, 2))
    with pytest.warns(pk.PykitWarning, match="quick transfers"):
        abandoned = [pk.kmeans(X, 8, seed=seed, max_iter=1000) for seed in range(4)]
    seed = [fit.converged for fit in abandoned].index(False)
    fit = pk.kmeans(X, 8, seed=seed, engine=engine)
    assert fit.converged and fit.tot_withinss < abandoned[seed].tot_withinss
    assert np.array_equal(fit.predict(X), fit.labels)
    assert np.array_equal(fit.labels, pk.kmeans(X, 8, seed=seed).labels)


@pytest.mark.r
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_shared_stream_advances_alike_under_either_engine(algorithm):
    X, streams = synthetic("likert", 1), []
    for engines in (("native", "r"), ("r", "native")):
        stream = pk.RandomStream(4, sample_kind="Rounding")
        fits = [pk.kmeans(X, 4, algorithm=algorithm, seed=stream, engine=e) for e in engines]
        streams.append((stream.state, [fit.labels.tolist() for fit in fits]))
    assert streams[0] == streams[1]
    pk.crosscheck(pk.kmeans, X, 4, nstart=3, algorithm=algorithm).assert_agrees()


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_known_answers(algorithm, engine):
    def fit(X, k):
        return pk.kmeans(X, k, algorithm=algorithm, seed=1, engine=engine)

    two = fit(LINE, [1, 2])
    assert two.labels.tolist() == [0, 0, 0, 1, 1, 1]
    assert two.centres.ravel() == pytest.approx([2, 33.5 / 3])
    assert two.withinss == pytest.approx([2, 19 / 6])
    assert two.betweenss == pytest.approx(126.0416667)
    assert fit(LINE, [5]).centres.tolist() == [[pytest.approx(LINE.mean())]]
    assert sorted(fit(LINE, 6).labels) == list(range(6))
    assert fit([[3, 4]], 1).centres.tolist() == fit([[3, 4]] * 9, 1).centres.tolist() == [[3, 4]]


@pytest.mark.parametrize("engine", ENGINES)
def test_empty_clusters_are_as_in_r(engine):
    with pytest.raises(pk.InputError, match="nearest to no row"):
        pk.kmeans(LINE, [100, 1, 2], engine=engine)
    for algorithm in ("Forgy", "MacQueen"):
        with pytest.warns(pk.PykitWarning, match=r"\[0\] empty"):
            fit = pk.kmeans(LINE, [100, 1, 2], algorithm=algorithm, engine=engine)
        assert fit.sizes.tolist() == [0, 3, 3] and np.isnan(fit.centres[0, 0])
        assert fit.predict([99]).tolist() == [2]


@pytest.mark.r
def test_rows_in_one_place_have_no_spread():
    check = pk.crosscheck(pk.kmeans, np.full((70, 2), 0.1), 1)
    assert check.ok and check.results["native"].totss == 0


def best_single_move(X, weights, fit):
    """The most that moving one row to another cluster would save."""
    squares = ((X[:, None] - fit.centres) ** 2).sum(axis=2)
    totals, rows = fit.weighted_sizes, np.arange(len(X))
    costs = squares * totals / (totals + weights[:, None])
    costs[rows, fit.labels] = np.inf
    own = totals[fit.labels]
    free = fit.sizes[fit.labels] > 1
    savings = squares[rows, fit.labels][free] * own[free] / (own - weights)[free]
    return (savings - costs.min(axis=1)[free]).max(initial=0)


@given(
    arrays(np.int64, (30, 2), elements=st.integers(0, 6), fill=st.nothing()),
    arrays(np.int64, 30, elements=st.integers(1, 40), fill=st.nothing()),
    st.integers(2, 5),
)
def test_weighted_hartigan_wong_ends_where_no_move_helps(X, tenths, k):
    assume(len(np.unique(X, axis=0)) >= k)
    fit = pk.kmeans(X, k, weights=tenths / 10, seed=1)
    assert fit.converged and best_single_move(X, tenths / 10, fit) < 1e-9


def test_bounds_skip_no_weighted_move_on_many_rows():
    generator = np.random.default_rng(2)
    X, weights = generator.normal(size=(5000, 3)), generator.lognormal(size=5000)
    for k in (2, 9):
        assert best_single_move(X, weights, pk.kmeans(X, k, weights=weights, seed=k)) < 1e-9


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_whole_weight_counts_as_repeated_rows(algorithm):
    X = synthetic("continuous", 3)
    weights = np.random.default_rng(0).integers(0, 4, len(X))
    fit = pk.kmeans(X, X[:4], weights=weights, algorithm=algorithm)
    repeated, labels = X.repeat(weights, axis=0), fit.labels.repeat(weights)
    means = np.array([repeated[labels == cluster].mean(axis=0) for cluster in range(4)])
    assert fit.centres == pytest.approx(means)
    assert fit.tot_withinss == pytest.approx(((repeated - means[labels]) ** 2).sum())
    assert fit.totss == pytest.approx(repeated.var(axis=0).sum() * len(repeated))
    assert np.array_equal(fit.labels, fit.predict(X))
    if algorithm == "Lloyd":
        assert np.array_equal(labels, pk.kmeans(repeated, X[:4], algorithm=algorithm).labels)


def test_lloyd_survives_weights_of_every_size():
    for seed in range(30):
        X = synthetic("continuous", seed)
        weights = 10.0 ** np.random.default_rng(seed).integers(-25, 25, len(X))
        fit = pk.kmeans(X, 5, weights=weights, algorithm="Lloyd", seed=seed)
        assert fit.converged and np.array_equal(fit.labels, fit.predict(X))


@pytest.mark.r
@pytest.mark.parametrize("kind", ["continuous", "likert", "scaled"])
def test_r_checks_whole_weights_for_lloyd_only(kind):
    for seed in range(25):
        X = synthetic(kind, seed)
        weights = np.random.default_rng(seed).integers(1, 5, len(X))
        start = np.unique(X, axis=0)[::5][:4]
        pk.crosscheck(pk.kmeans, X, start, weights=weights, algorithm="Lloyd").assert_agrees()
    with pytest.raises(EngineUnsupported, match="repeated rows"):
        pk.kmeans(X, 3, weights=weights, engine="r")


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_threads_change_nothing(algorithm, monkeypatch):
    X, fits = np.random.default_rng(0).integers(1, 4, (6000, 4)) / 3, []
    for threads in ("1", "5"):
        monkeypatch.setenv("PYKIT_THREADS", threads)
        fits.append(pk.kmeans(X, 3, nstart=20, algorithm=algorithm, seed=1).labels)
    assert np.array_equal(*fits)


def test_an_unseeded_call_can_be_repeated_from_its_settings():
    X = synthetic("continuous", 0)
    fit = pk.kmeans(X, 7)
    assert np.array_equal(fit.labels, pk.kmeans(X, 7, seed=fit.settings["seed"]).labels)


def test_columns_are_matched_by_name_and_shown_as_text():
    frame = pd.DataFrame({"$x$ <b>": LINE, "size": LINE[::-1], "constant": 1})
    fit = pk.kmeans(frame, 2, seed=1)
    assert np.array_equal(fit.predict(frame.iloc[:, ::-1].assign(name="a")), fit.labels)
    with pytest.raises(pk.InputError, match="lacks the column 'size'"):
        fit.predict(frame.drop(columns="size"))
    assert "$x$ <b>" in repr(fit) and "<b>" not in fit._repr_html_()
    assert to_png(fit.plot().figure) != to_png(fit.plot(frame).figure)


@pytest.mark.parametrize("engine", ["native", "r"])
@pytest.mark.parametrize(
    ("X", "k", "options", "named"),
    [
        ([], 1, {}, "X must have rows"),
        ([1, np.nan, 3], 2, {}, "X has 1 missing"),
        ([1, np.inf, 3], 2, {}, "X has 1 missing or infinite"),
        ([1, 1e200, 3], 2, {}, "X must lie within"),
        (pd.DataFrame({"car": ["van", "bus"]}), 1, {}, "column 'car'"),
        ([1, 1, 2, 2], 3, {}, "k must be at most the 2 distinct"),
        (LINE, 0, {}, "k must be"),
        (LINE, 2.5, {}, "k must be"),
        (LINE, [1, 1], {}, "distinct"),
        (LINE, [[1, 2], [3, 4]], {}, "1 column"),
        (LINE, [1, 2], {"nstart": 3}, "nstart"),
        (LINE, 2, {"weights": -LINE}, "weights must not be negative"),
        (LINE, 2, {"weights": 0 * LINE}, "weights"),
        (LINE, 2, {"algorithm": "Elkan"}, "algorithm"),
        (LINE, 2, {"max_iter": 0}, "max_iter"),
    ],
)
def test_bad_input_is_named_before_any_engine_runs(X, k, options, named, engine):
    with pytest.raises(pk.InputError, match=named):
        pk.kmeans(X, k, engine=engine, **options)
