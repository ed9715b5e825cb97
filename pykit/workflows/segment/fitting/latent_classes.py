"""Latent classes of categorical answers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from pykit.core.method import Method, native_engine
from pykit.core.threads import run_each
from pykit.survey.raking.rake import effective_size
from pykit.workflows.segment.codebook.coding import Coded, Coding
from pykit.workflows.segment.codebook.spec import Variable
from pykit.workflows.segment.fitting.latent_kernels import climb
from pykit.workflows.segment.model import Rule, chunks

# A number with more values than a rating has is cut into bands of equal weight.
LONGEST_SCALE, BANDS = 11, 5
# Every start runs until the mean log-likelihood gains less than the first; the best, the second.
_ROUGH, _EXACT, _MOST_STEPS = 1e-5, 1e-10, 3_000


def without_restatements(variables: list[Variable]) -> list[Variable]:
    """One variable of each family: a class of their own would form around any that repeat."""
    kept: dict[str, Variable] = {}
    for variable in sorted(variables, key=lambda variable: bool(variable.source)):
        kept.setdefault(variable.name if variable.option else variable.family, variable)
    return [variable for variable in variables if variable in kept.values()]


def fit_classes(
    coding: Coding,
    answers: np.ndarray,
    weights: np.ndarray,
    ks: Iterable[int],
    starts: int,
    seed: int,
    *,
    exact: bool = True,
) -> dict[int, Rule]:
    """The likeliest model that `starts` random starts reach, for each k."""
    columns = zip(coding.parts, answers.T, strict=True)
    cuts = tuple(_cuts(part, column, weights) for part, column in columns)
    codes, counts, edges = _patterns(answers, weights, cuts)
    seeds = np.random.default_rng([abs(seed), 3]).integers(2**31, size=starts).tolist()

    def fit(k: int, start: int, tolerance: float) -> tuple[float, np.ndarray, np.ndarray]:
        members = np.random.RandomState(start).uniform(size=(len(codes), k))
        members /= members.sum(axis=1, keepdims=True)
        return climb(codes, counts, edges, members, tolerance, _MOST_STEPS)

    def likeliest(k: int) -> np.ndarray:
        fits = run_each(lambda start: fit(k, start, _ROUGH), seeds)
        best = int(np.argmax(np.nan_to_num([mean for mean, *_ in fits], nan=-np.inf)))
        _, chances, shares = fit(k, seeds[best], _EXACT) if exact else fits[best]
        largest_first = np.argsort(-shares, kind="stable")
        return np.log(np.column_stack([chances[:, :-1], shares]))[largest_first]

    slowest_first = sorted(ks, reverse=True)
    found = zip(slowest_first, run_each(likeliest, slowest_first), strict=True)
    return {
        k: Rule(coding, "classes", logs, tuple(range(k)), cuts)
        for k, logs in reversed(list(found))
        if np.isfinite(logs).all()
    }


LCA = Method("lca", native_engine(fit_classes))


def likelihoods(
    rules: Mapping[int, Rule], answers: np.ndarray, weights: np.ndarray
) -> pd.DataFrame:
    """By k: the log-likelihood with weights whose mean is 1, and BIC on the effective size.

    One class is the model of shuffled answers, so it is the one to beat.
    """
    size, rows = effective_size(weights), {}
    for k, rule in rules.items():
        parts = (rule.scores(answers[chunk]) for chunk in chunks(len(answers), rule.coding))
        each = np.concatenate([np.logaddexp.reduce(part, axis=1) for part in parts])
        mean = np.average(each, weights=weights)
        free = k * sum(map(len, rule.cuts)) + k - 1
        rows[k] = mean * np.count_nonzero(weights), -2 * mean * size + free * np.log(size)
    table = pd.DataFrame.from_dict(rows, "index", columns=["log_likelihood", "bic"])
    return table.assign(chance_bic=table["bic"][1], beats_chance=table["bic"] < table["bic"][1])


def _cuts(part: Coded, column: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The points between one category and the next."""
    given = ~np.isnan(column)
    values = np.unique(column[given])
    cuts = (values[1:] + values[:-1]) / 2
    if part.variable.role != "numeric" or len(values) <= LONGEST_SCALE:
        return cuts
    below = np.cumsum(np.bincount(np.searchsorted(values, column[given]), weights[given]))
    ends = np.searchsorted(below, below[-1] * np.arange(1, BANDS) / BANDS)
    return np.unique(cuts[ends.clip(max=len(cuts) - 1)])


def _patterns(
    answers: np.ndarray, weights: np.ndarray, cuts: tuple[np.ndarray, ...]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct rows of categories, their weights, and the `edges` that `climb` takes."""
    edges = np.cumsum([0, *(len(own) + 1 for own in cuts)])
    codes = np.column_stack(list(map(np.searchsorted, cuts, answers.T))) + edges[:-1]
    codes[np.isnan(answers)] = edges[-1]
    # Sorted, so that the random starts do not depend on the order of the rows.
    patterns, inverse = np.unique(-codes, axis=0, return_inverse=True)
    return (-patterns).astype(np.uint32, order="C"), np.bincount(inverse.ravel(), weights), edges
