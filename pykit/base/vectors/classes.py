"""Lists to which a script has given a class of its own."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from pykit.base.values import flat


class Classed(dict[str, Any]):
    """A dict with the names of its classes, the most special first."""

    def __init__(self, parts: Mapping[str, Any], classes: Any) -> None:
        super().__init__(parts)
        self.classes = tuple(map(str, flat(classes)))

    def copy(self) -> Classed:
        return Classed(self, self.classes)

    def __repr__(self) -> str:
        return f"{'/'.join(self.classes)} {super().__repr__()}"


def first_class(classes: Any, among: Sequence[str]) -> str:
    """The first of `classes` that has a method, or "default"."""
    wider = {"integer": "numeric", "ordered": "factor"}
    tried = [name for own in flat(classes) for name in (own, wider.get(own, own))]
    return next((name for name in tried if name in among), "default")
