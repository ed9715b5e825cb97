"""Growing a decision tree, after Therneau and Atkinson's introduction to rpart."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

_ROUNDING, _MOST_SURROGATES = 1e-10, 5
LEFT, UNKNOWN, RIGHT = -1, 0, 1


@dataclass(frozen=True)
class Split:
    """Numbers below `cut` go to the side `ways`. A factor has a side in `ways` for each level."""

    column: int
    cut: float | None
    ways: Any
    gain: float

    def sides(self, x: np.ndarray) -> np.ndarray:
        values = x[:, self.column]
        if self.cut is None:
            return np.append(self.ways, UNKNOWN)[np.nan_to_num(values, nan=-1).astype(int)]
        return np.where(
            np.isnan(values), UNKNOWN, np.where(values < self.cut, self.ways, -self.ways)
        )


@dataclass
class Node:
    """`value` is the mean, or each class's share. `splits` after the first are surrogates."""

    size: int
    value: np.ndarray
    risk: float
    complexity: float = 0.0
    splits: list[Split] = field(default_factory=list)
    children: list[Node] = field(default_factory=list)

    def sides(self, x: np.ndarray, majority: int) -> np.ndarray:
        found = np.zeros(len(x), int)
        for split in self.splits:
            if not found.all():
                found = np.where(found == UNKNOWN, split.sides(x), found)
        return np.where(found == UNKNOWN, majority, found)

    def walk(self, number: int = 1) -> Iterator[tuple[int, Node]]:
        yield number, self
        for at, child in enumerate(self.children):
            yield from child.walk(2 * number + at)

    def pruned(self, least: float) -> Node:
        if self.complexity <= least:
            return replace(self, splits=[], children=[])
        return replace(self, children=[child.pruned(least) for child in self.children])

    def values(self, x: np.ndarray) -> np.ndarray:
        found = np.tile(self.value, (len(x), 1))
        if self.children and len(x):
            sides = self.sides(x, np.sign(self.children[1].size - self.children[0].size))
            for side, child in zip((LEFT, RIGHT), self.children, strict=True):
                found[sides == side] = child.values(x[sides == side])
        return found


@dataclass
class Grower:
    """`y` is one column, or 0 and 1 for each class. `levels` is 0 for a column of numbers."""

    x: np.ndarray
    y: np.ndarray
    levels: list[int]
    minsplit: int
    minbucket: int
    maxdepth: int
    information: bool

    def leaf(self, rows: np.ndarray) -> Node:
        y = self.y[rows]
        mean = _total(y) / len(y)
        risk = len(y) - y.sum(axis=0).max() if y.shape[1] > 1 else _total((y - mean) ** 2)[0]
        return Node(len(rows), mean, risk)

    def grow(
        self, rows: np.ndarray, least: float, depth: int = 0, bound: float = np.inf
    ) -> tuple[Node, float, int]:
        """A subtree whose splits each save over `least`, with its risk and its count of splits."""
        node = self.leaf(rows)
        node.complexity, bound = least, min(bound, node.risk)
        if node.size < self.minsplit or bound <= least or depth >= self.maxdepth:
            return node, node.risk, 0
        found = [s for at in range(len(self.levels)) if (s := self._best(rows, at))]
        if not found:
            return node, node.risk, 0
        unit = node.risk if self.y.shape[1] == 1 else 1
        x, split = self.x[rows], max(found, key=lambda split: split.gain / unit)
        primary = split.sides(x)
        node.splits = [split, *self._surrogates(x, primary, split.column)]
        sides = node.sides(x, UNKNOWN)
        sides[sides == UNKNOWN] = np.sign(sides.sum())
        left = self.grow(rows[sides == LEFT], least, depth + 1, bound - least)
        reach = max((node.risk - left[1]) / (left[2] + 1), node.risk - left[0].risk)
        right = self.grow(rows[sides == RIGHT], least, depth + 1, min(reach, bound) - least)
        # A child that saves less for each split than its parent is pruned before it.
        parts = sorted((right, left), key=lambda part: part[0].complexity)
        for at, (child, *_) in enumerate(parts):
            if _saving(node, parts) <= child.complexity:
                break
            parts[at] = child, child.risk, 0
        node.complexity = _saving(node, parts)
        if node.complexity <= least:
            return replace(node, splits=[]), node.risk, 0
        node.children = [left[0], right[0]]
        return node, parts[0][1] + parts[1][1], parts[0][2] + parts[1][2] + 1

    @cached_property
    def _weights(self) -> np.ndarray:
        """Each class's altered prior over its share, which is 1 but for rounding."""
        shares, others = self.y.mean(axis=0), self.y.shape[1] - 1
        altered = others * shares / _total(shares.repeat(others))
        return np.divide(altered, shares, np.zeros(len(shares)), where=shares > 0)

    def _best(self, rows: np.ndarray, column: int) -> Split | None:
        """Rounding settles ties, so each sum runs in the order that gives R's gain to the bit."""
        rows, is_factor = rows[~np.isnan(self.x[rows, column])], self.levels[column] > 0
        rows = rows if is_factor else rows[self.x[rows, column].argsort(kind="stable")]
        distinct, which, counts = np.unique(
            self.x[rows, column], return_inverse=True, return_counts=True
        )
        if len(distinct) < 2:
            return None
        y, is_number = self.y[rows], self.y.shape[1] == 1
        # A row's amounts are its centred response, or else its class and its weight.
        amounts = y - _total(y) / len(y) if is_number else np.column_stack([y, y @ self._weights])
        if is_factor:
            sums = np.column_stack([np.bincount(which, part) for part in amounts.T])
            groups = _groupings(sums[:, : y.shape[1]] / counts[:, None])
            # From one set to the next, one level changes its side.
            moves = np.diff(groups.astype(int), axis=0, prepend=0) @ sums
            sizes, ends = groups @ counts, np.arange(len(groups))
        else:
            moves, sizes, ends = amounts, counts.cumsum()[:-1], counts.cumsum()[:-1] - 1
        left = moves.cumsum(axis=0)[ends]
        if is_number:
            losses = -(left[:, 0] ** 2 / sizes + left[:, 0] ** 2 / (len(y) - sizes))
            before, least, is_lower = 0, _ROUNDING * np.sum(amounts**2), left[:, 0] < 0
        else:
            right = np.vstack([_total(amounts), -moves]).cumsum(axis=0)[1:][ends]
            sides = np.stack([left, right], axis=1)
            losses = _total(self._impurities(sides).T.reshape(-1, len(sides)))
            before, least = _total(self._impurities(_total(amounts))), _ROUNDING
            is_lower = np.less(*_total((self._shares(sides) * np.arange(y.shape[1])).T))
        losses[np.minimum(sizes, len(y) - sizes) < self.minbucket] = np.inf
        if (gain := before - losses[at := losses.argmin()]) <= least:
            return None
        # The side with the lower mean, or the earlier classes, goes left.
        way = LEFT if is_lower[at] else RIGHT
        if not is_factor:
            return Split(column, distinct[at : at + 2].mean(), way, gain)
        ways = np.zeros(self.levels[column], int)
        ways[distinct.astype(int)] = np.where(groups[at], way, -way)
        return Split(column, None, ways, gain)

    def _shares(self, amounts: np.ndarray) -> np.ndarray:
        return self._weights * amounts[..., :-1] / amounts[..., -1:]

    def _impurities(self, amounts: np.ndarray) -> np.ndarray:
        """Each class's part of the impurity."""
        p = self._shares(amounts)
        return amounts[..., -1:] * (special.entr(p) if self.information else p * (1 - p))

    def _surrogates(self, x: np.ndarray, primary: np.ndarray, own: int) -> list[Split]:
        """Splits that agree with `primary` more than its majority. Each gains a share of it."""
        total, found = np.count_nonzero(primary), []
        majority = (total + abs(primary.sum())) / 2
        for column in np.delete(np.arange(len(self.levels)), own).tolist():
            known = ~np.isnan(x[:, column])
            distinct, which = np.unique(x[known, column], return_inverse=True)
            if len(distinct) < 2:
                continue
            leans, counts = (
                np.bincount(which, primary[known]),
                np.bincount(which, primary[known] != 0),
            )
            if self.levels[column]:
                ways = np.zeros(self.levels[column], int)
                ways[distinct.astype(int)] = np.where(
                    leans, np.sign(leans), (np.sign(primary.sum()) or RIGHT) * (counts > 0)
                )
                split = Split(column, None, ways, (counts.sum() + np.abs(leans).sum()) / 2)
                if counts.sum() - split.gain < 2:
                    continue  # R passes over a factor that misplaces one row or none
            else:
                sizes, margins = counts.cumsum()[:-1], 2 * leans.cumsum()[:-1] - leans.sum()
                margins[np.minimum(sizes, counts.sum() - sizes) < 2] = 0
                at = np.abs(margins).argmax()
                agreeing = (counts.sum() + abs(margins[at])) / 2
                split = Split(
                    column, distinct[at : at + 2].mean(), int(np.sign(margins[at])), agreeing
                )
            if split.gain > majority:
                found.append(replace(split, gain=(split.gain - majority) / (total - majority)))
        return sorted(found, key=lambda split: -split.gain)[:_MOST_SURROGATES]


def _groupings(means: np.ndarray) -> np.ndarray:
    """The sets of levels to try. With up to two classes, only those in the order of their means."""
    if means.shape[1] <= 2:
        return (
            np.argsort(np.argsort(means[:, 0], kind="stable")) <= np.arange(len(means) - 1)[:, None]
        )
    codes = np.arange(1, 2 ** (len(means) - 1))
    return ((codes ^ codes >> 1)[:, None] >> np.arange(len(means)) & 1).astype(bool)


def _total(values: np.ndarray) -> Any:
    """The sum from first to last. NumPy's own goes by pairs."""
    return values.cumsum(axis=0)[-1] if len(values) else values.sum(axis=0)


def _saving(node: Node, parts: list[tuple[Node, float, int]]) -> float:
    return (node.risk - (parts[0][1] + parts[1][1])) / (parts[0][2] + parts[1][2] + 1)
