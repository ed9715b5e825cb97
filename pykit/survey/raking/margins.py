"""Reading the targets of a raking, and matching them to the sample's answers."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pykit.core.arguments import positive
from pykit.core.errors import InputError
from pykit.io.values import fold_label

# Published margins are rounded: sums this near to each other or to 100% are made to agree.
ROUNDING = 0.01 + 1e-9


@dataclass(frozen=True, eq=False)
class Margin:
    """One variable's categories and targets, and each row's category or -1 if it is missing."""

    name: str
    categories: list[Any]
    targets: np.ndarray
    codes: np.ndarray

    def totals(self, weights: np.ndarray | None) -> np.ndarray:
        return np.bincount(self.codes + 1, weights, len(self.targets) + 1)[1:]

    def scaled_to(self, total: float) -> Margin:
        return replace(self, targets=self.targets * (total / self.targets.sum()))


def read_margins(frame: pd.DataFrame, margins: Any) -> list[Margin]:
    if not isinstance(margins, Mapping) or not margins:
        raise InputError(
            'margins must map columns to their targets, such as {"sex": {"male": 0.8, '
            f'"female": 0.2}}}}; got {margins!r}'
        )
    return [_margin(frame, columns, targets) for columns, targets in margins.items()]


def column_of(frame: pd.DataFrame, column: Any, argument: str) -> pd.Series:
    if (found := list(frame.columns).count(column)) != 1:
        raise InputError(
            f"{argument} names {column!r}, but the data has {found or 'no'} such columns; "
            f"it has {', '.join(map(str, frame.columns))}"
        )
    return frame[column]


def are_counts(margins: list[Margin], units: str) -> bool:
    """Whether the targets are counts. Otherwise they are checked to be whole sets of shares."""
    sums = [float(margin.targets.sum()) for margin in margins]
    shares = any(_looks_like_shares(total, len(margins[0].codes)) for total in sums)
    if units == "counts" or (units == "auto" and not shares):
        return True
    for margin, total in zip(margins, sums, strict=True):
        share = total if total < 10 else total / 100
        if abs(share - 1) > ROUNDING:
            raise InputError(
                f"the targets for {margin.name!r} sum to {share:.1%}, not 100%; add the category "
                'that is left out or rescale them, or pass units="counts" if all are counts'
            )
    return False


def common_total(margins: list[Margin]) -> float:
    """The population that margins of counts describe."""
    total = float(margins[0].targets.sum())
    for margin in margins[1:]:
        if abs(margin.targets.sum() / total - 1) > ROUNDING:
            raise InputError(
                f"the targets for {margin.name!r} sum to {margin.targets.sum():,.10g} and those "
                f"for {margins[0].name!r} to {total:,.10g}; counts must describe one population"
            )
    return total


def usable_rows(margins: list[Margin], design: np.ndarray) -> np.ndarray:
    """Which rows can carry weight. Every category with a target must have some."""
    usable = design > 0
    for margin in margins:
        if not margin.targets.all():
            usable &= np.append(margin.targets > 0, True)[margin.codes]
    for margin in margins:
        empty = np.flatnonzero((margin.totals(usable) == 0) & (margin.targets > 0))
        if len(empty):
            named = ", ".join(repr(margin.categories[position]) for position in empty[:5])
            raise InputError(
                f"margins give {margin.name!r} a target for {named}, but no row with any weight "
                "is in that category; merge it with another"
            )
    return usable


def _looks_like_shares(total: float, rows: int) -> bool:
    population = abs(total - round(total)) < 1e-6 and total >= rows
    return total < 2 or abs(total / 100 - 1) <= ROUNDING or (50 < total < 150 and not population)


def _margin(frame: pd.DataFrame, key: Any, given: Any) -> Margin:
    joint = isinstance(key, tuple)
    columns = [column_of(frame, column, "margins") for column in (key if joint else [key])]
    name = " × ".join(str(column.name) for column in columns)
    if not isinstance(given, Mapping | pd.Series):
        raise InputError(f"margins[{key!r}] must map categories to targets, got {given!r}")
    categories = [category for category, _ in given.items()]
    targets = np.array(
        [positive(f"margins[{key!r}][{c!r}]", value, or_zero=True) for c, value in given.items()]
    )
    if not targets.any():
        raise InputError(f"margins[{key!r}] must have a target above 0")

    if joint:
        answered = ~np.any([column.isna() for column in columns], axis=0)
        codes = np.full(len(frame), -1)
        codes[answered], answers = pd.MultiIndex.from_arrays(columns)[answered].factorize()
    else:
        codes, answers = pd.factorize(columns[0])
    positions = _positions(name, answers.tolist(), categories)
    return Margin(name, categories, targets, np.array([*positions, -1])[codes])


def _positions(name: str, answers: list[Any], categories: list[Any]) -> list[int]:
    """Each answer's category: the equal one, or else the only one that is spelled alike."""
    exact = {category: position for position, category in enumerate(categories)}
    alike: dict[Any, int | None] = {}
    for position, category in enumerate(categories):
        spelling = _spelling(category)
        alike[spelling] = None if spelling in alike else position
    positions = [exact.get(answer, alike.get(_spelling(answer))) for answer in answers]
    if unknown := [answer for answer, at in zip(answers, positions, strict=True) if at is None]:
        raise InputError(
            f"margins give {name!r} no target for {', '.join(map(repr, unknown[:5]))}; they have "
            f"{', '.join(map(repr, categories[:20]))}. A target of 0 gives those rows no weight"
        )
    return [position for position in positions if position is not None]


def _spelling(label: Any) -> Any:
    if isinstance(label, tuple):
        return tuple(map(_spelling, label))
    if isinstance(label, float) and label.is_integer():
        label = int(label)
    return fold_label(str(label))
