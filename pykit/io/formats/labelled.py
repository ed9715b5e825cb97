"""SPSS and Stata files through pyreadstat, and value labels of any format."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from pykit.core.extras import import_extra
from pykit.io.values import relabel


def read_labelled(path: Path, encoding: str | None) -> pd.DataFrame:
    """The table, with declared missing values missing and value labels as categories."""
    readstat = import_extra("pyreadstat", "files", "reading SPSS and Stata files")
    if path.suffix.lower() == ".dta":
        frame, about = readstat.read_dta(path, encoding=encoding, disable_datetime_conversion=True)
        forms = about.original_variable_types
        # pyreadstat takes some of Stata's time formats for others, or counts them from 1970.
        if dated := [name for name in frame if forms[name].startswith(("%t", "%d"))]:
            frame[dated] = pd.read_stata(path, columns=dated, convert_categoricals=False)
    else:
        frame, about = readstat.read_sav(path, encoding=encoding)
    for name, labels in about.variable_value_labels.items():
        frame[name] = with_labels(frame[name], labels, about.variable_measure[name] == "ordinal")
    return frame


def with_labels(column: pd.Series, labels: Mapping[Any, str], ordered: bool = False) -> pd.Series:
    """Codes as categories in the order of the codes, if most of them have a label."""
    codes = set(column.dropna()) - {""}
    # An age with 99 labelled "refused", or a scale with only its ends named, stays a number.
    if 2 * len(codes & set(labels)) <= len(codes):
        return column
    low, high = min(codes), max(codes)
    alike = (code for code in labels if isinstance(code, str) == isinstance(low, str))
    levels = sorted(codes | {code for code in alike if low < code < high})
    column = column.where(column.isin(levels)).astype(pd.CategoricalDtype(levels, ordered))
    return relabel(column, [labels.get(code, str(code).removesuffix(".0")) for code in levels])
