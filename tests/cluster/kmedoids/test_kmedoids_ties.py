from dataclasses import replace

import numpy as np
import pytest

import pykit as pk
from pykit.cluster.kmedoids.native import Search
from pykit.parity.verdicts import judge
from tests.cluster.medoids_support import JUDGE, KINDS, synthetic

pytestmark = pytest.mark.r

# scikit-learn-extra ends at 0.833 on these rows, and R at 0.75.
FORKED = np.array([[1, 3, 2, 4, 1, 4, 3, 2, 1, 4, 4, 4], [4, 4, 1, 1, 4, 5, 2, 2, 4, 3, 3, 2]]).T


@pytest.fixture(autouse=True)
def _auto_is_auto(monkeypatch):
    monkeypatch.delenv("PYKIT_ENGINE", raising=False)


def small(seed):
    """From a coarse lattice, where every step is tied, to a fine one, where few are."""
    rng = np.random.default_rng(seed)
    levels, step = (5, 9, 40)[seed % 3], (1, 0.1)[seed // 6 % 2]
    X = rng.integers(0, levels, (rng.integers(10, 30), rng.integers(2, 4))) * step
    return X, int(rng.integers(1, 5)), ("euclidean", "manhattan")[seed % 2]


def test_auto_is_rs_pam_on_400_small_tied_sets():
    engines = []
    for seed in range(400):
        X, k, metric = small(seed)
        fit, theirs = (
            pk.kmedoids(X, k, metric=metric),
            JUDGE.call("pam", x=1.0 * X, k=k, metric=metric),
        )
        assert (fit.medoids + 1 == theirs["medoids"]).all(), seed
        assert (fit.labels + 1 == theirs["labels"]).all(), seed
        np.testing.assert_allclose([fit.start_objective, fit.objective], theirs["objective"], 1e-12)
        engines.append(fit.engine)
    assert min(engines.count("native"), engines.count("sklearn-extra")) > 50


def test_auto_alternates_as_the_native_engine_does():
    engines = set()
    for seed in range(200):
        X, k, metric = small(seed)
        auto, native = (
            pk.kmedoids(X, k, metric=metric, method="alternate", engine=e)
            for e in ("auto", "native")
        )
        assert (auto.medoids == native.medoids).all() and (auto.labels == native.labels).all(), seed
        engines.add(auto.engine)
    assert engines == {"native", "sklearn-extra"}


@pytest.mark.parametrize("method", ["pam", "alternate"])
@pytest.mark.parametrize("kind", KINDS)
def test_scikit_learn_extra_differs_only_by_proven_ties(kind, method):
    verdicts = []
    for seed in range(40):
        X, k, metric = synthetic(kind, seed)
        check = pk.crosscheck(pk.kmedoids, X, k, metric=metric, method=method)
        assert check.ok, (seed, check)
        verdicts.append(check.verdict)
    assert verdicts.count("tie") < 8 if kind == "continuous" else "tie" in verdicts


def forked(engine, **options):
    return pk.kmedoids(FORKED, 3, metric="manhattan", engine=engine, **options)


def verdicts(ours, theirs):
    return {finding.verdict for finding in judge(ours, theirs.engine, theirs.quantities())}


def test_a_tied_step_can_cost_scikit_learn_extra_the_best_objective():
    assert forked("auto").objective == 0.75 < forked("sklearn-extra").objective
    for baseline in ("native", "r"):
        found = verdicts(forked(baseline), forked("sklearn-extra"))
        assert "tie" in found and "different" not in found


CORRUPTIONS = {
    "shuffled labels": lambda fit: {"labels": np.random.default_rng(0).permutation(fit.labels)},
    "one label": lambda fit: {"labels": np.append(fit.labels[:-1], (fit.labels[-1] + 1) % 3)},
    "other medoids": lambda fit: {"medoids": np.array([1, 2, 3])},
    "reordered medoids": lambda fit: {"medoids": fit.medoids[::-1]},
    "no such row": lambda fit: {"medoids": fit.medoids + 100},
    "objective": lambda fit: {"objective": fit.objective * 1.001},
    "start": lambda fit: {"start_objective": fit.start_objective * 1.001},
    "whole but poor": lambda fit: (
        vars(forked("native", medoids=[1, 2, 3], swap=False))
        | {"engine": fit.engine, "settings": fit.settings}
    ),
}


@pytest.mark.parametrize("side", ["native", "sklearn-extra"])
@pytest.mark.parametrize("corruption", CORRUPTIONS)
def test_a_tie_excuses_no_corrupted_result(corruption, side):
    fits = {engine: forked(engine) for engine in ("native", "sklearn-extra")}
    fits[side] = replace(fits[side], **CORRUPTIONS[corruption](fits[side]))
    found = verdicts(*fits.values())
    assert "different" in found and "tie" not in found


def test_a_tie_does_not_excuse_a_native_search_that_stops_early(monkeypatch):
    X = synthetic("likert", 4, rows=300)[0]
    swapped = pk.kmedoids(X, 8, engine="sklearn-extra")
    assert swapped.objective < swapped.start_objective
    monkeypatch.setattr(Search, "swap", lambda search: None)
    assert "tie" not in (found := verdicts(pk.kmedoids(X, 8, engine="native"), swapped))
    assert "different" in found
