"""Packages' data sets, which a port carries in its folder ``data``."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from pykit.base.crossing import data_of
from pykit.bridge.values import RObject, write_value
from pykit.migration.record.recording import Recording, read_recorded
from pykit.migration.translate import names
from pykit.migration.translate.code import Code, NoRule, variable


class DataSets:
    def __init__(self, recording: Recording, folder: Path) -> None:
        self._recording, self._folder = recording, folder
        self._stems: dict[int, str] = {}
        # Those that the script uses without loading them, by their Python names.
        self.values: dict[str, Any] = {}

    def loaded(self, namespace: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in self.values.items() if name not in namespace}

    def reader(self, name: str, number: int | None) -> Code:
        """Save a recorded value, and give the code that reads it."""
        if number is None:
            raise NoRule(f"the data set {name} was not recorded")
        value = data_of(read_recorded(self._recording.path(number)))
        if isinstance(value, RObject):
            raise NoRule(f"{name} is an R {value.classes[0]}, which only R can compute with")
        self._folder.mkdir(exist_ok=True)
        stem = re.sub(r"[^\w.]", "_", name).lstrip(".")
        # Some file systems take co2 and CO2 for one name.
        if stem.casefold() in {s.casefold() for n, s in self._stems.items() if n != number}:
            stem = f"{stem}-{len(self._stems)}"
        self._stems[number] = stem
        if type(value) is pd.DataFrame and _survives(value, self._folder / f"{stem}.parquet"):
            return names.pd.read_parquet(variable(names.DATA) / f"{stem}.parquet")
        write_value(read_recorded(self._recording.path(number)), self._folder / f"{stem}.rvalue")
        return names.base.read_data(variable(names.DATA) / f"{stem}.rvalue")


def _survives(table: pd.DataFrame, path: Path) -> bool:
    try:
        table.to_parquet(path)
        pd.testing.assert_frame_equal(pd.read_parquet(path), table, check_exact=True)
    except (AssertionError, ValueError, TypeError, pa.ArrowException):
        path.unlink(missing_ok=True)
        return False
    return True
