"""How well scores tell two classes apart, as pROC and ROCR put it."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import pyplot as plt

from pykit.base.graphics.additions import abline, annotate
from pykit.base.graphics.plots import lines, plot
from pykit.base.models.distributions import qnorm
from pykit.base.models.formulas.design import Design
from pykit.base.models.formulas.variables import as_variable, numbers
from pykit.base.models.printing import Parts
from pykit.base.models.significance.samples import groups_of
from pykit.base.text.elements import texts_of
from pykit.base.vectors.ordering import rank
from pykit.core.errors import InputError


class Roc(Parts):
    """The shares of `cases` and `controls` that each threshold gets right, and the area `auc`."""

    def __repr__(self) -> str:
        sizes = f"{len(self.controls)} controls {self.direction} {len(self.cases)} cases"
        return f"{sizes}\nArea under the curve: {self.auc:.4g}"

    def interval(self, level: float = 0.95) -> np.ndarray:
        """DeLong's limits, with the area between them."""
        sides = (self.cases, self.controls)
        ranks = np.split(rank(np.concatenate(sides)), [len(self.cases)])
        variance = sum(
            np.var((among_all - rank(own)) / len(other), ddof=1) / len(own)
            for among_all, own, other in zip(ranks, sides, sides[::-1], strict=True)
        )
        reach = qnorm((1 - level) / 2, upper=True) * np.sqrt(variance)
        return np.clip(self.auc + reach * np.array([-1, 0, 1]), 0, 1)

    def best(self) -> pd.DataFrame:
        """The thresholds with the greatest sum of sensitivity and specificity."""
        columns = {"threshold": self.thresholds, "specificity": self.specificities}
        table = pd.DataFrame(columns | {"sensitivity": self.sensitivities})
        total = self.sensitivities + self.specificities
        return table[total == total.max()].reset_index(drop=True)

    def plot(
        self,
        *,
        annotated: bool = False,
        false_positives: bool = False,
        add: bool = False,
        **options: Any,
    ) -> Roc:
        """Sensitivity against specificity, and the area if it is `annotated`.

        With `false_positives` the axis is labelled by 1 - specificity.
        """
        if add:
            lines(self.specificities, self.sensitivities, **options)
        else:
            usual = {"xlabel": "Specificity", "ylabel": "Sensitivity", "xlim": (1, 0), "aspect": 1}
            usual |= {"xlabel": "1 - Specificity"} if false_positives else {}
            plot(self.specificities, self.sensitivities, kind="line", **usual | options)
            abline(1, -1, color="darkgrey")
            if false_positives:
                shares = np.arange(6) / 5
                plt.xticks(1 - shares, [f"{share:.1f}" for share in shares])
        if annotated:
            annotate(
                0.5,
                0.5,
                f"AUC: {self.auc:.3f}",
                ha="left",
                va="top",
                color=options.get("color", "black"),
            )
        return self


def roc(
    response: Any,
    scores: Any = None,
    *,
    data: Any = None,
    levels: Any = None,
    direction: str = "auto",
) -> Roc:
    """pROC's ``roc``. The first two `levels` are the controls and the cases.

    The `direction` "<" takes cases to score higher; by default the medians decide.
    """
    if isinstance(response, str):
        response, scores = Design(response, data).frame.values()
    groups = groups_of(numbers(as_variable(scores)), response)
    names = list(groups)[:2] if levels is None else list(map(str, texts_of(levels)))
    if len(names) < 2 or not set(names) <= groups.keys():
        raise InputError("a ROC curve needs scores of both controls and cases")
    controls, cases = (groups[name] for name in names)
    if direction == "auto":
        direction = "<" if np.median(controls) <= np.median(cases) else ">"
    sign = 1 if direction == "<" else -1
    ends = np.r_[-np.inf, np.unique(sign * np.r_[controls, cases]), np.inf]
    below, missed = (np.searchsorted(np.sort(sign * x), ends[1:]) for x in (controls, cases))
    specificities, sensitivities = below / len(controls), (len(cases) - missed) / len(cases)
    return Roc(
        auc=_area(specificities, sensitivities),
        sensitivities=sensitivities,
        specificities=specificities,
        thresholds=sign * (ends[1:] + ends[:-1]) / 2,
        direction=direction,
        cases=cases,
        controls=controls,
    )


def _area(x: np.ndarray, y: np.ndarray) -> float:
    return np.diff(x) @ (y[1:] + y[:-1]) / 2


# ROCR's measures, by their labels and their values from the counts of true and false positives.
MEASURES: dict[str, tuple[str, Any]] = {
    "cutoff": ("Cutoff", lambda c: c.cutoffs),
    "tpr": ("True positive rate", lambda c: c.tp / c.tp[-1]),
    "sens": ("Sensitivity", lambda c: c.tp / c.tp[-1]),
    "rec": ("Recall", lambda c: c.tp / c.tp[-1]),
    "fpr": ("False positive rate", lambda c: c.fp / c.fp[-1]),
    "spec": ("Specificity", lambda c: (c.fp[-1] - c.fp) / c.fp[-1]),
    "prec": ("Precision", lambda c: np.r_[np.nan, c.tp[1:] / (c.tp + c.fp)[1:]]),
    "acc": ("Accuracy", lambda c: (c.tp + c.fp[-1] - c.fp) / (c.tp + c.fp)[-1]),
    "auc": ("Area under the ROC curve", lambda c: _area(c.fp / c.fp[-1], c.tp / c.tp[-1])),
}


class Cutoffs(Parts):
    """The true and the false positives at each score, from the highest down."""

    def performance(self, measure: str, against: str = "cutoff") -> Performance:
        """ROCR's ``performance``: one of `MEASURES` against another."""
        (y_name, y), (x_name, x) = MEASURES[measure], MEASURES[against]
        along = None if measure == "auc" else x(self)
        return Performance(y=y(self), x=along, _labels={"xlabel": x_name, "ylabel": y_name})


class Performance(Parts):
    def plot(self, **options: Any) -> None:
        known = np.isfinite(self.x) & np.isfinite(self.y)
        if not options.get("add"):
            options = self._labels | options
        plot(self.x[known], self.y[known], kind="line", **options)


def cutoffs(scores: Any, labels: Any) -> Cutoffs:
    """ROCR's ``prediction``. The later of the two labels is the positive one."""
    groups = list(groups_of(scores, labels).values())
    if len(groups) != 2 or sum(map(len, groups)) != np.size(scores):
        raise InputError("the labels must take two values, and nothing may be missing")
    at = np.r_[np.inf, np.unique(np.concatenate(groups))[::-1]]
    fp, tp = (len(x) - np.searchsorted(np.sort(x), at) for x in groups)
    return Cutoffs(cutoffs=at, tp=tp, fp=fp)
