"""How near predictions come to what was seen."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.models.significance.counts import binom_test, mcnemar_test
from pykit.base.models.significance.samples import complete_pairs, sample_of
from pykit.base.tables import counting
from pykit.core.errors import InputError
from pykit.parity.findings import Estimate
from pykit.parity.pairs.registry import Estimated


def rmse(predicted: Any, seen: Any) -> float:
    """The root of the mean squared error, by position."""
    return np.sqrt(mse(predicted, seen))


def mse(predicted: Any, seen: Any) -> float:
    """The mean squared error, by position."""
    return np.mean((sample_of(predicted) - sample_of(seen)) ** 2)


def mae(predicted: Any, seen: Any) -> float:
    """The mean absolute error, by position."""
    return np.mean(np.abs(sample_of(predicted) - sample_of(seen)))


def squared_correlation(predicted: Any, seen: Any) -> float:
    """caret's ``R2``."""
    return np.corrcoef(sample_of(predicted), sample_of(seen))[0, 1] ** 2


def regression_scores(predicted: Any, seen: Any) -> pd.Series:
    """caret's ``postResample``, over the predictions that are not missing."""
    predicted, seen = sample_of(predicted), sample_of(seen)
    predicted, seen = predicted[~np.isnan(predicted)], seen[~np.isnan(predicted)]
    share = squared_correlation(*complete_pairs(predicted, seen))
    return pd.Series(
        {"RMSE": rmse(predicted, seen), "Rsquared": share, "MAE": mae(predicted, seen)}
    )


@dataclass(frozen=True, repr=False, eq=False)
class Confusion(Estimated):
    """`table` has a row for each prediction. Of two classes, `by_class` has the `positive`."""

    table: pd.DataFrame
    overall: pd.Series
    by_class: pd.Series | pd.DataFrame
    positive: str | None

    def estimates(self) -> dict[str, Any]:
        shares = {"overall": self.overall, "by_class": self.by_class}
        return {"table": self.table, **{k: Estimate(x, scale=1e-3) for k, x in shares.items()}}

    def __repr__(self) -> str:
        parts = [
            part.to_string(float_format="{:.4g}".format) for part in (self.overall, self.by_class.T)
        ]
        note = [f"Positive class: {self.positive}"] if self.positive else []
        return "\n\n".join([self.table.to_string(), *parts, *note])


def confusion_matrix(predicted: Any, seen: Any = None, *, positive: str | None = None) -> Confusion:
    """caret's ``confusionMatrix``, of two factors or their table. The first level is positive."""
    table = (
        predicted.copy()
        if seen is None
        else _table(pd.Categorical(predicted), pd.Categorical(seen))
    )
    classes, counts = list(table.index), table.to_numpy(float)
    if classes != list(table.columns) or len(classes) < 2:
        raise InputError("the table needs the same two or more classes on both sides")
    n, right, said, actual = counts.sum(), np.diag(counts), counts.sum(axis=1), counts.sum(axis=0)
    accuracy, chance, commonest = right.sum() / n, said @ actual / n**2, actual.max() / n
    lower, upper = binom_test(right.sum(), n).interval
    with np.errstate(all="ignore"):
        overall = {"Accuracy": accuracy, "Kappa": (accuracy - chance) / (1 - chance)}
        overall |= {"AccuracyLower": lower, "AccuracyUpper": upper, "AccuracyNull": commonest}
        overall["AccuracyPValue"] = binom_test(
            right.sum(), n, commonest, alternative="greater"
        ).pvalue
        overall["McnemarPValue"] = mcnemar_test(counts).pvalue
        by_class = _by_class(right, said, actual).set_axis([f"Class: {c}" for c in classes])
    if len(classes) > 2:
        return Confusion(table, pd.Series(overall), by_class, None)
    if (positive := classes[0] if positive is None else positive) not in classes:
        raise InputError(f"positive must be one of {classes}, got {positive!r}")
    return Confusion(table, pd.Series(overall), by_class.iloc[classes.index(positive)], positive)


def _table(predicted: pd.Categorical, seen: pd.Categorical) -> pd.DataFrame:
    classes = seen.categories
    if len(predicted) != len(seen) or len(predicted.categories.difference(classes)):
        raise InputError("each prediction needs a value that was seen, and one of its levels")
    return counting.table(
        predicted.set_categories(classes), seen, names=["Prediction", "Reference"]
    )


def _by_class(right: np.ndarray, said: np.ndarray, actual: np.ndarray) -> pd.DataFrame:
    n = actual.sum()
    rejected = n - said - actual + right
    recall, specificity, precision = right / actual, rejected / (n - actual), right / said
    defined = 0 * (recall + specificity)
    return pd.DataFrame(
        {
            "Sensitivity": recall,
            "Specificity": specificity,
            "Pos Pred Value": precision + defined,
            "Neg Pred Value": rejected / (n - said) + defined,
            "Precision": precision,
            "Recall": recall,
            "F1": 2 * precision * recall / (precision + recall),
            "Prevalence": actual / n,
            "Detection Rate": right / n,
            "Detection Prevalence": said / n,
            "Balanced Accuracy": (recall + specificity) / 2,
        }
    )
