"""Choosing columns.

A choice is a name, a position from 1, a function from a frame to names, or a list of choices.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.text.patterns import regex
from pykit.base.values import flat, sort_of
from pykit.core.errors import InputError

Chooser = Callable[[pd.DataFrame], list[str]]


@dataclass(frozen=True)
class _Without:
    choice: Any


def selected(frame: pd.DataFrame, *choices: Any) -> list[str]:
    """The names of the chosen columns, each once, in the order chosen."""
    names: list[str] = []
    for at, choice in enumerate(choices):
        if isinstance(choice, int | float | np.number) and choice < 0:
            choice = _Without(-choice)
        if isinstance(choice, _Without):
            unwanted = set(selected(frame, choice.choice))
            names = [name for name in (names if at else frame) if name not in unwanted]
        else:
            names += _names(frame, choice)
    return list(dict.fromkeys(names))


def _names(frame: pd.DataFrame, choice: Any) -> list[str]:
    if callable(choice):
        return list(choice(frame))
    if isinstance(choice, str):
        if choice not in frame:
            raise InputError(f"there is no column {choice!r}; there are {list(frame)}")
        return [choice]
    if isinstance(choice, int | float | np.number):
        if choice > frame.shape[1]:
            raise InputError(f"there is no column {choice:g}; there are {frame.shape[1]}")
        return [frame.columns[int(choice) - 1]] if choice else []
    return [] if choice is None else selected(frame, *choice)


def select(frame: pd.DataFrame, *choices: Any) -> pd.DataFrame:
    """The chosen columns."""
    return frame[selected(frame, *choices)]


def matrix_column(frame: pd.DataFrame, name: str) -> Any:
    """The matrix whose columns `aggregate` has named `name`, a dot and a label or a number.

    >>> matrix_column(pd.DataFrame({"g": ["a"], "x.mean": [2.0], "x.sd": [0.5]}), "x")
       mean   sd
    0   2.0  0.5
    """
    own = select(frame, starting_with(f"{name}.", ignore_case=False)).reset_index(drop=True)
    own = own.rename(columns=lambda column: column.removeprefix(f"{name}."))
    is_numbered = list(own) == [str(at + 1) for at in range(own.shape[1])]
    return own.to_numpy() if is_numbered else own


def all_but(*choices: Any) -> Any:
    """Takes these columns from those chosen before it, or from all if it comes first."""
    return _Without(choices)


def everything(frame: pd.DataFrame) -> list[str]:
    """Chooses every column."""
    return list(frame)


def last_column(frame: pd.DataFrame) -> list[str]:
    """Chooses the last column."""
    return list(frame)[-1:]


def columns_from(first: Any, last: Any) -> Chooser:
    """Chooses two columns and those between them."""

    def choose(frame: pd.DataFrame) -> list[str]:
        names = list(frame)
        start, end = (names.index(selected(frame, side)[0]) for side in (first, last))
        return names[start : end + 1] if start <= end else names[end : start + 1][::-1]

    return choose


def matching(patterns: Any, ignore_case: bool = True) -> Chooser:
    """Chooses the columns whose names match a regular expression, or each of several in turn."""
    searches = [regex(pattern, ignore_case=ignore_case).search for pattern in flat(patterns)]
    return lambda frame: [name for search in searches for name in frame if search(name)]


def containing(texts: Any, ignore_case: bool = True) -> Chooser:
    """Chooses the columns whose names contain this text."""
    return matching([re.escape(text) for text in flat(texts)], ignore_case)


def starting_with(texts: Any, ignore_case: bool = True) -> Chooser:
    """Chooses the columns whose names start with this text."""
    return matching([f"^{re.escape(text)}" for text in flat(texts)], ignore_case)


def ending_with(texts: Any, ignore_case: bool = True) -> Chooser:
    """Chooses the columns whose names end with this text."""
    return matching([f"{re.escape(text)}$" for text in flat(texts)], ignore_case)


def any_of(names: Any) -> Chooser:
    """Chooses those of these columns that there are."""
    return lambda frame: [name for name in flat(names) if name in frame]


def columns_where(test: Callable[[pd.Series], Any]) -> Chooser:
    """Chooses the columns that pass a test."""
    return lambda frame: [name for name, values in frame.items() if test(values)]


def of_type(sort: str) -> Chooser:
    """Chooses the columns that hold "number", "text", "factor", "logical" or "time" values."""
    return columns_where(lambda values: sort_of(flat(values.iloc[:0])) == sort)


def in_both(first: Any, second: Any) -> Chooser:
    """Chooses the columns that both choices have."""
    return lambda frame: [n for n in selected(frame, first) if n in selected(frame, second)]


def relocate(
    frame: pd.DataFrame, columns: Any, *, before: Any = None, after: Any = None
) -> pd.DataFrame:
    """The frame with these columns moved to its front, or `before` or `after` others."""
    names, moved = list(frame), selected(frame, columns)
    if after is not None:
        place = max(map(names.index, selected(frame, after))) + 1
    else:
        place = 0 if before is None else min(map(names.index, selected(frame, before)))
    front, back = ([n for n in part if n not in moved] for part in (names[:place], names[place:]))
    return frame[[*front, *moved, *back]]


def rename_with(
    frame: pd.DataFrame, change: Callable[[Any], Any], columns: Any = everything
) -> pd.DataFrame:
    """The frame with the names of these columns, all at once, put through `change`."""
    names = selected(frame, columns)
    changed = flat(change(np.array(names, object))) if names else []
    return frame.rename(columns=dict(zip(names, changed, strict=True)))
