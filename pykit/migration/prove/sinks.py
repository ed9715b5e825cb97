"""Which of a script's sinks Python takes over. What goes to one is judged as it is printed."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import replace

from pykit.base.files.sinks import OPEN
from pykit.migration.piece import PYTHON, Piece
from pykit.migration.record.recording import Effects, Statement
from pykit.migration.record.syntax import Call, Constant, Syntax, is_call, words_in

_CHANGING = {"sink", "closeAllConnections"}
_IN_R = "its output goes to a sink, which stays in R"


def opener_of(piece: Piece, pieces: Sequence[Piece]) -> Piece | None:
    """The earlier statement whose sink `piece` prints to, or closes."""
    before = reversed(pieces[: piece.number])
    held = list(itertools.takewhile(lambda p: p.statement.diverted or p.statement.sources, before))
    return next((one for one in reversed(held) if one.statement.diverted), None)


def why_in_r(piece: Piece, opener: Piece | None, statements: Sequence[Statement]) -> str | None:
    """A sink is opened, filled and closed by one side, but R prints through Python's."""
    one = piece.statement
    if opener is None:
        if one.diverted and not _is_plain(statements[piece.number :]):
            return "only one sink at a time is ported, opened on a path and closed by sink()"
    elif opener.state != PYTHON and (one.effects.printed or not is_call(one.syntax, "<-", "=")):
        return _IN_R
    return None


def _is_plain(statements: Sequence[Statement]) -> bool:
    first, *rest = statements
    for one in rest:
        if not (one.diverted or one.sources):
            return bool(first.sink) and _only_closes(one.syntax)
        if words_in(one.syntax) & _CHANGING:
            return False
    return bool(first.sink)


def _only_closes(syntax: Syntax) -> bool:
    if not (isinstance(syntax, Call) and syntax.name == "sink"):
        return False
    return all(isinstance(item, Constant) for item in syntax.operands)


def expected_of(piece: Piece, opener: Piece | None) -> Effects:
    """Without the sink's file, or without the output if that reaches only a file of R's."""
    sink, expected = (opener or piece).statement.sink, piece.expected
    if sink is None:
        return expected
    if opener and opener.state != PYTHON:
        return expected if sink.split else replace(expected, shown=[], texts=[""], printed="")
    return replace(expected, written={p: n for p, n in expected.written.items() if p != sink.path})


def fill(text: str) -> None:
    """Give Python's sink what a proof kept from it, since the script may read its file."""
    if OPEN:
        OPEN[-1].file.write(text)
