"""The samples that a test is given: as vectors, or as a formula with its data."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.models.formulas.design import Design
from pykit.base.models.formulas.variables import as_variable, is_labels, numbers
from pykit.base.vectors.factors import factor
from pykit.core.errors import InputError


def sample_of(x: Any) -> np.ndarray:
    values = as_variable(x)
    if is_labels(values):
        raise InputError("the test needs numbers, and was given text or a factor")
    return numbers(values).ravel("F")


def present(x: Any) -> np.ndarray:
    values = sample_of(x)
    return values[~np.isnan(values)]


def complete_pairs(x: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
    x, y = sample_of(x), sample_of(y)
    if len(x) != len(y):
        raise InputError(f"paired samples must have one length, got {len(x)} and {len(y)}")
    both = ~(np.isnan(x) | np.isnan(y))
    return x[both], y[both]


def name_of(*given: Any, link: str = " and ") -> str:
    """What to call the data in print: the formula, or the columns' names if all have one."""
    if isinstance(given[0], str):
        return given[0]
    names = [getattr(x, "name", None) for x in given if x is not None]
    return link.join(names) if all(isinstance(name, str) for name in names) else ""  # type: ignore[arg-type]


def groups_of(x: Any, by: Any = None, data: Any = None) -> dict[str, np.ndarray]:
    """Each group's values: from a formula, from values and their groups, or from a list."""
    if isinstance(x, str):
        design = Design(x, data)
        if len(design.frame) != 2:
            raise InputError(f"the formula must be like response ~ group, got {x!r}")
        x, by = design.frame.values()
    if by is None:
        parts = x.items() if isinstance(x, Mapping | pd.DataFrame) else enumerate(x, 1)
        return {str(name): present(part) for name, part in parts}
    values, groups = sample_of(x), factor(as_variable(by))
    if len(values) != len(groups):
        raise InputError(f"there are {len(values)} values and {len(groups)} labels of groups")
    found = {name: present(values[groups.codes == at]) for at, name in enumerate(groups.categories)}
    return {name: part for name, part in found.items() if len(part)}


def several_groups(x: Any, by: Any, data: Any, least: int = 1) -> list[np.ndarray]:
    groups = list(groups_of(x, by, data).values())
    if len(groups) < 2 or min(map(len, groups)) < least:
        raise InputError(f"the test needs two or more groups of {least} or more values")
    return groups


def one_or_two(x: Any, y: Any, data: Any, paired: bool = False) -> dict[str, np.ndarray]:
    """One sample, two, or the differences of pairs, without what is missing."""
    if isinstance(x, str):
        if len(groups := groups_of(x, None, data)) != 2 or paired:
            raise InputError(f"{x!r} must give two unpaired groups, and gives {len(groups)}")
        return groups
    if paired:
        return {"x": np.subtract(*complete_pairs(x, y))}
    return {"x": present(x)} if y is None else {"x": present(x), "y": present(y)}
