"""Leaving just one call of a statement to R, where the rest of it has rules."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from pykit.bridge.session.session import r
from pykit.bridge.values import RObject
from pykit.migration.piece import Piece
from pykit.migration.prove.dependencies import reads_of
from pykit.migration.prove.housekeeping import called_in
from pykit.migration.prove.in_r.linking import argument_name, quoted
from pykit.migration.record.syntax import (
    Call,
    assigned_in,
    is_call,
    without_assignments,
    words_in,
)
from pykit.migration.translate.code import Code, NoRule, store, variable
from pykit.migration.translate.expressions import InnerCall
from pykit.migration.translate.names import Names, pk
from pykit.migration.translate.scope import UNKNOWN, current, emit, spare, value

# The call is run several times while the statement is proven.
_MOST_SECONDS = 0.5
_LANGUAGE = ("%>%", "|>", "+", "$", "[", "[[", "~", "(", "{")


class SingleCalls:
    """`reasons` says why each call of the statement in hand was left to R."""

    def __init__(self, names: Names) -> None:
        self._names = names
        self._replayed = 0
        self.reasons: list[str] = []

    def start(self, piece: Piece, pieces: Sequence[Piece], opaque: Collection[str]) -> None:
        self._piece, self._pieces, self._opaque, self.reasons = piece, pieces, opaque, []

    def in_r(self, call: Call, reason: NoRule) -> Code:
        piece, one = self._piece, self._piece.statement
        reads = reads_of(call, piece.reads, self._opaque & piece.reads.keys())
        possible = (
            "there is no rule for" in str(reason)
            and not self.reasons
            and call.text
            and call is not without_assignments(one.syntax)
            and is_call(one.syntax, "<-", "=")
            and not (is_call(call, *_LANGUAGE) or assigned_in(call))
            and not (one.effects.stream or one.effects.sheets or one.effects.printed)
            and not (one.effects.written or called_in(one.syntax) & {"%>%", "ggplot"})
            and one.seconds < _MOST_SECONDS
            and not any(name in self._opaque for name in reads)
            and current().before is not None
        )
        if not possible:
            raise InnerCall(*reason.args)
        self.reasons.append(str(reason))
        for earlier in self._pieces[self._replayed : -1]:
            if earlier.statement.attaches:
                r.run("\n".join(f"library({name})" for name in earlier.statement.attaches))
        self._replayed = len(self._pieces) - 1
        words = words_in(call)
        given = {argument_name(name, words): variable(self._names(name)) for name in reads}
        holder = spare(self._names(f"{call.name}.result"))
        emit(store(holder, pk.r.run(variable(quoted(call.text or "")), **given)))
        if value(holder) is UNKNOWN or isinstance(value(holder), RObject):
            raise InnerCall(*reason.args)
        return holder
