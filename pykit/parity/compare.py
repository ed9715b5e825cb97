"""Judging any Python value against R's."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import pandas as pd

from pykit.bridge.session.session import r
from pykit.core.arguments import one_of, positive
from pykit.parity.findings import Finding, findings_table, mismatch
from pykit.parity.hints.explain import explain
from pykit.parity.matching import Walk
from pykit.parity.verdicts import Judged, worst

_KINDS = ("numbers", "surface", "labels", "exact")
_NOTES = 8


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Judged):
    """How two values compare.

    Attributes
    ----------
    findings : list
        What `table` shows.
    not_compared : list of str
        The quantities that only one of two kinds of object has.
    """

    findings: list[Finding]
    not_compared: list[str]
    _data: Any = None

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each quantity: verdict, error, tolerance and note."""
        return findings_table(self.findings)

    @property
    def verdict(self) -> str:
        """The least favourable verdict in the table."""
        return worst(finding.verdict for finding in self.findings)

    @cached_property
    def hints(self) -> list[str]:
        """The causes of the differences that the values show, each with the change to make."""
        return explain(self.findings, self._data)

    def __bool__(self) -> bool:
        """So that a bare ``assert`` of it cannot pass on a difference."""
        return self.ok

    def to_frame(self) -> pd.DataFrame:
        return self.table.copy()

    def headline(self) -> str:
        noted: dict[str, list[str]] = {}
        for finding in self.findings:
            if finding.note:
                noted.setdefault(finding.note, []).append(finding.quantity)
        notes = [f"{', '.join(names)}: {note}" for note, names in noted.items()]
        if len(notes) > _NOTES:
            notes[_NOTES:] = [f"and {len(notes) - _NOTES} more notes, in .table"]
        left = [f"Not compared: {', '.join(self.not_compared)}"] if self.not_compared else []
        return "\n".join([self.verdict, *(f"Hint: {hint}" for hint in self.hints), *notes, *left])


def compare(
    ours: Any,
    theirs: Any,
    *,
    tolerance: float | None = None,
    kind: Literal["numbers", "surface", "labels", "exact"] = "numbers",
    same_order: bool = False,
    data: Any = None,
) -> Comparison:
    """Judge Python's answer against R's, and say why if they differ.

    Parameters
    ----------
    ours, theirs
        Numbers, text, dates, arrays, Series, frames, or lists and dicts of them; pykit's results;
        or a fit or test of statsmodels, SciPy or scikit-learn and R's object. Parts are matched by
        name where both sides have names. An index of whole numbers is not a name.
    tolerance : float, optional
        The relative error allowed. By default 1e-9, or what the table states for an iterative fit.
    kind : {"numbers", "surface", "labels", "exact"}
        How plain values are judged: each against itself, against the peak, as groups that may be
        numbered otherwise, or for equality.
    same_order : bool
        Whether names must also stand in the same order.
    data : optional
        What both were computed from: an array, a frame, or a tuple or dict of them. It lets
        `hints` show causes that the answers alone cannot, such as a quantile's type.
        The inputs of the last call of `pk.r` are tried anyway.

    Returns
    -------
    Comparison

    Notes
    -----
    Comparing nothing is not agreement. An estimate near zero is judged against its standard error,
    and a p-value by its logarithm.

    The hints know these causes:

    - Arrays and tables: n against n − 1, counting from 0, a flipped sign, another order of rows, a
      transpose, skipped NA, rounding, single precision and a quantile's type.
    - Tests: pooled against Welch, a continuity correction, and exact against approximate.
    - Models: another reference level or contrast, an aliased term, the type of sums of squares, t
      against normal, scikit-learn's default penalty and unscaled components.

    Examples
    --------
    >>> import numpy as np
    >>> import pykit as pk
    >>> pk.compare({"mean": 0.1 + 0.2}, {"mean": 0.3}).verdict
    'close'
    >>> check = pk.compare(np.var([2, 4, 9]), 13)
    >>> check.ok, check.hints
    (False, ['Ours divides by n and theirs by n − 1, with n = 3: pass ddof=1.'])
    """
    if tolerance is not None:
        tolerance = positive("tolerance", tolerance, or_zero=True)
    walk = Walk(tolerance, one_of("kind", kind, _KINDS), same_order)
    findings = list(walk.findings(ours, theirs))
    empty = all(f.quantity == "value" and f.sides and not f.sides[0].array.size for f in findings)
    if (ours is None and theirs is None) or (empty and all(f.error == 0 for f in findings)):
        findings = [mismatch("value", "there is nothing to compare")]
    return Comparison(findings, walk.not_compared, (data, r.last_inputs))
