"""Whether a value that Python made can go to R and be there what the script's own value was."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from pykit.base.crossing import FORMS, as_r
from pykit.bridge.values import RValue, from_python
from pykit.bridge.values.own_types import from_r
from pykit.bridge.values.tree import CODE, LISTS
from pykit.migration.record.recording import read_recorded
from pykit.migration.translate.code import Code
from pykit.migration.translate.names import base

_NUMBERS = {"integer": "double"}
_IDLE_CLASSES = {"spec_tbl_df", "AsIs"}
# Attributes that no computation depends on.
_IDLE = {"spec", "problems", "na.action", "pykit.types", "tzone", "row.names", "class", "out.attrs"}
_IDLE |= {".internal.selfref", "index"}


def crossing(holder: Code, value: Any, recorded: Path | None) -> Code | None:
    """The code that hands `value` to R in the recorded form; None if there is none."""
    theirs = recorded and read_recorded(recorded)
    if theirs and theirs.type in CODE:
        return None
    groups = groups_in(theirs) if theirs else []
    for form in (None, *FORMS):
        try:
            ours = from_python(value if form is None else as_r(value, form, groups))
        except Exception:
            continue
        if not theirs or _alike(ours, theirs):
            return holder if form is None else base.as_r(holder, form, groups=groups or None)
    return None


def groups_in(table: RValue) -> list[str]:
    """The columns that dplyr has grouped a table by."""
    groups = table.attributes.get("groups")
    return [name for name in groups.names or () if name != ".rows"] if groups else []


def _alike(ours: RValue, theirs: RValue) -> bool:
    if set(ours.classes) - _IDLE_CLASSES != set(theirs.classes) - _IDLE_CLASSES:
        return False
    if theirs.classes and "data.frame" not in theirs.classes and from_r(theirs) is not None:
        return True
    if _NUMBERS.get(ours.type, ours.type) != _NUMBERS.get(theirs.type, theirs.type):
        return False
    if set(ours.attributes) - _IDLE != set(theirs.attributes) - _IDLE:
        return False
    if ours.names != theirs.names or ours.attribute("levels") != theirs.attribute("levels"):
        return False
    if "dimnames" in theirs.attributes:
        return _alike(ours.attributes["dimnames"], theirs.attributes["dimnames"])
    if "data.frame" in theirs.classes:
        mine, yours = (side.attribute("row.names") for side in (ours, theirs))
        if isinstance(mine, list) != isinstance(yours, list):
            return False
    if theirs.type in LISTS:
        return len(ours.values) == len(theirs.values) and all(
            map(_alike, ours.values, theirs.values)
        )
    return True
