"""Answers as numbers between which distances can be taken."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pykit.workflows.segment.codebook.spec import Spec, Variable

CODINGS = ("balanced", "paper")
MAX_CODED_COLUMNS = 5_000
MAX_CODED_CELLS = 100_000_000
# Rounding at this step makes the matrix the same to the bit on any machine and in R. The last
# bit would otherwise settle the many exact ties among categorical answers.
_STEP = 2.0**-32


@dataclass(frozen=True, eq=False)
class Coded:
    """How one variable becomes columns: one for a number or a rank, one a level if nominal.

    `means` fill in for a missing answer. `span` is the range by which Gower's distance divides.
    """

    variable: Variable
    priority: float
    means: np.ndarray
    scale: float
    span: tuple[float, float]

    def capped(self, answers: np.ndarray) -> np.ndarray:
        return np.clip(answers, *self.variable.cap) if self.variable.cap else answers

    def columns(self, answers: np.ndarray) -> np.ndarray:
        if self.variable.role == "nominal":
            columns = (answers[:, None] == np.arange(len(self.means))).astype(np.float64)
        else:
            columns = np.array(self.capped(answers))[:, None]
        columns[np.isnan(answers)] = self.means
        return columns


@dataclass(frozen=True, eq=False)
class Coding:
    """The variables that make one set of segments. Methods take (n, variables) answers."""

    kind: str
    parts: tuple[Coded, ...]

    @property
    def names(self) -> list[str]:
        return [part.variable.name for part in self.parts]

    @property
    def widths(self) -> list[int]:
        return [len(part.means) for part in self.parts]

    @property
    def priorities(self) -> list[float]:
        return [part.priority for part in self.parts]

    @property
    def ends(self) -> np.ndarray:
        """Two rows of answers: the lowest and the highest of each variable."""
        return np.array([part.span for part in self.parts]).T

    def matrix(self, answers: np.ndarray) -> np.ndarray:
        """The rows for Euclidean distance."""
        blocks = [part.columns(column) for part, column in zip(self.parts, answers.T, strict=True)]
        if self.kind == "paper":
            return np.hstack(blocks)
        scaled = [(b - part.means) * part.scale for part, b in zip(self.parts, blocks, strict=True)]
        return np.round(np.hstack(scaled) / _STEP) * _STEP

    def frame(self, answers: np.ndarray) -> pd.DataFrame:
        """The rows for Gower's distance, held within the spans, with gaps left as they are."""
        columns: dict[str, Any] = {}
        for part, column in zip(self.parts, answers.T, strict=True):
            if part.variable.role == "nominal":
                codes = np.nan_to_num(column, nan=-1).astype(np.int64)
                coded = pd.Categorical.from_codes(codes, pd.RangeIndex(len(part.means)))
                columns[part.variable.name] = coded
            else:
                columns[part.variable.name] = np.clip(column, *part.span)
        return pd.DataFrame(columns)

    def by_variable(self, per_column: np.ndarray) -> np.ndarray:
        """Sums over each variable's columns of the matrix."""
        return np.add.reduceat(per_column, np.cumsum([0, *self.widths[:-1]]))

    def distance_shares(self, answers: np.ndarray, weights: np.ndarray, metric: str) -> np.ndarray:
        """Each variable's part of the mean distance (squared, if Euclidean) between two rows."""
        if metric == "gower":
            pairs = zip(self.parts, answers.T, strict=True)
            parts = np.array([_mean_gower(part, column, weights) for part, column in pairs])
        else:
            matrix = self.matrix(answers)
            matrix -= np.average(matrix, axis=0, weights=weights)
            parts = self.by_variable(np.average(matrix**2, axis=0, weights=weights))
        return parts / parts.sum()

    def to_dict(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "variables": {
                part.variable.name: {
                    "priority": part.priority,
                    "means": part.means.tolist(),
                    "scale": part.scale,
                    "span": list(part.span),
                }
                for part in self.parts
            },
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any], spec: Spec) -> Coding:
        parts = [
            Coded(
                spec.variables[name],
                float(entry["priority"]),
                np.array(entry["means"], dtype=np.float64),
                float(entry["scale"]),
                (float(entry["span"][0]), float(entry["span"][1])),
            )
            for name, entry in data["variables"].items()
        ]
        for part in parts:
            if part.means.shape != (coded_width(part.variable),):
                raise ValueError(f"the means of {part.variable.name} do not match its levels")
        return cls(data["kind"], tuple(parts))


def coded_width(variable: Variable) -> int:
    return len(variable.levels) if variable.role == "nominal" else 1


def fit_coding(
    kind: str, spec: Spec, variables: list[Variable], answers: np.ndarray, weights: np.ndarray
) -> Coding:
    """Scale each variable so that its columns' variances add up to its priority.

    The paper's coding scales nothing and has no priorities. Every variable must vary.
    """
    priorities = [1.0] * len(variables) if kind == "paper" else spec.priorities(variables)
    parts = []
    for variable, priority, column in zip(variables, priorities, answers.T, strict=True):
        given = ~np.isnan(column)
        values, shares = column[given], weights[given] / weights[given].sum()
        if variable.cap:
            values = np.clip(values, *variable.cap)
        if variable.role == "nominal":
            means = np.bincount(values.astype(np.int64), shares, len(variable.levels))
            variance = (means * (1 - means)).sum()
        else:
            means = np.array([(values * shares).sum()])
            variance = ((values - means) ** 2 * shares).sum()
        variance *= len(values) / (len(values) - 1)
        scale = 1.0 if kind == "paper" or not variance else float(np.sqrt(priority / variance))
        span = float(values.min()), float(values.max())
        parts.append(Coded(variable, priority, means, scale, span))
    return Coding(kind, tuple(parts))


def _mean_gower(part: Coded, column: np.ndarray, weights: np.ndarray) -> float:
    given = ~np.isnan(column)
    values, positions = np.unique(np.clip(column[given], *part.span), return_inverse=True)
    shares = np.bincount(positions, weights[given]) / weights.sum()
    if part.variable.role == "nominal":
        return float(part.priority * (shares.sum() ** 2 - (shares**2).sum()))
    below = np.cumsum(shares)[:-1]
    steps = np.diff(values) / ((part.span[1] - part.span[0]) or 1.0)
    return float(part.priority * 2 * (steps * below * (shares.sum() - below)).sum())
