"""Classification and regression trees, as rpart reports and draws them."""

from __future__ import annotations

import copy
import itertools
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.frames.columns import as_factor
from pykit.base.methods.growing import LEFT, RIGHT, Grower, Split
from pykit.base.models.formulas.terms import terms_of
from pykit.base.models.formulas.variables import Variables, is_labels, numbers
from pykit.base.vectors.factors import factor
from pykit.core.errors import InputError
from pykit.core.random.stream import RandomStream
from pykit.parity.findings import Estimate
from pykit.parity.pairs.registry import Estimated


def rpart(
    rng: RandomStream,
    formula: str,
    data: pd.DataFrame,
    *,
    method: str | None = None,
    information: bool = False,
    cp: float = 0.01,
    minsplit: int | None = None,
    minbucket: int | None = None,
    maxdepth: int = 30,
    xval: int = 10,
) -> DecisionTree:
    """R's ``rpart``, by the `method` "class" or "anova".

    Classes are split by Gini's index, or by `information`. Equally good splits are told apart by
    R's rounding, which is followed but for the order in which R adds rows with equal predictors.
    The tree is not cross-validated, but unless `xval` is 0, `rng` moves on as R's does when it
    draws the folds.
    """
    minsplit = minsplit or (3 * minbucket if minbucket else 20)
    limits = int(minsplit), int(minbucket or round(minsplit / 3)), int(maxdepth), information
    tree = DecisionTree(formula, data, method, cp, limits)
    if xval:
        rng.sample(tree.root.size)
    return tree


class DecisionTree(Estimated):
    """A row that lacks the value of a split follows a surrogate split, or else the majority."""

    def __init__(
        self,
        formula: str,
        data: pd.DataFrame,
        method: str | None,
        cp: float,
        limits: tuple[int, int, int, bool],
    ) -> None:
        self._terms = terms_of(formula, tuple(map(str, data)))
        if self._terms.response is None or any(len(term) > 1 for term in self._terms.terms):
            raise InputError("a tree needs a response, and takes no interactions")
        self.names = [term[0] for term in self._terms.terms]
        y, *columns = self._variables(data, [self._terms.response, *self.names])
        self._kinds = [as_factor(x).dtype if is_labels(x) else None for x in columns]
        x, self.classes = self._coded(data), None
        kept = ~np.asarray(pd.isna(y)) & ~np.isnan(x).all(axis=1)
        if not kept.any():
            raise InputError("no row has the response and a predictor")
        if method == "class" or (method is None and is_labels(y)):
            y = as_factor(y[kept])
            self.classes, y = y.categories, np.eye(max(len(y.categories), 2))[y.codes]
        else:
            y = numbers(y)[kept, None]
        levels = [0 if k is None or k.ordered else len(k.categories) for k in self._kinds]
        self._index, self._grower = data.index[kept], Grower(x[kept], y, levels, *limits)
        self._risk = self._grower.leaf(rows := np.arange(len(y))).risk
        self.root = self._grower.grow(rows, cp * self._risk)[0]

    def _variables(self, data: Any, labels: list[str]) -> list[Any]:
        evaluate = Variables([data], {})
        return [evaluate(self._terms.variables[label]) for label in labels]

    def _coded(self, data: Any) -> np.ndarray:
        columns = []
        for name, x, kind in zip(
            self.names, self._variables(data, self.names), self._kinds, strict=True
        ):
            if kind is not None and len(new := factor(x).categories.difference(kind.categories)):
                raise InputError(f"{name} has levels that the tree has not seen: {list(new)}")
            columns.append(
                numbers(x)
                if kind is None
                else numbers(factor(x).set_categories(kind.categories)) - 1
            )
        return np.column_stack(columns)

    def predict(self, data: Any = None, *, classes: bool = False) -> Any:
        """Each row's mean, or its chance of each class, or with `classes` the likeliest."""
        x, index = (
            (self._grower.x, self._index) if data is None else (self._coded(data), data.index)
        )
        values = self.root.values(x)
        if self.classes is None:
            return pd.Series(values[:, 0], index)
        if classes:
            return pd.Series(pd.Categorical.from_codes(values.argmax(axis=1), self.classes), index)
        return pd.DataFrame(values[:, : len(self.classes)], index, self.classes)

    def prune(self, cp: float) -> DecisionTree:
        """Without the splits that save no more than the share `cp` of the root's error."""
        tree = copy.copy(self)
        tree.root = self.root.pruned(cp * self._risk)
        return tree

    @property
    def variable_importance(self) -> pd.Series:
        """What each variable's splits gain, and a share of those that it stands in for."""
        gains: dict[str, float] = {}
        for _, node in self.root.walk():
            for at, split in enumerate(node.splits):
                name, gain = (
                    self.names[split.column],
                    node.splits[0].gain * (split.gain if at else 1),
                )
                gains[name] = gains.get(name, 0) + gain
        return pd.Series(gains, dtype=float).sort_values(ascending=False, kind="stable")

    def plot(self, **options: Any) -> None:
        """Each node's prediction and share of the rows. A row that meets a condition goes left."""
        from pykit.base.graphics.pages import plotting

        nodes, places = dict(self.root.walk()), itertools.count()
        x = {number: float(next(places)) for number, node in nodes.items() if not node.children}
        size = min(10, max(60 / len(x), 4))
        with plotting(options, xticks=[], yticks=[], frame_on=False) as ax:
            for number, node in reversed(nodes.items()):
                y, text = (
                    -number.bit_length(),
                    f"{self._outcome(node)}\n{node.size / self.root.size:.0%}",
                )
                if node.children:
                    ends = x[2 * number], x[2 * number + 1]
                    x[number] = sum(ends) / 2
                    ax.plot(np.repeat(ends, 2), [y - 1, y, y, y - 1], color="gray")
                    text += f"\n{self._condition(node.splits[0], LEFT)}"
                box = {"boxstyle": "round", "facecolor": "white" if node.children else "lightblue"}
                ax.text(x[number], y, text, ha="center", va="center", fontsize=size, bbox=box)
            ax.set(xlim=(-0.5, next(places) - 0.5), ylim=(-max(nodes).bit_length() - 0.4, -0.6))

    def _outcome(self, node: Any) -> str:
        if self.classes is None:
            return f"{node.value[0]:.4g}"
        return f"{self.classes[node.value.argmax()]} ({node.value.max():.2f})"

    def _condition(self, split: Split, side: int) -> str:
        name, kind = self.names[split.column], self._kinds[split.column]
        if kind is None:
            return f"{name} {'<' if split.ways == side else '>='} {split.cut:.6g}"
        codes = np.tile(np.arange(len(kind.categories))[:, None], len(self.names))
        return f"{name} = {','.join(kind.categories[split.sides(codes) == side])}"

    def estimates(self) -> dict[str, Any]:
        numbers, nodes = zip(*self.root.walk(), strict=True)
        names = [self.names[node.splits[0].column] if node.splits else "<leaf>" for node in nodes]
        fitted = self.root.values(self._grower.x)[:, 0]
        return {
            "nodes": np.array(numbers),
            "variables": np.array(names),
            "sizes": np.array([node.size for node in nodes]),
            "risks": Estimate(np.array([node.risk for node in nodes]), "surface"),
            "fitted": Estimate(fitted, "surface"),
        }

    def __repr__(self) -> str:
        nodes, lines = dict(self.root.walk()), ["node) split, n, error, prediction; * marks a leaf"]
        for number, node in nodes.items():
            side = RIGHT if number % 2 else LEFT
            split = self._condition(nodes[number // 2].splits[0], side) if number > 1 else "root"
            figures = (
                f"{node.size} {node.risk:.6g} {self._outcome(node)}{'' if node.children else ' *'}"
            )
            figures += "" if self.classes is None else f" {node.value.round(3)}"
            lines.append(f"{'  ' * (number.bit_length() - 1)}{number}) {split} {figures}")
        return "\n".join(lines)
