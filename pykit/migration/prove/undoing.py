"""Taking back what a translation did, when it was only a look at the values or has failed."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Iterator
from types import CellType, FunctionType
from typing import Any

import numpy as np
import pandas as pd

from pykit.migration.prove.data_sets import DataSets
from pykit.migration.translate.names import STREAM
from pykit.migration.translate.scope import Script

ARRAYS = np.ndarray | pd.DataFrame | pd.Series | pd.Categorical
_KNOWLEDGE = ("variables", "functions", "complete", "bounds", "classes", "attached", "notes")
Undo = Callable[[], None]


def values_remembered(script: Script, changing: Iterable[str], data_sets: DataSets) -> Undo:
    """Put copies in place of the R variables that may be `changing`, until it is undone."""
    namespace, before = script.namespace, dict(script.namespace)
    cells = [(cell, copy.copy(cell.cell_contents)) for cell in _cells(before.values())]
    for name in {*map(script.names, changing), STREAM} & before.keys():
        if name == STREAM or isinstance(before[name], list | dict):
            namespace[name] = copy.deepcopy(before[name])
        elif isinstance(before[name], ARRAYS):
            namespace[name] = copy.copy(before[name])

    def undo() -> None:
        for cell, held in cells:
            cell.cell_contents = held
        namespace.clear()
        namespace.update(before | data_sets.loaded(before))

    return undo


def all_remembered(script: Script, changing: Iterable[str], data_sets: DataSets) -> Undo:
    """Also what the translator knows of the script."""
    state = {name: copy.copy(getattr(script, name)) for name in _KNOWLEDGE}
    steps = [function.remembered() for function in script.functions.values()]
    steps.append(values_remembered(script, changing, data_sets))

    def undo() -> None:
        vars(script).update(state)
        for step in steps:
            step()

    return undo


def _cells(values: Iterable[Any]) -> Iterator[CellType]:
    """The variables that the port's closures keep to themselves, and that have a value."""
    for held in values:
        if isinstance(held, FunctionType) and "<locals>" in held.__qualname__:
            yield from (cell for cell in held.__closure__ or () if "empty" not in repr(cell))
