"""Where a sum's last digit can decide something: a permutation's tie, a rank or a rounding."""

from __future__ import annotations

from collections.abc import Sequence

from pykit.migration.record.syntax import (
    Call,
    Constant,
    Definition,
    Syntax,
    assigned_in,
    walk,
    word,
    words_in,
)

_SUMMING = {"sum", "mean", "sd", "var", "rowSums", "rowMeans", "colSums", "colMeans"}
_DECIDING = {
    *("==", "!=", "<", "<=", ">", ">=", "%in%", "match", "identical", "cut", "findInterval"),
    *("rank", "unique", "duplicated", "table", "ecdf", "which.max", "which.min"),
    *("round", "floor", "ceiling", "trunc", "sign"),
}


def deciding_statements(statements: Sequence[Syntax]) -> list[bool]:
    """For each, whether a sum in it may reach such a decision. It errs towards yes."""
    decisive: set[str] = set()
    found = []
    for statement in reversed(statements):
        tested = _tested_in(statement)
        feeds = bool(assigned_in(statement) & decisive)
        found.append(feeds or bool(tested & (_SUMMING | _made_in(statement))))
        decisive |= words_in(statement) if found[-1] else tested
    return found[::-1]


def _tested_in(statement: Syntax) -> set[str]:
    return set().union(*map(words_in, filter(_decides, walk(statement))))


def _decides(part: Syntax) -> bool:
    if not isinstance(part, Call):
        return False
    if part.name == "%>%":
        step = part.operands[1]
        return (step.name if isinstance(step, Call) else word(step)) in _DECIDING
    return part.name in _DECIDING and not any(map(_is_text, part.operands))


def _made_in(statement: Syntax) -> set[str]:
    """The variables, parameters and columns that it may fill."""
    names = assigned_in(statement)
    for part in walk(statement):
        if isinstance(part, Definition):
            names |= assigned_in(part.body) | {name for name, _ in part.parameters}
        elif isinstance(part, Call):
            names |= {tag for tag, _ in part.arguments if tag}
    return names


def _is_text(operand: Syntax) -> bool:
    return isinstance(operand, Constant) and operand.type == "character"
