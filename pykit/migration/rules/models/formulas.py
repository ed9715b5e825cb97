"""Formulas. In a port one is text in R's notation, which `pykit.base` reads and never executes."""

from __future__ import annotations

import functools
from typing import Any

from pykit.base.models.formulas.notation import Applied, Literal, Node, Symbol, parse, walk
from pykit.base.models.formulas.terms import terms_of
from pykit.base.models.formulas.variables import CONSTANTS, KNOWN
from pykit.core.errors import InputError
from pykit.migration.record.syntax import Call, Constant, Name, Syntax, call, word
from pykit.migration.rules.shared.operands import is_a
from pykit.migration.rules.shared.twins import twin
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, NoRule, code
from pykit.migration.translate.definitions import own_function
from pykit.migration.translate.names import base
from pykit.migration.translate.rule import rule
from pykit.migration.translate.scope import current, translate, value


def _node(syntax: Syntax) -> Node:
    match syntax:
        case Name(name):
            return Symbol(name)
        case Constant(None, kind):
            return Symbol("NULL" if kind == "NULL" else "NA")
        case Constant(constant):
            return Literal(float(constant) if syntax.type == "integer" else constant)
        case Call(function, arguments) if syntax.name:
            parts = function.operands if isinstance(function, Call) else [function]
            operands = tuple(_node(item) for _, item in arguments)
            names = tuple(name or "" for name, _ in arguments)
            return Applied("::".join(str(word(part)) for part in parts), operands, names)
    raise NoRule("its formula holds code that is more than calls of functions")


def _syntax(node: Node) -> Syntax:
    if isinstance(node, Symbol):
        return Constant(None, "logical") if node.name == "NA" else Name(node.name)
    if isinstance(node, Literal):
        return Constant(
            node.value, {str: "character", bool: "logical"}.get(type(node.value), "double")
        )
    if node.function == "+" and len(node.operands) > 2:
        return functools.reduce(functools.partial(call, "+"), map(_syntax, node.operands))
    names = [Name(part) for part in node.function.split("::")]
    function = call("::", *names) if names[1:] else names[0]
    return Call(function, tuple((name or None, _syntax(part)) for name, part in node.arguments))


@rule("base::~")
def formula_text(*sides: Syntax) -> Code:
    text = str(_node(call("~", *sides)))
    try:
        parse(text)
    except InputError as error:
        raise NoRule(str(error)) from None
    return code(text)


@rule("stats::as.formula", "stats::formula")
def as_formula(object: Code) -> Code | None:
    return object if kinds.is_string(object) else object.formula if is_a(object, "Fit") else None


twin("stats::reformulate", "reformulate", "termlabels response intercept", unnamed=2)
twin(
    "stats::update stats::update.formula",
    "update_formula",
    "object new",
    unnamed=2,
    applies=kinds.is_string,
)


def data_of(data: Code | None) -> Code | None:
    if kinds.is_null(data):
        return None
    if kinds.is_known(data) and not (kinds.is_frame(data) or kinds.is_dict(data)):
        raise NoRule("its data are neither a table nor a list")
    return data


def variables_of(formula: Code | None, data: Any) -> dict[str, Code]:
    """The code for what a formula uses and `data` lacks, by its name or its label."""
    if not kinds.is_string(formula):
        raise NoRule("its formula is not known here")
    known = kinds.is_known(data)
    columns = tuple(map(str, value(data))) if known and data is not None else ()
    try:
        variables = terms_of(value(formula), columns).variables
    except InputError as error:
        raise NoRule(str(error)) from None
    needed = {}
    for label, variable in variables.items():
        parts = list(walk(variable))
        functions = {part.function for part in parts if isinstance(part, Applied)}
        refuse_own_contrasts({part.name for part in parts if isinstance(part, Symbol)})
        if (
            not functions <= KNOWN
            or any(map(own_function, functions))
            or _takes_part(parts, columns)
        ):
            needed[label] = translate(_syntax(variable), columns_of=data)
            continue
        for name in (part.name for part in parts if isinstance(part, Symbol)):
            if name not in columns and (current().has(name) or (known and name not in CONSTANTS)):
                needed[name] = translate(Name(name))
    if any(type(value(item)).__name__ == "RObject" for item in needed.values()):
        raise NoRule("its formula names an object that only R can compute with")
    return needed


def _takes_part(parts: list[Node], columns: tuple[str, ...]) -> bool:
    """Whether ``$`` takes from an object such as a fit, whose parts only a rule knows."""
    owners = (p.operands[0] for p in parts if isinstance(p, Applied) and p.function == "$")
    names = [one.name for one in owners if isinstance(one, Symbol) and one.name not in columns]
    held = [translate(Name(name)) for name in names if current().has(name)]
    return any(kinds.is_known(x) and not (kinds.is_frame(x) or kinds.is_dict(x)) for x in held)


def refuse_own_contrasts(names: set[str]) -> None:
    if coded := names & current().script.notes.get("contrasts", set()):
        raise NoRule(f"the script gives {min(coded)} contrasts of its own, which only R keeps")


def is_formula(x: Code | None) -> bool:
    return kinds.is_string(x) and "~" in value(x)


@rule("stats::model.matrix")
def model_matrix(object: Code, data: Code | None = None) -> Code | None:
    if is_a(object, "Fit"):
        return object.design_matrix if data is None else None
    return on_formula(base.model_matrix, object, data)


kinds.CLASSES_MADE |= dict.fromkeys(("model_matrix", "design_matrix"), ())


def on_formula(function: Code, formula: Code, data: Code | None, **options: Any) -> Code:
    """The call of a function of a formula, its data, and the variables that are not among those."""
    variables = variables_of(formula, data := data_of(data))
    if data is None:
        return function(formula, variables, **options)
    return function(formula, data, variables=variables or None, **options)
