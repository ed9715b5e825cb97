"""Python expressions that can be both run and written, so what is judged is what is written.

A template holds only pykit's own text. Everything from the script is a leaf.
"""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Constant:
    """A small value written in the code. It has a name if R worked it out."""

    value: Any
    name: str | None = None


@dataclass(frozen=True)
class Input:
    """Data that R prepared by other means, which goes to a file."""

    key: str
    name: str
    value: Any
    code: str


@dataclass(frozen=True)
class Link:
    """The result of an earlier call, by that call's position in the recording."""

    step: int


@dataclass(frozen=True)
class Seed:
    """The random state before the call."""

    state: tuple[int, ...]


Leaf = Constant | Input | Link | Seed


@dataclass(frozen=True)
class Term:
    template: str
    leaves: tuple[Leaf, ...] = ()

    def render(self, texts: Sequence[str]) -> str:
        return self.template.format(*texts)

    def evaluate(self, value_of: Callable[[Leaf], Any]) -> Any:
        import pykit

        values = {f"leaf_{number}": value_of(leaf) for number, leaf in enumerate(self.leaves)}
        return eval(self.render(list(values)), {"pk": pykit, "np": np, **values})


def term(template: str, *parts: Any) -> Term:
    """Fill each ``{}`` with a term, a leaf or a plain value."""
    terms = [_as_term(part) for part in parts]
    leaves = tuple(leaf for part in terms for leaf in part.leaves)
    return Term(template.format(*(part.template for part in terms)), leaves)


def call_term(function: str, positional: Sequence[Any], options: Mapping[str, Any]) -> Term:
    slots = ["{}"] * len(positional) + [f"{name}={{}}" for name in options]
    return term(f"{function}({', '.join(slots)})", *positional, *options.values())


def constant_of(part: Any) -> Any:
    """The value of a term that is one constant, or of a plain value; None for anything else."""
    whole = _as_term(part)
    leaf = whole.leaves[0] if whole.template == "{}" else None
    return leaf.value if isinstance(leaf, Constant) else None


def fingerprint(*values: Any) -> str:
    """Equal for equal content, whatever the columns are called."""
    digest = hashlib.blake2b(digest_size=16)
    for value in values:
        if isinstance(value, pd.DataFrame) and (value.dtypes != np.float64).any():
            kinds = [(str(dtype), getattr(dtype, "ordered", None)) for dtype in value.dtypes]
            levels = [list(getattr(dtype, "categories", ())) for dtype in value.dtypes]
            digest.update(repr((kinds, levels)).encode())
            digest.update(pd.util.hash_pandas_object(value).to_numpy().data)
        elif isinstance(value, np.ndarray | pd.DataFrame):
            array = np.ascontiguousarray(value, np.float64)
            digest.update(repr(array.shape).encode())
            digest.update(array.data)
        else:
            digest.update(repr(value).encode())
    return digest.hexdigest()


def _as_term(part: Any) -> Term:
    if isinstance(part, Term):
        return part
    return Term("{}", (part if isinstance(part, Leaf) else Constant(part),))
