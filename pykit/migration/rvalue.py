"""R values as the recorder describes them."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pykit.bridge.worker.process import R_MISSING_INTEGER


class Unsupported(Exception):
    """A call that the twin cannot honour. The message is the reason."""


@dataclass(frozen=True)
class RValue:
    """One value. Its long vectors stay in the recording's folder until they are asked for."""

    description: dict[str, Any] | None
    folder: Path

    @property
    def type(self) -> str:
        return self._field("type", "NULL")

    @property
    def is_null(self) -> bool:
        return self.description is None

    @property
    def is_numeric(self) -> bool:
        return self.type in ("double", "integer", "logical") and not self.inherits("factor")

    @property
    def text(self) -> str | None:
        """A formula's code, or the name of a function that has a twin."""
        return self._field("name")

    @property
    def kind(self) -> str:
        """What a message calls this value."""
        classes = self.attribute("class")
        if self.type == "closure":
            return "function"
        return self.type if classes.is_null else classes.strings()[0]

    def attribute(self, name: str) -> RValue:
        return RValue(self._field("attributes", {}).get(name), self.folder)

    def inherits(self, *names: str) -> bool:
        classes = self.attribute("class")
        return not classes.is_null and any(name in names for name in classes.strings())

    def elements(self) -> list[RValue]:
        return [RValue(item, self.folder) for item in self._field("items", [])]

    def names(self) -> list[str]:
        names = self.attribute("names")
        return [] if names.is_null else names.strings()

    def __getitem__(self, name: str) -> RValue:
        """A list's element, or NULL as in R."""
        named = dict(zip(self.names(), self.elements(), strict=False))
        return named.get(name, RValue(None, self.folder))

    def strings(self) -> list[Any]:
        if self.type != "character":
            raise Unsupported(f"is of class {self.kind}, where text was expected")
        return self._field("values")

    def numbers(self) -> np.ndarray:
        """Floats in R's shape, with NaN for NA. A factor gives its codes."""
        if (inline := self._field("numbers")) is not None:
            flat = np.array(inline.replace("NA", "nan").split(), dtype=float)
        elif name := self._field("file"):
            flat = np.fromfile(self.folder / name, "<f8" if self.type == "double" else "<i4")
            if self.type != "double":
                flat = np.where(flat == R_MISSING_INTEGER, np.nan, flat)
        else:
            raise Unsupported(f"is of class {self.kind}, where numbers were expected")
        shape = self.attribute("dim")
        return flat if shape.is_null else flat.reshape(shape.integers(), order="F")

    def integers(self) -> np.ndarray:
        return self.numbers().astype(np.int64)

    def column(self) -> Any:
        """A vector with its type kept: factor, text, logical or number."""
        if self.type == "character":
            return pd.Categorical(self.strings())
        values = self.numbers().ravel(order="F")
        if self.inherits("factor"):
            codes = np.nan_to_num(values).astype(np.int64) - 1
            levels = self.attribute("levels").strings()
            if None in levels:
                raise Unsupported("has a factor with NA as a level")
            return pd.Categorical.from_codes(codes, levels, ordered=self.inherits("ordered"))
        return pd.array(values, dtype="boolean") if self.type == "logical" else values

    def frame(self) -> pd.DataFrame:
        """A data frame, matrix or vector as a table."""
        if self.inherits("data.frame"):
            columns = [column.column() for column in self.elements()]
            if len({len(column) for column in columns}) > 1:
                raise Unsupported("has a column that is itself a matrix")
            names = self.names()
        else:
            matrix = self.numbers()
            if matrix.ndim > 2:
                raise Unsupported(f"has {matrix.ndim} dimensions")
            columns = list(matrix.reshape(len(matrix), -1).T)
            labels = self.attribute("dimnames").elements()[1:2]
            names = labels[0].strings() if labels and not labels[0].is_null else []
        if len(set(names) - {"", None}) != len(columns):
            names = [f"V{number + 1}" for number in range(len(columns))]
        return pd.DataFrame(dict(zip(names, columns, strict=True)))

    def _field(self, name: str, default: Any = None) -> Any:
        return (self.description or {}).get(name, default)
