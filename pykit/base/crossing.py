"""Values on their way to the statements that stay in R, and what a port carries in ``data``."""

from __future__ import annotations

import json
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pykit.base.tidy.tables.groups import group_rows
from pykit.base.vectors.time_series import frequency, ts
from pykit.bridge.values import RObject, RValue, from_python, read_value, to_python
from pykit.bridge.values.tree import numbers, texts
from pykit.core.arguments import one_of

if TYPE_CHECKING:
    from pykit.core.random.stream import RandomStream

FORMS = ("vector", "matrix", "table", "tibble", "data.table", "list", "date", "ts")


def as_r(value: Any, form: str, groups: Sequence[str] = ()) -> RValue:
    """`value` for `pk.r`, as a kind of R object that Python does not tell from another.

    `form` is "vector" (with no names), "matrix", "table", "tibble", "data.table", "list", "date"
    or "ts". A tibble is grouped by the columns `groups`.
    """
    match one_of("form", form, FORMS):
        case "vector":
            return from_python(pd.Series(value).reset_index(drop=True))
        case "tibble":
            table = from_python(value.reset_index(drop=True)).of_class(
                "tbl_df", "tbl", "data.frame"
            )
            return _grouped(table, value[list(groups)]) if groups else table
        case "data.table":
            return from_python(value.reset_index(drop=True)).of_class("data.table", "data.frame")
        case "list":
            return RValue("list", [from_python(item) for item in value])
        case "ts":
            start, count = value.index[0], frequency(value)
            start = (
                round(start * count) / count if abs(start * count % 1 - 0.5) > 0.49999 else start
            )
            span = numbers([start, start + (len(value) - 1) / count, count])
            return from_python(value.to_numpy()).having({"tsp": span}).of_class("ts")
        case "date":
            days = np.atleast_1d(np.asarray(value, "M8[D]"))
            return numbers(np.where(np.isnat(days), np.nan, days.astype(float))).of_class("Date")
    axes = value.axes
    sides = [RValue("NULL") if _is_bare(axis) else texts(map(str, axis)) for axis in axes]
    labels = RValue("list", sides)
    if form == "table" or any(axis.name for axis in axes):
        labels = labels.having({"names": texts(axis.name or "" for axis in axes)})
    shape = {"dim": numbers(value.shape, "integer"), "dimnames": labels}
    array = from_python(value.to_numpy()).having(shape)
    return array.of_class("table") if form == "table" else array


def _grouped(table: RValue, keys: pd.DataFrame) -> RValue:
    """dplyr keeps a table of each group's keys and rows."""
    rows = group_rows(keys, list(keys))
    listing = RValue("list", [numbers(own + 1, "integer") for own in rows])
    listing = listing.having({"ptype": numbers([], "integer")})
    groups = as_r(keys.iloc[[own[0] for own in rows]], "tibble")
    columns = [*groups.values, listing.of_class("vctrs_list_of", "vctrs_vctr", "list")]
    noted = groups.attributes | {"names": texts([*keys, ".rows"]), ".drop": from_python(True)}
    marked = table.having({"groups": RValue("list", columns, noted)})
    return marked.of_class("grouped_df", *table.classes)


def _is_bare(axis: pd.Index) -> bool:
    return axis.dtype.kind == "i" and axis.name is None


def is_series(value: RValue) -> bool:
    return value.classes == ("ts",) and "dim" not in value.attributes


def with_nan(value: Any) -> Any:
    """What R returned, with whole numbers as floats if an NA is among them, as files are read.

    A time series becomes a Series.
    """
    if isinstance(value, RObject) and is_series(value.value):
        start, _, count = value.value.attribute("tsp")
        return ts(with_nan(to_python(value.value.of_class())), start, frequency=count)
    if isinstance(value, dict):
        return {name: with_nan(part) for name, part in value.items()}
    if isinstance(value, list):
        return [with_nan(part) for part in value]
    if isinstance(value, pd.DataFrame):
        gaps = {name: float for name, kind in value.dtypes.items() if kind == "Int64"}
        return value.astype(gaps) if gaps else value
    if str(getattr(value, "dtype", "")) != "Int64":
        return value
    return value.astype(float) if isinstance(value, pd.Series) else value.to_numpy(float)


def read_data(path: str | PathLike[str]) -> Any:
    """One of R's data sets, as `migrate` saved it."""
    return data_of(read_value(path))


def data_of(value: RValue) -> Any:
    """A data set in Python. spatstat's lists of images and patterns become dicts."""
    if {"solist", "listof"} & set(value.classes) and value.names:
        return {name: data_of(part) for name, part in value.parts().items()}
    return with_nan(to_python(value))


def read_stream(path: str | PathLike[str]) -> RandomStream:
    """The random stream at the state that `migrate` saved for a script that sets no seed."""
    from pykit.core.random.stream import RandomStream

    return RandomStream.from_state(json.loads(Path(path).read_bytes()))
