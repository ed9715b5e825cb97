"""A first look at some data: R's `summary` and `str`."""

from __future__ import annotations

import copy
import shutil
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.frames.columns import column, has_names, is_text
from pykit.base.frames.making import data_matrix
from pykit.base.values import flat, is_factor
from pykit.base.vectors.statistics import mad, mean, quantile

_FIGURES = ["Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max."]
_MISSING = "NA's"
_LEVELS_IN_FRAME, _LEVELS_ALONE = 7, 100
_FIRST_VALUES = 10


class Summaries(dict[str, pd.Series]):
    """Each column's summary by its name. It prints the numeric ones as one table."""

    def __repr__(self) -> str:
        numeric = {name: s for name, s in self.items() if s.dtype.kind == "f"}
        lines = []
        if numeric:
            figures = pd.DataFrame(list(numeric.values()), list(numeric))
            figures = figures.fillna({_MISSING: 0})
            lines.append(figures.to_string(float_format="{:.6g}".format))
        width = max(map(len, self), default=0)
        for name, found in self.items():
            if name not in numeric:
                counts = ", ".join(f"{label}: {count}" for label, count in found.items())
                lines.append(f"{name:{width}}  {counts}")
        return "\n".join(lines)


def summary(x: Any, maxsum: int | None = None) -> Any:
    """The quartiles and mean of numbers, or the counts of a factor's `maxsum` commonest levels.

    A frame or a matrix gives a dict of these.
    """
    if np.ndim(x) == 2:
        frame = pd.DataFrame(x)
        if not has_names(frame.columns):
            frame.columns = [f"V{at + 1}" for at in range(frame.shape[1])]
        most = maxsum or _LEVELS_IN_FRAME
        return Summaries({name: summary(values, most) for name, values in frame.items()})
    values = column(x)
    present, missing = values.dropna(), int(values.isna().sum())
    if is_text(values):
        return pd.Series({"Length": str(len(values)), "Class": "character", "Mode": "character"})
    if is_factor(values):
        found = _level_counts(present, int(maxsum or _LEVELS_ALONE) - (missing > 0))
    elif values.dtype.kind == "b":
        counts = {"FALSE": (~present).sum(), "TRUE": present.sum(), _MISSING: missing}
        return pd.Series({"Mode": "logical"} | {key: str(n) for key, n in counts.items() if n})
    elif values.dtype.kind in "Mm":
        finer = present.dt.as_unit("us")
        low, first, median, third, high = finer.quantile([0, 0.25, 0.5, 0.75, 1])
        times = pd.Series([low, first, median, finer.mean(), third, high], _FIGURES, finer.dtype)
        are_days = values.dtype.kind == "M" and values.dt.tz is None
        return times.dt.floor("D").dt.as_unit("s") if are_days else times
    else:
        numbers = present.to_numpy(float)
        found = pd.Series(np.insert(quantile(numbers, names=False), 3, present.mean()), _FIGURES)
    return pd.concat([found, pd.Series({_MISSING: missing})]) if missing else found


def _level_counts(factor: pd.Series, most: int) -> pd.Series:
    levels = factor.cat.categories
    counts = pd.Series(np.bincount(factor.cat.codes, minlength=len(levels)), levels)
    if len(counts) <= most:
        return counts
    counts = counts.sort_values(ascending=False, kind="stable")
    others = pd.Series({"(Other)": counts.iloc[most - 1 :].sum()})
    return pd.concat([counts.iloc[: most - 1], others])


def head(x: Any, n: int = 6) -> Any:
    """The first `n` rows or elements of anything; with a negative `n`, all but the last."""
    if isinstance(x, pd.DataFrame | pd.Series):
        return x.head(n)
    if isinstance(x, dict):
        return dict(list(x.items())[:n])
    return copy.copy((flat(x) if pd.api.types.is_scalar(x) else x)[:n])


def structure(x: Any) -> None:
    """Print the size of `x`, and the type and first values of each of its parts."""
    width = shutil.get_terminal_size((100, 0)).columns
    for line in _outline(x):
        print(line if len(line) <= width else f"{line[: width - 4]} ...")


def _outline(x: Any) -> Iterator[str]:
    if isinstance(x, pd.DataFrame | Mapping | list):
        parts = list(enumerate(x) if isinstance(x, list) else x.items())
        is_frame = isinstance(x, pd.DataFrame)
        yield f"{len(x)} rows of {len(parts)} columns" if is_frame else f"{len(parts)} parts"
        width = max((len(str(name)) for name, _ in parts), default=0)
        for name, part in parts:
            first, *others = [_first_values(part)] if is_frame else _outline(part)
            yield f" {name!s:{width}}  {first}"
            yield from (f"  {line}" for line in others)
    elif hasattr(x, "dtype") or (pd.api.types.is_scalar(x) and x is not None):
        yield f"{list(np.shape(x)) or ''} {_first_values(x)}".lstrip()
    else:
        yield "None" if x is None else type(x).__name__


def _first_values(x: Any) -> str:
    values = column(x)
    kind = f"{len(values.cat.categories)} levels" if is_factor(values) else str(values.dtype)
    spell = "{:.4g}".format if kind == "float64" else repr if is_text(values) else str
    shown = [spell(item) for item in values.iloc[:_FIRST_VALUES]]
    return f"{kind:9} {' '.join(shown)}{' ...' * (len(values) > _FIRST_VALUES)}"


def show_table(
    x: Any, *, digits: Any = None, caption: str | None = None, col_names: Any = None
) -> None:
    """Print a whole table under its caption, with numbers rounded to `digits`."""
    if isinstance(x, Summaries):
        print(x)
        return
    frame = pd.DataFrame(x)
    if digits is not None:
        places = np.resize(digits, frame.shape[1]).astype(int).tolist()
        frame = frame.round(dict(zip(frame.columns, places, strict=True)))
    if caption:
        print(caption)
    headers = col_names is None or list(column(col_names))[-frame.shape[1] :]
    print(frame.to_string(index=has_names(frame.index), header=headers))


def describe(x: Any, *, skew: bool = True, ranges: bool = True) -> pd.DataFrame:
    """Each column's size, centre, spread and shape, as the package psych gives them.

    A column that is not numeric counts as the numbers of its levels, and is marked with a star.
    """
    frame = x if isinstance(x, pd.DataFrame) else pd.DataFrame(x if np.ndim(x) == 2 else column(x))
    names = frame.columns if has_names(frame.columns) else [f"X{n + 1}" for n in frame.columns]
    coded = [is_factor(values) or is_text(values) for _, values in frame.items()]
    numbers = data_matrix(frame).set_axis(
        [n + "*" * c for n, c in zip(names, coded, strict=True)], axis=1
    )
    centred, sd = numbers - numbers.mean(), numbers.std()
    figures = {
        "vars": np.arange(len(names)) + 1,
        "n": numbers.count(),
        "mean": numbers.mean(),
        "sd": sd,
        "median": numbers.median(),
        "trimmed": [mean(values, trim=0.1, na_rm=True) for _, values in numbers.items()],
        "mad": [mad(values, na_rm=True) for _, values in numbers.items()],
        "min": numbers.min().fillna(np.inf),
        "max": numbers.max().fillna(-np.inf),
        "range": (numbers.max() - numbers.min()).fillna(-np.inf),
        "skew": (centred**3).mean() / sd**3,
        "kurtosis": (centred**4).mean() / sd**4 - 3,
        "se": sd / np.sqrt(numbers.count()),
    }
    left_out = [] if skew else ["skew", "kurtosis", "trimmed", "mad"]
    left_out += [] if ranges else ["median", "trimmed", "mad", "min", "max", "range"]
    return pd.DataFrame(figures).drop(columns=left_out)


def skewness(x: Any, na_rm: bool = False, type: int = 1) -> Any:
    """The skewness of a vector or of each column, of Joanes and Gill's (1998) `type` 1, 2 or 3."""
    return _shape(x, 3, na_rm, type, 0)


def kurtosis(x: Any, na_rm: bool = False, type: int = 1, excess: bool = False) -> Any:
    """As `skewness`. That of a normal distribution is 3, or with `excess` 0."""
    return _shape(x, 4, na_rm, type, 3 * excess)


def _shape(x: Any, power: int, na_rm: bool, type: int, less: int) -> Any:
    if np.ndim(x) == 2:
        found = pd.DataFrame(x).apply(_shape, args=(power, na_rm, type, less))
        return found if isinstance(x, pd.DataFrame) else found.to_numpy()
    values = column(x).astype(float)
    values = values.dropna() if na_rm else values
    centred, n = values - values.mean(skipna=False), np.float64(len(values))
    with np.errstate(invalid="ignore", divide="ignore"):
        plain = np.float64((centred**power).mean()) / (centred**2).mean() ** (power / 2)
        if type == 2 and power == 3:
            return plain * np.sqrt(n * (n - 1)) / (n - 2)
        if type == 2:
            return ((n + 1) * (plain - 3) + 6) * (n - 1) / ((n - 2) * (n - 3)) + 3 - less
        return plain * (1 - 1 / n) ** (power / 2 * (type == 3)) - less
