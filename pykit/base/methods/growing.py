"""Growing a decision tree, after Therneau and Atkinson's introduction to rpart."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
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
        mean = y.mean(axis=0)
        risk = len(y) - y.sum(axis=0).max() if y.shape[1] > 1 else np.sum((y - mean) ** 2)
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
        x, split = self.x[rows], found[_first_best(np.array([s.gain for s in found]))]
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

    def _best(self, rows: np.ndarray, column: int) -> Split | None:
        rows = rows[~np.isnan(self.x[rows, column])]
        distinct, which, counts = np.unique(
            self.x[rows, column], return_inverse=True, return_counts=True
        )
        if len(distinct) < 2:
            return None
        y = self.y[rows] - self.y[rows].mean(axis=0)
        sums = np.column_stack([np.bincount(which, part) for part in y.T])
        if not self.levels[column]:
            totals, sizes = sums.cumsum(axis=0)[:-1], counts.cumsum()[:-1]
        else:
            groups = _groupings(sums / counts[:, None])
            totals, sizes = groups @ sums, groups @ counts
        gains = np.sum(totals**2, axis=1) * len(y) / (sizes * (len(y) - sizes))
        if self.information and y.shape[1] > 1:
            whole = self.y[rows].sum(axis=0)
            left = np.round(totals + np.outer(sizes, whole) / len(y))
            gains = _entropy(whole) - _entropy(left) - _entropy(whole - left)
        gains[np.minimum(sizes, len(y) - sizes) < self.minbucket] = 0
        if gains.max() <= _ROUNDING * np.sum(y**2):
            return None
        at = _first_best(gains)
        # The side with the lower mean, or the earlier classes, goes left.
        way = LEFT if totals[at] @ np.arange(1, y.shape[1] + 1) < 0 else RIGHT
        if not self.levels[column]:
            return Split(column, distinct[at : at + 2].mean(), way, gains[at])
        ways = np.zeros(self.levels[column], int)
        ways[distinct.astype(int)] = np.where(groups[at], way, -way)
        return Split(column, None, ways, gains[at])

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


def _entropy(counts: np.ndarray) -> np.ndarray:
    return special.entr(counts).sum(axis=-1) - special.entr(counts.sum(axis=-1))


def _first_best(gains: np.ndarray) -> int:
    return int(np.argmax(gains >= gains.max() * (1 - _ROUNDING)))


def _saving(node: Node, parts: list[tuple[Node, float, int]]) -> float:
    return (node.risk - (parts[0][1] + parts[1][1])) / (parts[0][2] + parts[1][2] + 1)
