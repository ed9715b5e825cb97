"""Any R value as a tree, with nothing converted."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

NA_INTEGER = -(2**31)
# R's NA is the NaN whose low word is 1954. This is its quiet form, on which NumPy does not warn.
NA_REAL = np.array(0x7FF8_0000_0000_07A2, np.uint64).view(np.float64)[()]

DTYPES = {"logical": "<i4", "integer": "<i4", "double": "<f8", "complex": "<c16", "raw": "u1"}
ATOMIC = (*DTYPES, "character")
LISTS = ("list", "pairlist", "expression")
CODE = ("closure", "builtin", "special", "language", "symbol")


@dataclass(eq=False, repr=False)
class RValue:
    """One R value.

    Attributes
    ----------
    type : str
        R's `typeof`; or "omitted" for a value that stayed in R or was nested too deeply.
    values
        Numbers, logicals and bytes: a flat array in R's order, with R's own NA (see `missing`).
        Text: a list of str and None. A list: a list of RValue. Functions and calls: their code.
        Otherwise None.
    attributes : dict of RValue
        Automatic row names are in R's compact form, (NA, ±rows).
    printed, estimates
        What R prints for an object, and what the R generic `estimates` gives for it.
    handle : int or None
        The number under which a live session keeps the object.
    """

    type: str
    values: Any = None
    attributes: dict[str, RValue] = field(default_factory=dict)
    printed: str | None = None
    estimates: RValue | None = None
    handle: int | None = None

    @property
    def classes(self) -> tuple[str, ...]:
        """The attribute `class`, which plain vectors and lists lack."""
        return tuple(self.attribute("class") or ())

    @property
    def names(self) -> list[str] | None:
        sides = self.attribute("dimnames")
        if self.type == "list" and sides and len(sides) == 1:  # as tapply gives
            return sides[0].values
        return self.attribute("names")

    @property
    def shape(self) -> tuple[int, ...]:
        sides = self.attribute("dim")
        return (len(self.values),) if sides is None else tuple(sides.tolist())

    @property
    def missing(self) -> np.ndarray:
        """Where a vector is NA. A NaN that is not NA does not count."""
        if self.type == "character":
            return np.array([text is None for text in self.values], bool)
        if self.type in ("double", "complex"):
            real = np.ascontiguousarray(self.values.real)
            return np.isnan(real) & (real.view(np.uint64) & 0xFFFF_FFFF == 1954)
        return self.values == NA_INTEGER

    def attribute(self, name: str) -> Any:
        """The values of an attribute, or None."""
        return self.attributes[name].values if name in self.attributes else None

    def parts(self) -> dict[str, RValue]:
        """A list's items by name. Of two with one name the first counts, as in R."""
        found: dict[str, RValue] = {}
        for name, item in zip(self.names or (), self.values, strict=False):
            found.setdefault(name, item)
        return found

    def having(self, attributes: dict[str, RValue]) -> RValue:
        return RValue(self.type, self.values, self.attributes | attributes)

    def of_class(self, *classes: str) -> RValue:
        return self.having({"class": texts(classes)})

    def __repr__(self) -> str:
        size = f" of length {len(self.values)}" if self.type in ATOMIC + LISTS else ""
        return f"<R {'/'.join(self.classes) or self.type}{size}>"


def texts(values: Iterable[str | None]) -> RValue:
    return RValue("character", list(values))


def numbers(values: Any, type: str = "double") -> RValue:
    """A vector, or from an array of two or more dimensions a matrix or array."""
    array = np.asarray(values, DTYPES[type])
    shape = {"dim": numbers(array.shape, "integer")} if array.ndim > 1 else {}
    return RValue(type, array.ravel(order="F"), shape)


def named_list(items: dict[str, RValue]) -> RValue:
    return RValue("list", list(items.values()), {"names": texts(items)})
