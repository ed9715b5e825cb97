"""What each segment is like, and what sets it apart, from the answers that were given."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from pykit.survey.raking.rake import effective_size
from pykit.workflows.segment.codebook.spec import Spec, Variable

# Cohen's "small" effect. Below it, a difference does not describe a segment.
LEAST_EFFECT = 0.2
_TRAITS = 3
_PORTRAIT = ["segment", "variable", "role", "answer", "share", "mean", "sd", "answered"]
_CONTRAST = ["segment", "variable", "answer", "measure", "value", "overall", "effect"]


class Profile:
    """Three tables for one labelling, each made when it is first asked for.

    `portraits` has each segment's typical answer to each variable. `contrasts` has each share
    or mean against the whole sample's. `associations` has each variable's strength of link, and
    a p-value that holds for a simple random sample.
    """

    def __init__(
        self, spec: Spec, answers: pd.DataFrame, weights: np.ndarray, labels: np.ndarray
    ) -> None:
        segments, positions = np.unique(labels, return_inverse=True)
        self._made_them = {variable.family for variable in spec.clustering}
        self._summaries: list[tuple[Variable, _Numbers | _Levels]] = []
        self._cells = []
        for variable in spec.measured:
            values = answers[variable.name].to_numpy()
            given = ~np.isnan(values) & (weights > 0)
            if not given.any():
                continue
            rows = slice(None) if given.all() else given
            kind = _Numbers if variable.role == "numeric" else _Levels
            summary = kind(variable, values[rows], weights[rows], positions[rows])
            self._summaries.append((variable, summary))
            for at, answered in enumerate(np.bincount(positions[rows])):
                if answered:
                    self._cells.append((segments[at], variable, summary, at, answered))

    @cached_property
    def portraits(self) -> pd.DataFrame:
        rows = [
            (segment, variable.name, variable.role, *summary.typical(at), answered)
            for segment, variable, summary, at, answered in self._cells
        ]
        return _by_segment(rows, _PORTRAIT)

    @cached_property
    def contrasts(self) -> pd.DataFrame:
        rows = [
            (segment, variable.name, *contrast)
            for segment, variable, summary, at, _ in self._cells
            for contrast in summary.contrasts(at)
        ]
        return _by_segment(rows, _CONTRAST)

    @cached_property
    def associations(self) -> pd.DataFrame:
        # Segments differ by construction on what made them, so a test there would mislead.
        rows = [
            (v.name, one.association(), np.nan if v.family in self._made_them else one.p_value())
            for v, one in self._summaries
        ]
        return pd.DataFrame(rows, columns=["variable", "association", "p_value"])


def portrait_table(portraits: pd.DataFrame, names: Mapping[int, str]) -> pd.DataFrame:
    """A variable a row and a segment a column, like the paper's Tables 4 to 6."""
    rows = zip(*(portraits[name].tolist() for name in _PORTRAIT[:5]), strict=True)
    cells = {
        (variable, segment): answer if np.isnan(share) else f"{answer} ({share:.0%})"
        for segment, variable, _, answer, share in rows
    }
    variables = list(dict.fromkeys(variable for variable, _ in cells))
    columns = {
        heading(segment, names): [cells.get((name, segment), "no answers") for name in variables]
        for segment in sorted({segment for _, segment in cells})
    }
    return pd.DataFrame({"variable": variables, **columns})


def heading(segment: int, names: Mapping[int, str]) -> str:
    """A segment's number, with its name if it has one."""
    plain = "Noise" if segment < 0 else f"Segment {segment}"
    return plain if names.get(segment, plain) == plain else f"{segment}: {names[segment]}"


def traits(spec: Spec, contrasts: pd.DataFrame, most: int) -> pd.DataFrame:
    """Each segment's strongest contrasts, one for each family of variables, strongest first."""
    notable = contrasts[
        np.where(contrasts["measure"] == "mean", contrasts["effect"].abs(), contrasts["effect"])
        >= LEAST_EFFECT
    ]
    ranked = notable.assign(
        family=[spec.variables[name].family for name in notable["variable"]],
        strength=notable["effect"].abs(),
    )
    # A source speaks for its derivatives.
    ranked = ranked.assign(is_source=ranked["variable"] == ranked["family"])
    has_source = ranked.groupby(["segment", "family"])["is_source"].transform("any")
    ranked = ranked[ranked["is_source"] | ~has_source]
    ranked = ranked.sort_values(["segment", "strength"], ascending=[True, False], kind="stable")
    return ranked.drop_duplicates(["segment", "family"]).groupby("segment").head(most)


def descriptions(spec: Spec, contrasts: pd.DataFrame) -> dict[int, str]:
    """A few words for each segment that has traits, from the variables that made it."""
    own = contrasts[contrasts["variable"].isin([variable.name for variable in spec.clustering])]
    found: dict[int, list[str]] = {}
    for trait in traits(spec, own, _TRAITS).to_dict("records"):
        if trait["measure"] == "mean":
            words = f"{'higher' if trait['effect'] > 0 else 'lower'} {trait['variable']}"
        else:
            words = f"{trait['variable']}: {trait['answer']}"
        found.setdefault(trait["segment"], []).append(words)
    return {segment: "; ".join(words) for segment, words in found.items()}


def format_mean(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.{4 if abs(value) >= 100 else 3}g}"


def _by_segment(rows: list[tuple[Any, ...]], columns: list[str]) -> pd.DataFrame:
    return pd.DataFrame(sorted(rows, key=lambda row: row[0]), columns=columns)


# The tests are written out, since importing statsmodels takes longer than a whole small run.
class _Moments:
    def __init__(self, values: np.ndarray, weights: np.ndarray) -> None:
        self.total, self.size = weights.sum(), effective_size(weights)
        self.varies = values.min() < values.max()
        self.mean = values @ weights / self.total
        self.squares = (values - self.mean) ** 2 @ weights
        self.var = self.squares / self.total
        self.std = np.sqrt(self.var)


class _Numbers:
    def __init__(
        self, variable: Variable, values: np.ndarray, weights: np.ndarray, positions: np.ndarray
    ) -> None:
        self.whole = _Moments(values, weights)
        self.parts = {}
        for at in np.flatnonzero(np.bincount(positions)).tolist():
            members = positions == at
            self.parts[at] = _Moments(values[members], weights[members])

    def typical(self, at: int) -> tuple[str, float, float, float]:
        part = self.parts[at]
        return format_mean(part.mean), np.nan, part.mean, part.std

    def contrasts(self, at: int) -> Iterator[tuple[str, str, float, float, float]]:
        mean, whole = self.parts[at].mean, self.whole
        yield "", "mean", mean, whole.mean, (mean - whole.mean) / whole.std if whole.std else 0.0

    def association(self) -> float:
        """Eta: the root of the share of the variance that lies between segments."""
        between = sum(p.total * (p.mean - self.whole.mean) ** 2 for p in self.parts.values())
        return float(np.sqrt(between / self.whole.squares)) if self.whole.squares else 0.0

    def p_value(self) -> float:
        """Welch's test, on each segment's effective size."""
        parts = [part for part in self.parts.values() if part.varies]
        if len(parts) < max(2, len(self.parts)):
            return np.nan
        sizes = np.array([part.size for part in parts])
        variances = np.array([part.var for part in parts]) * sizes / (sizes - 1)
        means, precisions, k = np.array([p.mean for p in parts]), sizes / variances, len(parts)
        shares = precisions / precisions.sum()
        doubt = ((1 - shares) ** 2 / (sizes - 1)).sum() / (k**2 - 1)
        f = precisions @ (means - shares @ means) ** 2 / (k - 1) / (1 + 2 * (k - 2) * doubt)
        return float(special.fdtrc(k - 1, 1 / (3 * doubt), f))


class _Levels:
    def __init__(
        self, variable: Variable, values: np.ndarray, weights: np.ndarray, positions: np.ndarray
    ) -> None:
        self.variable, self.effective = variable, effective_size(weights)
        shape = positions.max() + 1, len(variable.levels)
        cells = positions * shape[1] + values.astype(np.int64)
        self.totals = np.bincount(cells, weights, shape[0] * shape[1]).reshape(shape)
        self.overall = self.totals.sum(axis=0) / self.totals.sum(axis=0).sum()

    def typical(self, at: int) -> tuple[str, float, float, float]:
        """The commonest level or, where they have an order, the median one."""
        shares = self.totals[at] / self.totals[at].sum()
        if self.variable.role == "nominal":
            return self.variable.levels[shares.argmax()], shares.max(), np.nan, np.nan
        ranks = np.arange(len(shares))
        median, mean = int(np.argmax(np.cumsum(shares) >= 0.5)), shares @ ranks
        spread = np.sqrt(shares @ (ranks - mean) ** 2)
        return self.variable.levels[median], shares[median], mean, spread

    def contrasts(self, at: int) -> Iterator[tuple[str, str, float, float, float]]:
        shares = self.totals[at] / self.totals[at].sum()
        effects = 2 * (np.arcsin(np.sqrt(shares)) - np.arcsin(np.sqrt(self.overall)))  # Cohen's h
        for place, level in enumerate(self.variable.levels):
            yield level, "share", shares[place], self.overall[place], effects[place]

    def association(self) -> float:
        """Cramér's V."""
        statistic, steps = self._chi_squared()
        return float(np.sqrt(statistic / self.effective / min(steps))) if all(steps) else 0.0

    def p_value(self) -> float:
        """Pearson's test, on the effective size."""
        statistic, steps = self._chi_squared()
        return float(special.chdtrc(steps.prod(), statistic)) if all(steps) else np.nan

    def _chi_squared(self) -> tuple[float, np.ndarray]:
        """The statistic, and the numbers of rows and of columns, each less one."""
        table = self.totals[self.totals.any(axis=1)][:, self.overall > 0]
        counts = table * self.effective / table.sum()
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / self.effective
        return ((counts - expected) ** 2 / expected).sum(), np.array(table.shape) - 1
