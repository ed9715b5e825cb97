"""A survey as a table whose cells are numbers, categories or labels."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from pykit.io.tables import read_table

Survey: TypeAlias = str | os.PathLike[str] | pd.DataFrame


def read_survey(survey: Survey, **options: Any) -> pd.DataFrame:
    """Rows are numbered from 0 and headers are text. A list is ticks, and a blank no answer."""
    table = read_table(survey, **options).reset_index(drop=True).rename(columns=str)
    for name in table.columns[table.dtypes == "object"]:
        table[name] = table[name].map(_plain, na_action="ignore").infer_objects()
    for name in table.select_dtypes(["object", "string"]):
        table[name] = table[name].mask(table[name].astype("str").str.strip() == "")
    return table


def source_name(survey: Survey) -> str:
    if isinstance(survey, pd.DataFrame):
        return "a synthetic survey" if is_synthetic(survey) else "a data frame"
    return Path(survey).name


def is_synthetic(survey: Survey) -> bool:
    return isinstance(survey, pd.DataFrame) and bool(survey.attrs.get("synthetic"))


def _plain(cell: Any) -> Any:
    return ";".join(map(str, cell)) if pd.api.types.is_list_like(cell) else cell
