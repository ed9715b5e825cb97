"""The data files of a migrated script: CSV, with an index that keeps what CSV cannot."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shapely

from pykit.core.errors import InputError
from pykit.report.writers import write_csv, write_json
from pykit.spatial.geometry.points import Points
from pykit.spatial.geometry.window import Window

FORMAT = 1
_INDEX = "index.json"


@dataclass(frozen=True)
class Plain:
    """A list too long to write in the code, such as a random state. It is saved as JSON."""

    values: list[Any]


class SavedInputs:
    """The inputs that R prepared, by name, as `migrate` saved them in `folder`.

    An input is a DataFrame, a vector or `Points`; one that changed in a loop is a list of them.

    Examples
    --------
    >>> import pykit as pk
    >>> _ = Path("a.R").write_text("flowers <- iris[1:4]; z <- scale(flowers)")
    >>> _ = pk.migrate("a.R").save("ported")
    >>> pk.SavedInputs("ported/data")["flowers"].shape
    (150, 4)
    """

    def __init__(self, folder: str | PathLike[str]) -> None:
        self._folder = Path(folder)
        self._entries = read_versioned(self._folder / _INDEX, FORMAT)["inputs"]

    def __getitem__(self, name: str) -> Any:
        entry = self._entries[name]
        return [self._load(one) for one in entry] if isinstance(entry, list) else self._load(entry)

    def _load(self, entry: dict[str, Any]) -> Any:
        if entry["kind"] == "list":
            return json.loads((self._folder / entry["file"]).read_text(encoding="utf-8"))
        types = entry["columns"]
        frame = pd.read_csv(
            self._folder / entry["file"],
            header=0,
            names=list(types),
            dtype="str",  # numbers too: the reader's own parser can change a last digit
            keep_default_na=False,
            na_values=[""],
            skip_blank_lines=False,
        )
        for name, kind in types.items():
            if isinstance(kind, dict):
                labels = frame[name].str.removeprefix("'")
                frame[name] = pd.Categorical(labels, kind["levels"], ordered=kind["ordered"])
            elif kind == "boolean":
                frame[name] = (
                    frame[name].str.lower().map({"true": True, "false": False}).astype(kind)
                )
            else:
                frame[name] = frame[name].astype(kind)
        if entry["kind"] == "points":
            window = Window(tuple(entry["bounds"]), shapely.from_wkt(entry["polygon"]))
            return Points(frame["x"], frame["y"], weights=frame.get("weight"), window=window)
        return frame["value"].to_numpy() if entry["kind"] == "vector" else frame


def read_versioned(path: Path, newest: int) -> dict[str, Any]:
    content = json.loads(path.read_text(encoding="utf-8"))
    if content.get("format") not in range(1, newest + 1):
        raise InputError(
            f"{path} has format {content.get('format')}, and this pykit reads up to {newest}"
        )
    return content


def save_inputs(inputs: Mapping[str, Any], folder: Path) -> None:
    folder.mkdir()
    entries: dict[str, Any] = {}
    for name, value in inputs.items():
        # Some file systems take x.csv and X.csv for one file.
        clashes = sum(name.casefold() == earlier.casefold() for earlier in ["index", *entries])
        stem = f"{name}-{clashes + 1}" if clashes else name
        if isinstance(value, Plain):
            entries[name] = {"file": f"{stem}.json", "kind": "list"}
            (folder / f"{stem}.json").write_text(json.dumps(value.values), encoding="utf-8")
        elif isinstance(value, list):
            (folder / stem).mkdir()
            entries[name] = [_save(v, folder, f"{stem}/{i}.csv") for i, v in enumerate(value)]
        else:
            entries[name] = _save(value, folder, f"{stem}.csv")
    write_json({"format": FORMAT, "inputs": entries}, folder / _INDEX)


def describe(value: Any) -> str:
    if isinstance(value, Plain):
        return f"a list of {len(value.values):,}"
    if isinstance(value, list):
        return f"one for each of {len(value)} calls"
    if isinstance(value, Points):
        return f"{len(value.x):,} points and their window"
    return " by ".join(f"{size:,}" for size in value.shape) + " values"


def _save(value: Any, folder: Path, file: str) -> dict[str, Any]:
    entry: dict[str, Any] = {"file": file, "kind": "table"}
    if isinstance(value, Points):
        polygon = shapely.to_wkt(value.window.polygon, rounding_precision=-1)
        entry |= {"kind": "points", "bounds": value.window.bounds, "polygon": polygon}
        weights = {} if value.weights is None else {"weight": value.weights}
        value = pd.DataFrame({"x": value.x, "y": value.y, **weights})
    elif isinstance(value, np.ndarray):
        entry["kind"], value = "vector", pd.DataFrame({"value": value})
    entry["columns"] = {name: _column_type(dtype) for name, dtype in value.dtypes.items()}
    write_csv(value.apply(_marked), folder / file)
    return entry


def _column_type(dtype: Any) -> Any:
    if isinstance(dtype, pd.CategoricalDtype):
        return {"levels": list(dtype.categories), "ordered": bool(dtype.ordered)}
    return str(dtype)


def _marked(column: pd.Series) -> pd.Series:
    """Reading removes one leading apostrophe, which is also what guards against formulas."""
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return column
    return column.cat.rename_categories(lambda level: f"'{level}" if level[:1] in "'" else level)
