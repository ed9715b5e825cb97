import numpy as np
import pytest

import pykit as pk
from pykit.cluster.validation.gap import RULES, peak_by_rule
from tests.cluster.medoids_support import KINDS, synthetic


@pytest.mark.r
@pytest.mark.parametrize("kind", KINDS)
def test_the_table_and_the_stream_are_those_of_a_plain_call_in_r(kind):
    for seed in range(6):
        X, nstart, rng = synthetic(kind, seed)[0], 1 + seed % 3, pk.RandomStream(seed)
        found = pk.gap_statistic(X, 6, references=8, nstart=nstart, max_iter=10, seed=rng)
        table, following = pk.r.run(
            "set.seed(seed); gap <- cluster::clusGap(X, kmeans, 6, 8, nstart = nstart)\n"
            "list(unname(gap$Tab), runif(1))",
            X=X,
            seed=seed,
            nstart=nstart,
        )
        ours = np.column_stack([found.log_w, found.expected_log_w, found.gap, found.se])
        assert ours == pytest.approx(table, rel=1e-9)
        assert rng.runif() == following


@pytest.mark.r
@pytest.mark.parametrize(
    "options",
    [
        {"power": 2, "nstart": 4},
        {"power": 3, "method": "ward.D2"},
        {"method": "pam", "space": "original"},
        {"method": "clara"},
        {"algorithm": "Lloyd", "max_iter": 3},
    ],
)
def test_the_engines_agree(options):
    X = synthetic("continuous", 1)[0]
    pk.crosscheck(pk.gap_statistic, X, 5, references=4, seed=1, **options).assert_agrees()


@pytest.mark.r
@pytest.mark.parametrize("space", ["pca", "original"])
def test_the_engines_agree_on_many_rows_many_columns_and_a_constant_one(space):
    many, wide = synthetic("continuous", 2, rows=1100)[0], np.random.default_rng(1).random((9, 14))
    for X in (many, wide, np.column_stack([many[:50], np.full(50, 2.0)])):
        pk.crosscheck(pk.gap_statistic, X, 4, references=3, space=space, seed=1).assert_agrees()


@pytest.mark.r
def test_each_rule_picks_rs_k():
    rng = np.random.default_rng(1)
    gaps, errors = (
        rng.integers(0, 5, (200, 6)).cumsum(axis=1) % 9 / 8,
        rng.integers(0, 4, (200, 6)) / 8,
    )
    for rule in RULES:
        code = "sapply(1:200, function(i) cluster::maxSE(gaps[i, ], errors[i, ], rule, 2))"
        theirs = pk.r.run(code, gaps=gaps, errors=errors, rule=rule)
        assert [
            peak_by_rule(*pair, rule, errors=2) for pair in zip(gaps, errors, strict=True)
        ] == list(theirs)


def test_threads_batches_and_a_function_change_nothing(monkeypatch):
    X = synthetic("continuous", 3)[0]
    usual = pk.gap_statistic(X, 4, references=7, nstart=3, seed=5)
    monkeypatch.setenv("PYKIT_THREADS", "1")
    monkeypatch.setattr("pykit.cluster.validation.gap_native._VALUES_AT_ONCE", 1)
    assert (pk.gap_statistic(X, 4, references=7, nstart=3, seed=5).gap == usual.gap).all()

    rng = pk.RandomStream(5)
    own = pk.gap_statistic(
        X, 4, references=7, method=lambda rows, k: pk.kmeans(rows, k, nstart=3, seed=rng), seed=rng
    )
    assert own.gap == pytest.approx(usual.gap)


def test_it_finds_clusters_only_where_there_are_some():
    even = np.random.default_rng(1).random((150, 2))
    assert pk.gap_statistic(even, 5, nstart=5, references=30, seed=1).best_k() == 1
    found = pk.gap_statistic(
        even + [[0, 0], [4, 0], [0, 4]] * 50, 5, nstart=5, references=30, seed=1
    )
    assert "k = 3 is the least" in repr(found)
    assert (found.plot().lines[0].get_ydata() == found.gap).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k_max": 6}, "below the 6 distinct"),
        ({"references": 1}, "references must be"),
        ({"method": "pam", "nstart": 3}, 'need method "kmeans"'),
        ({"method": lambda rows, k: [0, 1]}, "a label for each of 12 rows"),
        ({"method": lambda rows, k: np.arange(12)}, "asked for 2 clusters"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(pk.InputError, match=message):
        pk.gap_statistic(np.arange(24.0).reshape(12, 2) % 12, **{"k_max": 3} | options)


@pytest.mark.parametrize("kind", ["Rejection", "Rounding"])
def test_samples_drawn_together_are_those_drawn_in_turn(kind):
    together, in_turn = (pk.RandomStream(1, sample_kind=kind) for _ in range(2))
    sizes = [2, 7, 1, 5, 7, 3] * 20
    assert (together.samples(7, sizes) == np.hstack([in_turn.sample(7, n) for n in sizes])).all()
