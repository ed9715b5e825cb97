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
    without_assignments,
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
    deciding, decisive = set(_DECIDING), set[str]()
    for statement in statements:  # what is passed to the script's own function may be tested there
        if isinstance(without_assignments(statement), Definition):
            deciding |= assigned_in(statement) if _tested_in(statement, deciding) else set()
    found = []
    for statement in reversed(statements):
        tested = _tested_in(statement, deciding)
        feeds = bool(assigned_in(statement) & decisive)
        found.append(feeds or bool(tested & (_SUMMING | _made_in(statement))))
        decisive |= words_in(statement) if found[-1] else tested
    return found[::-1]


def _tested_in(statement: Syntax, deciding: set[str]) -> set[str]:
    return set().union(*(words_in(part) for part in walk(statement) if _decides(part, deciding)))


def _decides(part: Syntax, deciding: set[str]) -> bool:
    if not isinstance(part, Call):
        return False
    if part.name == "%>%":
        step = part.operands[1]
        return (step.name if isinstance(step, Call) else word(step)) in deciding
    is_of_words = part.name in _DECIDING and any(map(_is_text, part.operands))
    return part.name in deciding and not is_of_words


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
