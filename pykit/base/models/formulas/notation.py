"""Reading a formula's text as a tree, and writing one back as R spells it. Nothing is executed."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass

from pykit.base.text.numerals import text_of
from pykit.core.errors import InputError

_LEVELS = ("~", "| ||", "& &&", "!", "== != < > <= >=", "+ -", "* /", "%", ":", "sign", "^", "$")
_BINDING = {sign: at for at, signs in enumerate(_LEVELS, 1) for sign in signs.split()}
_TIGHT = ("/", "^", ":", "$", "%%", "%/%")
_PLAIN_NAME = r"(?:[^\W\d_]|\.(?!\d))[\w.]*"
_TOKEN = re.compile(
    rf"""(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?L?)
    |(?P<name>(?:{_PLAIN_NAME}::)?{_PLAIN_NAME}|`(?:[^`\\]|\\.)*`)
    |(?P<text>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')
    |(?P<sign>%[^%]*%|[<>=!]=|\*\*|&&|\|\||\[\[|\S)""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPES = {"n": "\n", "t": "\t"}


@dataclass(frozen=True)
class Symbol:
    """A variable. The empty one is an index that is left out."""

    name: str

    def __str__(self) -> str:
        return self.name if re.fullmatch(f"{_PLAIN_NAME}|", self.name) else _quoted(self.name, "`")


@dataclass(frozen=True)
class Literal:
    value: float | str | bool

    def __str__(self) -> str:
        return _quoted(self.value, '"') if isinstance(self.value, str) else str(text_of(self.value))


@dataclass(frozen=True)
class Applied:
    """A function or an operator. `names` has "" for each operand that has no name."""

    function: str
    operands: tuple[Node, ...]
    names: tuple[str, ...] = ()

    @property
    def arguments(self) -> list[tuple[str, Node]]:
        return list(zip(self.names or [""] * len(self.operands), self.operands, strict=True))

    def __str__(self) -> str:
        parts = [f"{Symbol(name)} = {node}" if name else str(node) for name, node in self.arguments]
        if self.function in ("[", "[["):
            return f"{parts[0]}{self.function}{', '.join(parts[1:])}{']' * len(self.function)}"
        if not _binding(self.function):
            return f"{self.function.removeprefix('(')}({', '.join(parts)})"
        if len(parts) == 1:
            return self.function + parts[0]
        return (self.function if self.function in _TIGHT else f" {self.function} ").join(parts)


Node = Symbol | Literal | Applied


def walk(node: Node) -> Iterator[Node]:
    yield node
    if isinstance(node, Applied):
        for operand in node.operands[: 1 if node.function == "$" else None]:
            yield from walk(operand)


def is_applied(node: Node | None, *functions: str) -> bool:
    return isinstance(node, Applied) and node.function in functions


@functools.lru_cache(maxsize=256)
def parse(text: str) -> Node:
    reader = _Reader(text)
    node = reader.expression(0)
    reader.take("")
    return node


def _binding(sign: str) -> int:
    return _BINDING.get("%" if sign.startswith("%") else sign, 0) if sign != "sign" else 0


def _quoted(text: str, quote: str) -> str:
    return quote + re.sub(rf"([\\{quote}])", r"\\\1", text) + quote


def _unquoted(text: str) -> str:
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), text[1:-1])


class _Reader:
    def __init__(self, text: str) -> None:
        self._text = text
        found = [(m.lastgroup, "^" if m[0] == "**" else m[0]) for m in _TOKEN.finditer(text)]
        self._tokens = [("end", ""), ("end", ""), *reversed(found)]

    def _next(self, ahead: int = 1) -> str:
        return self._tokens[-ahead][1]

    def take(self, expected: str) -> None:
        if self._next() != expected:
            raise self._unexpected(self._next())
        self._tokens.pop()

    def _unexpected(self, token: str) -> InputError:
        found = f"has an unexpected {token!r}" if token else "ends too soon"
        return InputError(f"the formula {self._text!r} {found}")

    def expression(self, tighter_than: int) -> Node:
        node = self._operand()
        while True:
            sign = self._next()
            if sign in ("[", "[[") and tighter_than < _BINDING["$"]:
                self.take(sign)
                names, indices = self._arguments("]" * len(sign))
                node = Applied(sign, (node, *indices), ("", *names))
            elif _binding(sign) > tighter_than and sign != "!":
                self.take(sign)
                right = self.expression(_binding(sign) - (sign == "^"))
                # A sum is kept flat: it may have more terms than the stack has room for.
                longer = isinstance(node, Applied) and sign == node.function == "+"
                node = Applied(sign, (*(node.operands if longer else [node]), right))  # type: ignore[union-attr]
            else:
                return node

    def _operand(self) -> Node:
        kind, token = self._tokens.pop()
        if kind == "number":
            return Literal(float(token.removesuffix("L")))
        if kind == "text":
            return Literal(_unquoted(token))
        if kind == "name":
            name = _unquoted(token) if token[0] == "`" else token
            if self._next() == "(":
                self.take("(")
                names, operands = self._arguments(")")
                return Applied(name, operands, names)
            return Literal(token == "TRUE") if token in ("TRUE", "FALSE") else Symbol(name)
        if token == "(":
            inside = self.expression(0)
            self.take(")")
            return Applied("(", (inside,))
        if token in ("+", "-", "!", "~"):
            return Applied(token, (self.expression(_BINDING["sign" if token in "+-" else token]),))
        raise self._unexpected(token)

    def _arguments(self, closing: str) -> tuple[tuple[str, ...], tuple[Node, ...]]:
        names: list[str] = []
        operands: list[Node] = []
        while self._next() != closing[0]:
            if operands:
                self.take(",")
            names.append("")
            if self._next(2) == "=":
                names[-1] = self._tokens.pop()[1].strip("`\"'")
                self.take("=")
            left_out = self._next() in (",", closing[0])
            operands.append(Symbol("") if left_out else self.expression(0))
        for bracket in closing:
            self.take(bracket)
        return tuple(names), tuple(operands)
