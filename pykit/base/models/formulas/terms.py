"""The terms that a formula stands for (Wilkinson and Rogers 1973), in R's order."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from pykit.base.models.formulas.notation import (
    Applied,
    Literal,
    Node,
    Symbol,
    is_applied,
    parse,
    walk,
)
from pykit.core.errors import InputError

# The labels of the variables that are multiplied.
Term = tuple[str, ...]
_DOT = Symbol(".")


@dataclass(frozen=True)
class Terms:
    """`text` is the formula with any dot spelt out. `variables` holds each one by its label."""

    text: str
    response: str | None
    terms: tuple[Term, ...]
    intercept: bool
    offsets: tuple[str, ...]
    variables: dict[str, Node]

    @property
    def labels(self) -> list[str]:
        return [":".join(term) for term in self.terms]

    def keeping(self, terms: Iterable[Term]) -> Terms:
        return terms_of(str(replace(self, terms=tuple(terms))))

    def __str__(self) -> str:
        right = " + ".join([*self.labels, *self.offsets]) or "1"
        return f"{self.response or ''} ~ {right}{'' if self.intercept else ' - 1'}".lstrip()


@functools.lru_cache(maxsize=256)
def terms_of(formula: str, columns: tuple[str, ...] = ()) -> Terms:
    """A dot stands for the `columns` that the response does not use."""
    left, right = _sides(formula)
    used = {node.name for node in walk(left) if isinstance(node, Symbol)} if left else set()
    if is_applied(left, "$"):
        used.add(getattr(left.operands[1], "name", ""))  # type: ignore[union-attr]
    others = " + ".join(str(Symbol(name)) for name in columns if name not in used)
    right, expansion = _filled(right, parse(others or "1")), _Expansion()
    response = None if left is None else expansion.variable(left)
    found = expansion.terms(right)
    order = list(expansion.variables)
    terms = [tuple(sorted(term, key=order.index)) for term in sorted(found, key=len)]
    offsets = tuple(v for v, node in expansion.variables.items() if is_applied(node, "offset"))
    kept = [term for term in terms if term != (response,) and not set(term) & set(offsets)]
    text = f"{left} ~ {right}" if left else f"~{right}"
    return Terms(text, response, tuple(kept), expansion.intercept, offsets, expansion.variables)


def update_formula(old: str, new: str) -> str:
    """`new`, in which a dot stands for that side of `old`."""
    (old_left, old_right), (left, right) = _sides(old), _sides(new)
    left = _filled(left, old_left) if left and old_left else left or old_left
    return str(terms_of(f"{left or ''} ~ {_filled(right, old_right)}"))


def reformulate(terms: str | Sequence[str], response: str = "", *, intercept: bool = True) -> str:
    """The formula with these terms."""
    right = terms if isinstance(terms, str) else " + ".join(terms)
    return f"{Symbol(response)} ~ {right}{'' if intercept else ' - 1'}".lstrip()


def _sides(formula: str) -> tuple[Node | None, Node]:
    node = parse(formula)
    if not (isinstance(node, Applied) and node.function == "~"):
        raise InputError(f"a formula needs a ~, got {formula!r}")
    return node.operands[0] if len(node.operands) == 2 else None, node.operands[-1]


def _filled(node: Node, side: Node, bound: bool = False) -> Node:
    """`node` with `side` for each dot, in brackets where an operator would split it."""
    if isinstance(node, Applied):
        bound = node.function in ("-", ":", "*", "/", "^", "%in%")
        return replace(node, operands=tuple(_filled(part, side, bound) for part in node.operands))
    if node != _DOT:
        return node
    return Applied("(", (side,)) if bound and isinstance(side, Applied) else side


class _Expansion:
    def __init__(self) -> None:
        self.variables: dict[str, Node] = {}
        self.intercept = True

    def variable(self, node: Node) -> str:
        self.variables.setdefault(str(node), node)
        return str(node)

    def terms(self, node: Node, adding: bool = True) -> list[frozenset[str]]:
        match node:
            case Literal(0 | 1 as number):
                self.intercept = bool(number) == adding
                return []
            case Literal() | Applied("|" | "~" | "Error", _):
                raise InputError(f"{node} cannot be a term of this model")
            case Applied("(" | "+", parts):
                return list(dict.fromkeys(t for part in parts for t in self.terms(part, adding)))
            case Applied("-", (*kept, removed)):
                before = self.terms(kept[0], adding) if kept else []
                gone = self.terms(removed, not adding)
                return [term for term in before if term not in gone]
            case Applied("^", (left, Literal(float() as power))):
                terms = crossed = self.terms(left, adding)
                for _ in range(int(power) - 1):
                    crossed = list(dict.fromkeys(a | b for a in terms for b in crossed))
                return crossed
            case Applied(":" | "*" | "/" | "%in%" as sign, (left, right)):
                both = self.terms(left, adding), self.terms(right, adding)
                return list(dict.fromkeys(_combined(sign, *both)))
        return [frozenset([self.variable(node)])]


def _combined(
    sign: str, left: list[frozenset[str]], right: list[frozenset[str]]
) -> list[frozenset[str]]:
    if sign == "/":
        return left + [term.union(*left) for term in right]
    if sign == "%in%":
        return [term.union(*right) for term in left]
    crossed = [a | b for a in left for b in right]
    return crossed if sign == ":" else left + right + crossed
