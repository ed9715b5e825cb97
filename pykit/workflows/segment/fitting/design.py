"""How the sample was drawn, and the precision of its means and shares."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import special

from pykit.core.errors import InputError
from pykit.survey.design.design import SurveyDesign, survey_design
from pykit.workflows.segment.codebook.cleaning import Cleaned
from pykit.workflows.segment.codebook.spec import Spec, Variable, header_for, suggestion

_CELLS_AT_ONCE, _COLUMNS_AT_ONCE = 4_000_000, 120
# A share that the margins fix has no error, and JSON has no infinity.
_LARGEST_SIZE = 1e15


def with_design(spec: Spec, table: pd.DataFrame, named: Mapping[str, str | None]) -> Spec:
    """`spec` with the design's columns kept out of the answers. `named` overrides its [design]."""
    design = {**spec.design, **{part: str(name) for part, name in named.items() if name}}
    variables, headers = dict(spec.variables), dict[str, str]()
    for part, name in design.items():
        if (header := header_for(table, name)) is None:
            hint = suggestion(name, list(table.columns))
            raise InputError(f"{part} names {name!r}, which the survey lacks; {hint}")
        if header in headers and {part, headers[header]} != {"id", "psu"}:
            raise InputError(f"{headers[header]} and {part} cannot both be {header!r}")
        headers[header] = part
        listed = (n for n in [*variables, *spec.margins] if header_for(table, n) == header)
        name = next(listed, header)
        own = variables.get(name)
        if part == "weight" and named.get(part):
            variables = {
                n: Variable(n, "ignore") if v.role == "weight" else v for n, v in variables.items()
            }
        # Strata are often an answer too, such as the region.
        if part == "strata" and own and own.role in ("nominal", "ordinal"):
            continue
        if part == "strata" and name in spec.margins:
            variables[name] = replace(own or Variable(name, cluster=False), role="nominal")
        else:
            role = {"weight": "weight", "id": "identifier"}.get(part, "ignore")
            variables[name] = Variable(name, role, reason=f"the design's {part}")
    return replace(spec, variables=variables, design=design)


def drawn_as(cleaned: Cleaned, frame: pd.DataFrame, weights: np.ndarray) -> SurveyDesign:
    """The usable rows' design, before any raking."""
    strata, psu = cleaned.design.get("strata"), cleaned.design.get("psu")
    return survey_design(frame, weights=weights, strata=strata, clusters=psu, lonely="adjust")


@dataclass(frozen=True, eq=False)
class Means:
    """Means or shares: a row for each column of answers, and a column for each group.

    `covariance` is between the groups. `bases` (rows), `sizes` (Kish's effective ones) and `df`
    have a value for each group.
    """

    values: np.ndarray
    covariance: np.ndarray
    bases: np.ndarray
    sizes: np.ndarray
    df: np.ndarray
    are_shares: bool

    @property
    def variances(self) -> np.ndarray:
        return np.einsum("lgg->lg", self.covariance).clip(0)

    @property
    def share_sizes(self) -> np.ndarray:
        """The rows of a simple random sample that would give each share as precisely."""
        spread = self.values * (1 - self.values)
        sizes = spread / np.maximum(self.variances, spread / _LARGEST_SIZE + 1e-300)
        # A share of 0 or 1 shows no variance, so it is trusted no further than its clusters.
        return np.where(spread > 1e-12, sizes, np.minimum(self.sizes, self.df + 1))

    def limits(self) -> tuple[np.ndarray, np.ndarray]:
        if self.are_shares:
            return wilson(self.values, self.share_sizes, self.df)
        reach = special.stdtrit(self.df, 0.975) * np.sqrt(self.variances)
        return self.values - reach, self.values + reach


def wilson(
    shares: np.ndarray, sizes: np.ndarray, df: np.ndarray | float
) -> tuple[np.ndarray, np.ndarray]:
    """The 95% limits that R's ``svyciprop(method = "wilson")`` gives."""
    with np.errstate(divide="ignore", invalid="ignore"):
        pull = special.stdtrit(df, 0.975) ** 2 / sizes
        middle = shares + pull / 2
        reach = np.sqrt(pull * (shares * (1 - shares)).clip(0) + pull**2 / 4)
        return ((middle - reach) / (1 + pull)).clip(0), ((middle + reach) / (1 + pull)).clip(0, 1)


def means_by(
    design: SurveyDesign,
    answers: np.ndarray,
    levels: int = 0,
    groups: np.ndarray | None = None,
    count: int = 1,
) -> Means:
    """The mean of `answers`, or the share of each of their `levels`, in `count` groups.

    This is R's ``svyby(..., covmat = TRUE)``. A group in which nobody answers gets NaN.
    """
    rows = np.flatnonzero(~np.isnan(answers) & (design.weights > 0))
    at = np.zeros(len(rows), np.int64) if groups is None else groups[rows]
    given, weights = answers[rows], design.weights[rows]
    bases = np.bincount(at, minlength=count)
    parts = weights / np.bincount(at, weights, count)[at]
    empty = np.where(bases > 0, 0, np.nan)
    squares = np.bincount(at, parts**2, count) + empty
    if levels:
        cells = given.astype(np.int64) * count + at
        values = np.bincount(cells, parts, levels * count).reshape(levels, count) + empty
    else:
        values = np.bincount(at, parts * given, count)[None] + empty
    stage = design.stages[0]
    if stage.is_of_rows and len(stage.sampled) == 1 and not design.is_calibrated:
        # Independent rows: the groups do not covary, and sums of squares are enough.
        if levels:
            inside = np.bincount(cells, parts**2, levels * count).reshape(levels, count)
            spread = inside * (1 - values) ** 2 + (squares - inside) * values**2
        else:
            spread = np.bincount(at, (parts * (given - values[0, at])) ** 2, count)[None]
        covariance = np.zeros((len(values), count, count))
        covariance[:, range(count), range(count)] = spread * len(answers) / max(len(answers) - 1, 1)
        df = bases - 1
    else:
        covariance = _covariance(design, rows, at, parts, given, values, bool(levels))
        df = np.array([design.degrees_of_freedom(rows[at == group]) for group in range(count)])
    return Means(values, covariance, bases, 1 / squares, np.where(df > 0, df, np.nan), bool(levels))


def _covariance(
    design: SurveyDesign,
    rows: np.ndarray,
    at: np.ndarray,
    parts: np.ndarray,
    given: np.ndarray,
    values: np.ndarray,
    are_levels: bool,
) -> np.ndarray:
    count, blocks = values.shape[1], []
    step = max(1, min(_CELLS_AT_ONCE // len(design.weights), _COLUMNS_AT_ONCE) // count)
    for first in range(0, len(values), step):
        levels = np.arange(first, min(first + step, len(values)))
        columns = given[:, None] == levels if are_levels else given[:, None]
        scores = np.zeros((len(rows), len(levels), count))
        scores[np.arange(len(rows)), :, at] = parts[:, None] * (columns - values[levels].T[at])
        whole = design.covariance(rows, scores.reshape(len(rows), -1))
        blocks.append(np.einsum("lglh->lgh", whole.reshape(len(levels), count, -1, count)))
    return np.concatenate(blocks)
