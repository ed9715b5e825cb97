"""The numbers behind the pictures, which the report and `plot()` both draw."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from pykit.cluster.distance.metrics import prepare
from pykit.cluster.scatter import flatten
from pykit.core.quantiles import weighted_quantile
from pykit.workflows.segment.codebook.spec import Variable
from pykit.workflows.segment.fitting.clustering import subsample
from pykit.workflows.segment.fitting.solution import Solution
from pykit.workflows.segment.outputs.tables import Tables

SHOWN_ROWS = 2_000
_OUTLINE_STEPS = 60
_JITTER = 0.35


@dataclass(frozen=True, eq=False)
class Scatter:
    """Two coordinates for some rows. An axis of categories has their names as its `levels`."""

    points: np.ndarray
    labels: np.ndarray
    names: Mapping[int, str]
    titles: tuple[str, ...]
    levels: tuple[tuple[str, ...], ...] = ((), ())


def reduced_scatter(result: Tables) -> Scatter:
    rows, first = _shown(result), result._first
    matrix = first.clusterer.coding.matrix(first.sample.answers[rows])
    points, titles = flatten(prepare(matrix), result.labels[rows])
    return Scatter(points, result.labels[rows], result.names, titles)


def raw_scatter(result: Tables) -> Scatter:
    """The two variables most tied to the segments, of different families if there are two."""
    ranked = result.variables[result.variables["use"] == "cluster"]
    ranked = ranked.assign(family=ranked["source"].fillna(ranked["variable"]))
    strength = ranked.groupby("family")["association"].transform("max")
    ranked = ranked.assign(strength=strength, derived=ranked["source"].notna())
    ranked = ranked.sort_values(["strength", "derived"], ascending=[False, True])
    names = ranked.drop_duplicates("family")["variable"].tolist()
    pair = [result.spec.variables[name] for name in (names * 2)[:2]]
    rows, random = _shown(result), np.random.default_rng(0)
    answers = result._cleaned.answers.iloc[rows]
    points = np.column_stack([_jittered(v, answers[v.name].to_numpy(), random) for v in pair])
    given = ~np.isnan(points).any(axis=1)
    titles, levels = tuple(v.name for v in pair), tuple(v.levels for v in pair)
    return Scatter(points[given], result.labels[rows][given], result.names, titles, levels)


def silhouette_outlines(layer: Solution, k: int) -> dict[int, tuple[np.ndarray, np.ndarray]]:
    """Each segment's sorted widths against the cumulative share of the sample."""
    labels, weights = layer.labellings[k][layer.measured], layer.measured_weights
    outlines, start, steps = {}, 0.0, np.linspace(0, 1, _OUTLINE_STEPS)
    for segment in range(k):
        members = (labels == segment) & (weights > 0)
        if share := weights[members].sum() / weights.sum():
            widths = weighted_quantile(layer.widths[k][members], 1 - steps, weights[members])
            outlines[segment] = widths, start + share * steps
            start += share + 0.01
    return outlines


def _shown(result: Tables) -> np.ndarray:
    return subsample(np.flatnonzero(result.weights), SHOWN_ROWS, 0)


def _jittered(variable: Variable, values: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Whole-number answers are spread out, or they would hide each other."""
    if variable.cap:
        values = np.clip(values, *variable.cap)
    whole = not np.nansum(values % 1)
    return values + whole * random.uniform(-_JITTER, _JITTER, len(values))
