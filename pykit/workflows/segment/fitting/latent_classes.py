"""Latent classes of categorical answers, fitted by StepMix."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from pykit.core.method import Method, library_engine
from pykit.survey.raking.rake import effective_size
from pykit.workflows.segment.codebook.coding import Coded, Coding
from pykit.workflows.segment.codebook.spec import Variable
from pykit.workflows.segment.model import Rule, categories, chunks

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
    ones = categories(answers, cuts)
    patterns, inverse = np.unique(np.nan_to_num(ones, nan=-1), axis=0, return_inverse=True)
    patterns[patterns < 0] = np.nan
    counts = np.bincount(inverse.ravel(), weights)
    seeds = np.random.default_rng([abs(seed), 3]).integers(2**31, size=starts).tolist()
    rules = {}
    for k in ks:
        fits = [_fitted(patterns, counts, k, start, _ROUGH) for start in seeds]
        best = int(np.argmax(np.nan_to_num([fit.lower_bound_ for fit in fits], nan=-np.inf)))
        fit = _fitted(patterns, counts, k, seeds[best], _EXACT) if exact else fits[best]
        found = fit.get_parameters()
        chances = np.column_stack([found["measurement"]["pis"], found["weights"]])
        if np.isfinite(chances).all():
            logs = np.log(chances.clip(1e-15))[np.argsort(-found["weights"], kind="stable")]
            rules[k] = Rule(coding, "classes", logs, tuple(range(k)), cuts)
    return rules


LCA = Method("lca", library_engine("native", fit_classes, "stepmix"))


def likelihoods(
    rules: Mapping[int, Rule], answers: np.ndarray, weights: np.ndarray
) -> pd.DataFrame:
    """By k: the log-likelihood with weights whose mean is 1, and BIC on the effective size.

    One class is the model of shuffled answers, so it is the one to beat.
    """
    size, rows = effective_size(weights), {}
    for k, rule in rules.items():
        parts = (rule.scores(answers[chunk]) for chunk in chunks(len(answers), rule.coding))
        each = np.concatenate([special.logsumexp(part, axis=1) for part in parts])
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


def _fitted(ones: np.ndarray, counts: np.ndarray, k: int, seed: int, tolerance: float) -> Any:
    from stepmix.stepmix import StepMix

    # The categories are given as columns already, so that a long list pads no other question.
    coded = {"integer_codes": False, "max_n_outcomes": 1, "total_outcomes": ones.shape[1]}
    model = StepMix(
        k,
        measurement="categorical_nan" if np.isnan(ones).any() else "categorical",
        measurement_params=coded,
        abs_tol=tolerance,
        max_iter=_MOST_STEPS,
        random_state=seed,
        progress_bar=0,
    )
    # Too many classes leave a flat likelihood, along which the steps need not settle.
    with warnings.catch_warnings(action="ignore"):
        return model.fit(ones, sample_weight=counts)
