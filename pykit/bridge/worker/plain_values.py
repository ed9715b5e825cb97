"""The values of pykit's own calls to R, whose Python types never depend on a length or a name."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from pykit.bridge.values import RValue, from_python, to_python
from pykit.bridge.values.from_r import array_from_r
from pykit.bridge.values.tree import ATOMIC, named_list
from pykit.bridge.values.vectors import vector_from_r
from pykit.core.errors import RError


def to_r(value: Any) -> RValue:
    """Scalars, tuples and arrays become vectors, mappings and lists lists. An index is left out."""
    if isinstance(value, pd.DataFrame):
        return from_python(pd.DataFrame(value).reset_index(drop=True))
    if isinstance(value, Mapping):
        return named_list({str(name): to_r(item) for name, item in value.items()})
    if isinstance(value, list):
        return RValue("list", [to_r(item) for item in value])
    if isinstance(value, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        return from_python(pd.Series(value).reset_index(drop=True))
    return from_python(None if value is None else np.atleast_1d(value))


def from_r(value: RValue) -> Any:
    """Numbers are arrays whatever their length, and text is a list. Names and classes are left."""
    if value.type in ("NULL", "character"):
        return value.values
    if "data.frame" in value.classes:
        return to_python(value.of_class("data.frame")).reset_index(drop=True)
    if value.type == "list":
        items = [from_r(item) for item in value.values]
        return items if value.names is None else dict(zip(value.names, items, strict=True))
    if value.type not in ATOMIC:
        raise RError(f"R returned a {value.type}; return plain vectors and lists")
    if len(value.shape) > 1:
        return np.ascontiguousarray(array_from_r(value))
    return vector_from_r(value)
