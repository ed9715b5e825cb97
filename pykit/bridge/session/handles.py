"""Objects that stay in R."""

from __future__ import annotations

import functools
import weakref
from collections.abc import Callable, Iterator
from typing import Any

from pykit.bridge.values import RObject, RValue, from_python, to_python
from pykit.bridge.values.tree import LISTS
from pykit.bridge.worker.client import Worker
from pykit.core.errors import EngineError


class Handle(RObject):
    """An object in the live R session, such as a fitted model.

    It prints as in R, gives its parts by ``handle["name"]``, and can be passed back. It lasts as
    long as that session. A pickled handle is an `RObject`, which needs no R.
    """

    def __init__(
        self, outline: RValue, worker: Worker, ask: Callable[..., Any], released: list[int]
    ) -> None:
        super().__init__(outline)
        self._worker, self._ask = worker, ask
        assert outline.handle is not None
        weakref.finalize(self, released.append, outline.handle)

    def reference(self, worker: Worker) -> RValue:
        """What stands for it in a request to `worker`."""
        if worker is not self._worker:
            raise EngineError(
                f"this {self.classes[0]} was in an R session that has ended (by a restart, a "
                "crash, a time limit or Ctrl-C); run the code that made it again"
            )
        return RValue("omitted", handle=self._value.handle)

    @functools.cached_property
    def value(self) -> RValue:
        return self._ask("same", {"x": self}, whole=True)

    @property
    def attributes(self) -> dict[str, Any]:
        return self._ask("attributes", {"x": self}) or {}

    @property
    def estimates(self) -> dict[str, Any]:
        return self._ask("estimates", {"x": self}) or {}

    def __getitem__(self, key: str | int) -> Any:
        if isinstance(key, str):
            self._require(key)
        elif not -(size := self._ask("size", {"x": self})) <= key < size:
            raise IndexError(f"this R {self.classes[0]} has {size} parts, so none is at {key}")
        return self._ask("part", {"x": self, "key": key})

    def __repr__(self) -> str:
        if self._worker.process.poll() is not None:
            return f"<R {self.classes[0]}, from a session that has ended>"
        return self._ask("print", {"x": self})

    def __copy__(self) -> Handle:
        return self

    def __deepcopy__(self, memo: Any) -> Handle:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return RObject, (self.value,)


def received(value: RValue, worker: Worker, ask: Callable[..., Any], released: list[int]) -> Any:
    unused = set(_handles_in(value))

    def wrap(node: RValue) -> RObject:
        if node.handle is None:
            return RObject(node)
        unused.discard(node.handle)
        return Handle(node, worker, ask, released)

    try:
        return to_python(value, wrap)
    finally:
        released.extend(unused)


class Items(list[Any]):
    """Positional arguments, which stay a list where `from_python` would make a vector."""


def sendable(value: Any, worker: Worker) -> RValue:
    if isinstance(value, Items):
        return RValue("list", [sendable(item, worker) for item in value])
    return from_python(
        value, lambda item: item.reference(worker) if isinstance(item, Handle) else item.value
    )


def _handles_in(value: RValue) -> Iterator[int]:
    if value.handle is not None:
        yield value.handle
    elif value.type in LISTS:
        for item in value.values:
            yield from _handles_in(item)
