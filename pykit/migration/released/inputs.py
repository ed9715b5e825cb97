"""The data files of a migrated script: CSV, with an index that keeps what CSV cannot."""

from __future__ import annotations

import json
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
import shapely

from pykit.core.errors import InputError
from pykit.spatial.geometry.points import Points
from pykit.spatial.geometry.window import Window

FORMAT = 1
_INDEX = "index.json"


class SavedInputs:
    """The inputs that R prepared, by name, as `migrate` of release 0.1.0 saved them in `folder`.

    An input is a DataFrame, a vector or `Points`; one that changed in a loop is a list of them.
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
