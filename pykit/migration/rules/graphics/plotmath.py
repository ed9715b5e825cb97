"""Labels. R's formulas for labels become plain Unicode text, so no text is ever read as maths."""

from __future__ import annotations

import itertools
import unicodedata
from collections.abc import Callable
from typing import Any

from pykit.migration.record.syntax import Call, Constant, Name, Syntax, is_call
from pykit.migration.translate.code import Code, NoRule, code, f_string
from pykit.migration.translate.names import base

FORMULAS = ("expression", "bquote", "substitute", "quote")
Parts = list[str | Code]

_SYMBOLS = {"infinity": "∞", "degree": "°", "partialdiff": "∂", "nabla": "∇", "ldots": "…"}
_SYMBOLS |= {"cdots": "⋯", "lambda": "λ", "Lambda": "Λ", "varphi": "ϕ", "minute": "′"}
_OPERATORS = {
    "*": "",
    "~": " ",
    "/": "/",
    ":": ":",
    "==": " = ",
    "!=": " ≠ ",
    "<=": " ≤ ",
    ">=": " ≥ ",
    "%+-%": " ± ",
    "%*%": " × ",
    "%.%": " · ",
    "%~~%": " ≈ ",
    "%~%": " ~ ",
    "%->%": " → ",
    "%in%": " ∈ ",
    "%/%": " ÷ ",
    "frac": " / ",
    "over": " / ",
    "atop": "\n",
    "list": ", ",
    **{sign: f" {sign} " for sign in "+-<>|"},
    "paste": "",
}
_FONTS = ("{", "bold", "italic", "bolditalic", "plain", "underline", "displaystyle", "scriptstyle")
_ACCENTS = {
    "hat": "\u0302",
    "widehat": "\u0302",
    "bar": "\u0304",
    "tilde": "\u0303",
    "dot": "\u0307",
}
_RAISED = dict(zip("0123456789+-()in°", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁱⁿ°", strict=True))
_LOWERED = dict(zip("0123456789+-()aeijknotx", "₀₁₂₃₄₅₆₇₈₉₊₋₍₎ₐₑᵢⱼₖₙₒₜₓ", strict=True))


def label(syntax: Syntax, translate: Callable[[Syntax], Code]) -> Code:
    """The code for a label, or for a list of them."""
    if is_call(syntax, "c") and any(is_call(part, *FORMULAS) for part in _operands(syntax)):
        return code([label(part, translate) for part in _operands(syntax)])
    if is_call(syntax, "as.expression"):
        return label(_operands(syntax)[0], translate)
    if is_call(syntax, "~"):
        return _joined(_parts(syntax, {}, translate))
    if not is_call(syntax, *FORMULAS):
        return translate(syntax)
    formulas, given = _operands(syntax), {}
    if is_call(syntax, "substitute"):
        if len(formulas) != 2 or not is_call(formulas[1], "list"):
            raise NoRule("its label is substituted from something other than a list")
        formulas, given = formulas[:1], dict(formulas[1].arguments)  # type: ignore[attr-defined]
    texts = [_joined(_parts(formula, given, translate)) for formula in formulas]
    return texts[0] if len(texts) == 1 else code(texts)


def _operands(syntax: Syntax) -> list[Syntax]:
    return syntax.operands if isinstance(syntax, Call) else []


def _joined(parts: Parts) -> Code:
    if all(isinstance(part, str) for part in parts):
        return code("".join(map(str, parts)))
    return f_string(*parts)


def symbol(name: str) -> str:
    try:
        case = "CAPITAL" if name[:1].isupper() else "SMALL"
        return _SYMBOLS.get(name) or unicodedata.lookup(f"GREEK {case} LETTER {name.upper()}")
    except KeyError:
        return name


def _parts(syntax: Syntax, given: dict[Any, Syntax], translate: Callable[[Syntax], Code]) -> Parts:
    if isinstance(syntax, Constant):
        return [f"{syntax.value:g}" if syntax.type == "double" else str(syntax.value)]
    if isinstance(syntax, Name):
        known = syntax.name in given
        return [base.label(translate(given[syntax.name])) if known else symbol(syntax.name)]
    if not isinstance(syntax, Call):
        raise NoRule("its label holds something that cannot be written as text")
    name = syntax.name or ""
    if name == ".":
        return [base.label(translate(syntax.operands[0]))]
    inner = [_parts(operand, given, translate) for operand in syntax.operands]
    if name in ("^", "[") and len(inner) == 2:
        return [
            *inner[0],
            *_script(inner[1], *(("^", _RAISED) if name == "^" else ("_", _LOWERED))),
        ]
    if name in _OPERATORS:
        sign = [name] if len(inner) == 1 and name in "+-" else []
        return [*sign, *_between(_OPERATORS[name], inner)]
    if name in _FONTS or name in _ACCENTS:
        return [*_between("", inner), _ACCENTS.get(name, "")]
    if name == "phantom":
        return [" "]
    head = {"(": [], "sqrt": ["√"], "sum": ["∑"]}.get(name)
    return [
        *(_parts(syntax.function, {}, translate) if head is None else head),
        "(",
        *_between(", ", inner),
        ")",
    ]


def _between(separator: str, inner: list[Parts]) -> Parts:
    return list(itertools.chain.from_iterable([separator, *parts] for parts in inner))[1:]


def _script(parts: Parts, sign: str, small: dict[str, str]) -> Parts:
    text = "".join(part if isinstance(part, str) else "?" for part in parts).replace(" ", "")
    if set(text) <= small.keys():
        return ["".join(map(small.__getitem__, text))]
    return [sign, *parts] if text.isalnum() else [sign, "(", *parts, ")"]
