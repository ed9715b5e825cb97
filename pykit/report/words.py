"""Phrases that every page and print-out words in the same way."""

from __future__ import annotations

import math
from collections.abc import Iterable

import pandas as pd

_ENGINE_NAMES = {"r": "R"}
_AGREEMENT = {
    "identical": "agrees with {} exactly",
    "close": "agrees with {}",
    "relabelled": "agrees with {}, under other labels",
    "tie": "differs from {} only by a tie",
    "known-defect": "differs from {} only by its known defect",
    "different": "differs from {}",
}


def counted(count: int, noun: str) -> str:
    """A count with its noun.

    >>> counted(1, "trip"), counted(1200, "trip")
    ('1 trip', '1,200 trips')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shortened(label: str, longest: int = 32) -> str:
    """A label that fits beside an axis.

    >>> shortened("Household income", 11)
    'Household…'
    """
    return label if len(label) <= longest else f"{label[: longest - 1].rstrip()}…"


def agreement(verdict: str, error: float | None = None, engines: Iterable[str] = ("r",)) -> str:
    """A verdict for a reader, with the relative error where that says something.

    >>> agreement("close", 2.2e-16), agreement("different", 0.031)
    ('agrees with R to 2.2e-16', 'differs from R by 3.1%')
    """
    names = dict.fromkeys(_ENGINE_NAMES.get(engine, engine) for engine in engines)
    words = _AGREEMENT[verdict].format(" and ".join(names))
    if not error or not math.isfinite(error):
        return words
    percent = float(f"{100 * error:.2g}")
    return words + {"close": f" to {error:.2g}", "different": f" by {percent:g}%"}.get(verdict, "")


def agreement_of(verdict: str, tables: Iterable[pd.DataFrame]) -> str:
    """The same for whole cross-checks, from the rows of their tables that decide `verdict`."""
    rows = pd.concat(tables)
    if verdict not in ("identical", "close"):
        rows = rows[rows["verdict"] == verdict]
    return agreement(verdict, rows["error"].max(), rows["engine"])
