"""Sums whose terms cancel, as residuals do, so that only rounding is left of them.

Such a sum has no digits of its own. It agrees with R's if both are zero beside its terms.
"""

from __future__ import annotations

import ast
import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from pykit.migration.translate.names import IMPORTS
from pykit.parity.findings import CANCELLED

_SUMS = ("sum", "mean", "col_sums", "col_means", "row_sums", "row_means")


@dataclass(frozen=True)
class Cancelled:
    """A sum, or an array of them. Below `noise` each is zero."""

    total: Any
    noise: np.ndarray

    def beside(self, theirs: Any) -> Any:
        """`total`, with R's number wherever both are zero."""
        ours, yours = np.asarray(self.total, float), np.asarray(theirs)
        if yours.dtype.kind != "f" or yours.size != ours.size:
            return self.total
        yours = yours.reshape(ours.shape)
        numbers = np.where(np.maximum(abs(ours), abs(yours)) <= self.noise, yours, ours)
        if not ours.ndim:
            return float(numbers)
        same = copy.copy(self.total)
        same[:] = numbers
        return same


def take_terms(node: ast.expr, instead: ast.expr) -> ast.expr | None:
    """If `node` is a sum or a mean, its terms, in whose place it now has `instead`."""
    match node:
        case ast.Call(ast.Attribute(terms, name) as method, arguments) if name in _SUMS:
            if ast.unparse(terms) not in IMPORTS:
                method.value = instead
                return terms
            if len(arguments) == 1 and not isinstance(terms := arguments[0], ast.Starred):
                arguments[0] = instead
                return terms
    return None


def judged_as(total: Any, terms: Any, add_up: Callable[[Any], Any]) -> Any:
    """`total`, which is what `add_up` made of `terms`, as `Cancelled` if it is."""
    try:
        if np.asarray(total).dtype.kind != "f":
            return total
        noise = CANCELLED * np.asarray(add_up(abs(terms)), float)
    except (TypeError, ValueError):
        return total
    noise = np.where(np.isfinite(noise), noise, 0)
    return Cancelled(total, noise) if np.any(np.abs(np.asarray(total)) < noise) else total
