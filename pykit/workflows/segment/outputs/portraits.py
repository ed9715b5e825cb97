"""What each segment is like, and what sets it apart, from the answers that were given."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pykit.survey.raking.rake import effective_size
from pykit.workflows.segment.codebook.spec import Spec, Variable

# Cohen's "small" effect. Below it, a difference does not describe a segment.
LEAST_EFFECT = 0.2
_TRAITS = 3
_LONGEST_LABEL = 32
_PORTRAIT = ["segment", "variable", "role", "answer", "share", "mean", "sd", "answered"]
_CONTRAST = ["segment", "variable", "answer", "measure", "value", "overall", "effect"]


@dataclass(frozen=True, eq=False)
class Profile:
    """Three tables for one labelling.

    `portraits` has each segment's typical answer to each variable. `contrasts` has each share
    or mean against the whole sample's. `associations` has each variable's strength of link, and
    a p-value that holds for a simple random sample.
    """

    portraits: pd.DataFrame
    contrasts: pd.DataFrame
    associations: pd.DataFrame


def profile(spec: Spec, answers: pd.DataFrame, weights: np.ndarray, labels: np.ndarray) -> Profile:
    segments, positions = np.unique(labels, return_inverse=True)
    made_them = {variable.family for variable in spec.clustering}
    portraits, contrasts, associations = [], [], []
    for variable in spec.measured:
        values = answers[variable.name].to_numpy()
        given = ~np.isnan(values) & (weights > 0)
        if not given.any():
            continue
        kind = _Numbers if variable.role == "numeric" else _Levels
        summary = kind(variable, values[given], weights[given], positions[given])
        answered = np.bincount(positions[given])
        for at in np.flatnonzero(answered).tolist():
            head = (segments[at], variable.name)
            portraits.append((*head, variable.role, *summary.typical(at), answered[at]))
            contrasts += [(*head, *contrast) for contrast in summary.contrasts(at)]
        # Segments differ by construction on what made them, so a test there would mislead.
        p_value = np.nan if variable.family in made_them else summary.p_value()
        associations.append((variable.name, summary.association(), p_value))
    return Profile(
        _by_segment(portraits, _PORTRAIT),
        _by_segment(contrasts, _CONTRAST),
        pd.DataFrame(associations, columns=["variable", "association", "p_value"]),
    )


def portrait_table(portraits: pd.DataFrame, names: Mapping[int, str]) -> pd.DataFrame:
    """A variable a row and a segment a column, like the paper's Tables 4 to 6."""
    cells = [
        answer if np.isnan(share) else f"{answer} ({share:.0%})"
        for answer, share in zip(portraits["answer"], portraits["share"], strict=True)
    ]
    wide = portraits.assign(cell=cells).pivot(index="variable", columns="segment", values="cell")
    wide = wide.reindex(portraits["variable"].unique()).fillna("no answers")
    wide = wide.rename(columns=lambda segment: heading(segment, names))
    return wide.rename_axis(columns=None).reset_index()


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


def shortened(label: str) -> str:
    """A label that fits beside an axis."""
    return label if len(label) <= _LONGEST_LABEL else f"{label[: _LONGEST_LABEL - 1]}…"


def format_mean(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.{4 if abs(value) >= 100 else 3}g}"


def _by_segment(rows: list[tuple[Any, ...]], columns: list[str]) -> pd.DataFrame:
    frame = pd.DataFrame(rows, columns=columns)
    return frame.sort_values("segment", kind="stable", ignore_index=True)


class _Numbers:
    def __init__(
        self, variable: Variable, values: np.ndarray, weights: np.ndarray, positions: np.ndarray
    ) -> None:
        from statsmodels.stats.weightstats import DescrStatsW

        self.whole = DescrStatsW(values, weights)
        self.parts = {}
        for at in np.flatnonzero(np.bincount(positions)).tolist():
            members = positions == at
            self.parts[at] = DescrStatsW(values[members], weights[members])

    def typical(self, at: int) -> tuple[str, float, float, float]:
        part = self.parts[at]
        return format_mean(part.mean), np.nan, part.mean, part.std

    def contrasts(self, at: int) -> Iterator[tuple[str, str, float, float, float]]:
        mean, whole = self.parts[at].mean, self.whole
        yield "", "mean", mean, whole.mean, (mean - whole.mean) / whole.std if whole.std else 0.0

    def association(self) -> float:
        """Eta: the root of the share of the variance that lies between segments."""
        between = sum(p.sum_weights * (p.mean - self.whole.mean) ** 2 for p in self.parts.values())
        return float(np.sqrt(between / self.whole.sumsquares)) if self.whole.sumsquares else 0.0

    def p_value(self) -> float:
        """Welch's test, on each segment's effective size."""
        from statsmodels.stats.oneway import anova_generic

        parts = [part for part in self.parts.values() if np.ptp(part.data) > 0]
        if len(parts) < max(2, len(self.parts)):
            return np.nan
        sizes = np.array([effective_size(part.weights) for part in parts])
        variances = np.array([part.var for part in parts]) * sizes / (sizes - 1)
        return float(anova_generic(np.array([p.mean for p in parts]), variances, sizes).pvalue)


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
        from statsmodels.stats.proportion import proportion_effectsize

        shares = self.totals[at] / self.totals[at].sum()
        effects = proportion_effectsize(shares, self.overall)  # Cohen's h
        for place, level in enumerate(self.variable.levels):
            yield level, "share", shares[place], self.overall[place], effects[place]

    def association(self) -> float:
        """Cramér's V."""
        test, smaller = self._test()
        return float(np.sqrt(test.statistic / self.effective / (smaller - 1))) if test else 0.0

    def p_value(self) -> float:
        """Pearson's test, on the effective size."""
        test, _ = self._test()
        return float(test.pvalue) if test else np.nan

    def _test(self) -> tuple[Any, int]:
        from statsmodels.stats.contingency_tables import Table

        table = self.totals[self.totals.any(axis=1)][:, self.overall > 0]
        if min(table.shape) < 2:
            return None, 1
        counts = table * self.effective / table.sum()
        return Table(counts, shift_zeros=False).test_nominal_association(), min(table.shape)
