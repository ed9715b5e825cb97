"""R's syntax trees, as R's own parser made them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

_READERS: dict[str, Any] = {"double": float, "integer": int, "logical": "TRUE".__eq__}
_ASSIGNMENTS = ("<-", "=", "<<-")


class Syntax:
    """Some R code, not evaluated."""


@dataclass(frozen=True)
class Name(Syntax):
    """A symbol. The empty one stands for an argument that was left out, as in ``x[, 1]``."""

    name: str


@dataclass(frozen=True)
class Constant(Syntax):
    """`type` is R's ``typeof``. The value of NULL and of any NA is None."""

    value: Any
    type: str


Argument = tuple[str | None, Syntax]


@dataclass(frozen=True)
class Call(Syntax):
    """`lines` holds the first and last line of each statement in a block."""

    function: Syntax
    arguments: tuple[Argument, ...]
    lines: tuple[tuple[int, int], ...] = field(default=(), compare=False)
    text: str | None = field(default=None, compare=False)

    @property
    def name(self) -> str | None:
        """The function's name, without any package."""
        if is_call(self.function, "::", ":::"):
            return word(self.function.operands[1])  # type: ignore[attr-defined]
        return word(self.function)

    @property
    def operands(self) -> list[Syntax]:
        return [value for _, value in self.arguments]


@dataclass(frozen=True)
class Definition(Syntax):
    """``function(parameters) body``. A parameter with no default has `LEFT_OUT`."""

    parameters: tuple[tuple[str, Syntax], ...]
    body: Syntax


LEFT_OUT = Name("")


def call(name: str, *operands: Syntax, **named: Syntax) -> Call:
    return Call(Name(name), (*((None, operand) for operand in operands), *named.items()))


def is_call(node: Syntax, *names: str) -> bool:
    return isinstance(node, Call) and node.name in names


def word(node: Syntax) -> str | None:
    """The text of a name or a string, which R takes alike in many places."""
    if isinstance(node, Name):
        return node.name
    return node.value if isinstance(node, Constant) and node.type == "character" else None


def from_json(item: dict[str, Any]) -> Syntax:
    if "name" in item:
        return Name(item["name"])
    if "type" in item:
        read = _READERS.get(item["type"], str)
        return Constant(None if item["value"] is None else read(item["value"]), item["type"])
    if "body" in item:
        parameters = tuple((name, from_json(value)) for name, value in item["parameters"])
        return Definition(parameters, from_json(item["body"]))
    arguments = tuple((name or None, from_json(value)) for name, value in item["arguments"])
    lines = tuple((first, last) for first, last in item["lines"] or ())
    return Call(from_json(item["call"]), arguments, lines, item["text"])


def walk(node: Syntax, *, into_functions: bool = True) -> Iterator[Syntax]:
    yield node
    if isinstance(node, Call):
        # What follows $, @ or :: is a label, not a variable.
        operands = node.operands[:1] if node.name in ("$", "@") else node.operands
        for child in [] if word(node.function) in ("::", ":::") else [node.function, *operands]:
            yield from walk(child, into_functions=into_functions)
    elif isinstance(node, Definition) and into_functions:
        for child in [*(default for _, default in node.parameters), node.body]:
            yield from walk(child)


def words_in(node: Syntax) -> set[str]:
    """Every name and string, since a string can name a variable too."""
    return {text for part in walk(node) if (text := word(part))}


def root_of(target: Syntax) -> str | None:
    """The variable that an assignment to `target`, such as ``names(x)[2]``, changes."""
    while isinstance(target, Call) and target.arguments:
        target = target.operands[0]
    return word(target)


def without_assignments(node: Syntax) -> Syntax:
    """The ``f(x)`` of ``a <- (b <- f(x))``."""
    while isinstance(node, Call) and node.name in (*_ASSIGNMENTS, "("):
        node = node.operands[-1]
    return node


def assigned_in(node: Syntax, operators: tuple[str, ...] = (*_ASSIGNMENTS, "for")) -> set[str]:
    """The variables that `node` may assign in its own frame."""
    calls = (part for part in walk(node, into_functions=False) if isinstance(part, Call))
    return {name for c in calls if c.name in operators and (name := root_of(c.operands[0]))}


def changed_in_place(node: Syntax) -> set[str]:
    """The variables of which a part is assigned, at any depth."""
    calls = (part for part in walk(node) if isinstance(part, Call) and part.name in _ASSIGNMENTS)
    targets = (c.operands[0] for c in calls if isinstance(c.operands[0], Call))
    return {name for target in targets if (name := root_of(target))}


def read_by(node: Syntax) -> set[str]:
    """The names whose earlier values `node` may use. It errs towards too many."""
    if isinstance(node, Definition):
        inside = read_by(node.body).union(*(read_by(default) for _, default in node.parameters))
        return inside - {name for name, _ in node.parameters}
    if not isinstance(node, Call):
        return words_in(node)
    if word(node.function) in ("::", ":::"):
        return set()
    operands = node.operands[:1] if node.name in ("$", "@") else node.operands
    if node.name in _ASSIGNMENTS and word(operands[0]):
        return read_by(operands[1])
    if node.name == "for":
        return read_by(operands[1]) | (read_by(operands[2]) - {word(operands[0])})
    read = read_by(node.function)
    known: set[str | None] = set()
    for operand in operands:
        read |= read_by(operand) - known
        if node.name == "{" and isinstance(operand, Call) and operand.name in ("<-", "="):
            known.add(word(operand.operands[0]))
    return read
