"""One statement's part of a port."""

from __future__ import annotations

import ast
from dataclasses import dataclass, field
from typing import Any

from pykit.migration.record.recording import Effects, Statement

PYTHON, R, DROPPED = "python", "r", "dropped"
NOT_CHECKED = "not-checked"
NEVER_CALLED = "it is never called and could not be translated, so it is kept as a comment"


@dataclass(eq=False)
class Piece:
    """A statement while it is being ported. Variables go by their R names."""

    statement: Statement
    number: int
    state: str = R
    reason: str = ""
    # A translation that crashed or disagreed with R, as against one that has no rule.
    fault: bool = False
    verdict: str = NOT_CHECKED
    expected: Effects = field(default_factory=Effects)
    # Its Python; for a statement in R only if all but one call of it could be translated.
    nodes: list[ast.stmt] = field(default_factory=list)
    # What must come first whatever its state: the reading of packages' data sets.
    preamble: list[ast.stmt] = field(default_factory=list)
    # The piece that last made each variable that this one may use.
    reads: dict[str, Piece] = field(default_factory=dict)
    makes: set[str] = field(default_factory=set)
    values: dict[str, Any] = field(default_factory=dict)
    # Those of its variables that hold more than data: fits, plots, functions and formulas.
    objects: set[str] = field(default_factory=set)
    # R code that any later statement in R needs to have run, such as ``library(MASS)``.
    replay: str | None = None
    # Its results change from run to run, as the time of day does.
    varies: bool = False
    # It runs in R as well, for a later statement that needs a value which cannot cross.
    needed_by: Piece | None = None
    # It was left to R after later statements had been translated on its Python values.
    given_up: bool = False
    code: str = ""

    def give_up(self, reason: str) -> None:
        self.state, self.nodes, self.reason, self.given_up = R, [], reason, True


@dataclass(frozen=True)
class Step:
    """One top-level statement of the script, and what became of it.

    Attributes
    ----------
    state : {"python", "r", "dropped"}
    verdict : str
        One of `crosscheck`'s, or "not-checked".
    reason : str
        Why it is still R, or what was not checked.
    fault : bool
        It is still R because pykit's translation crashed or disagreed with R.
    r, python : str
        Its code before and after.
    function : str
        Its outermost call, past any assignment.
    r_plots, python_plots : tuple of str
        The pictures of the plots that it finishes, in the folder ``plots``.
    """

    file: str
    line: int
    last_line: int
    state: str
    verdict: str
    reason: str
    fault: bool
    r: str
    python: str
    function: str
    r_seconds: float
    python_seconds: float | None = None
    error: float | None = None
    r_plots: tuple[str, ...] = ()
    python_plots: tuple[str, ...] = ()
