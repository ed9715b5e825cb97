"""Arguments that a function takes as code, rewritten so that none is quoted."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace

from pykit.migration.record.syntax import (
    LEFT_OUT,
    Call,
    Constant,
    Definition,
    Name,
    Syntax,
    call,
    is_call,
    walk,
    word,
)
from pykit.migration.translate.code import NoRule

_SYMBOLS = ("sym", "as.name", "as.symbol")
_CAPTURES = ("enquo", "ensym", "enexpr")
_SIGN = re.compile(r"[-+*/^:<>=!&|]+|%.*%")


def spelling(syntax: Syntax) -> str:
    """The text by which R names a column after the code that gave it."""
    match syntax:
        case Name(name):
            return name
        case Constant(str() as text):
            return f'"{text}"'
        case Constant(float() as number):
            return f"{number:.15g}"
        case Constant(bool() as flag):
            return str(flag).upper()
        case Constant(None):
            return "NA"
        case Call(text=str() as text):
            return text
        case Call(Name("$"), ((_, owner), (_, part))):
            return f"{spelling(owner)}${spelling(part)}"
        case Call(Name("("), ((_, inner),)):
            return f"({spelling(inner)})"
        case Call(Name("-" | "!" as sign), ((_, inner),)):
            return sign + spelling(inner)
        case Call(Name(sign), ((_, left), (_, right))) if re.fullmatch(r"[-+*/^:<>=!&|]+", sign):
            between = sign if sign in "/^:" else f" {sign} "
            return spelling(left) + between + spelling(right)
        case Call(Name(name), arguments) if name.replace(".", "_").isidentifier():
            parts = (f"{key} = " * bool(key) + spelling(item) for key, item in arguments)
            return f"{name}({', '.join(parts)})"
    raise NoRule("a column is named after code whose text is not known")


def rewritten(syntax: Syntax, change: Callable[[Call], Syntax | None]) -> Syntax:
    """`syntax` with each call for which `change` has something else replaced by that."""
    if isinstance(syntax, Definition):
        return replace(syntax, body=rewritten(syntax.body, change))
    if not isinstance(syntax, Call):
        return syntax
    if (changed := change(syntax)) is not None:
        return changed
    arguments = tuple((name, rewritten(item, change)) for name, item in syntax.arguments)
    return syntax if arguments == syntax.arguments else replace(syntax, arguments=arguments)


def column_named(name: Syntax) -> Call:
    return call("[[", Name(".data"), name)


def injected(syntax: Syntax, columns: frozenset[str] = frozenset()) -> Syntax:
    """With ``.data[[name]]`` for ``!!sym(name)``, and for ``!!name`` if it is among `columns`."""

    def leftmost(inner: Syntax) -> Syntax | None:
        """R parses ``!!a + b`` as ``!!(a + b)``, which rlang takes for ``(!!a) + b``."""
        match inner:
            case Name(name) if name in columns:
                return column_named(inner)
            case Call(name=str() as name, operands=[given]) if name in (*_SYMBOLS, *_CAPTURES):
                return column_named(given)
            case Call(Name(sign), ((_, left), (_, right))) if _SIGN.fullmatch(sign):
                found = leftmost(left)
                return found and call(sign, found, rewritten(right, change))
        return None

    def change(part: Call) -> Syntax | None:
        match part:
            case Call(name="!", operands=[Call(name="!", operands=[inner])]):
                return leftmost(inner)
            case Call(name="{", operands=[Call(name="{", operands=[Name(name)])]) if (
                name in columns
            ):
                return column_named(Name(name))
        return None

    return rewritten(syntax, change)


def unquoted(definition: Definition) -> tuple[Definition, set[str], dict[str, str]]:
    """A function that quotes nothing, the parameters that now take a column's name, and for each
    parameter whose text it asks for the new one that takes that text."""
    parameters, columns, texts = dict(definition.parameters), set[str](), dict[str, str]()

    def change(part: Call) -> Syntax | None:
        match part:
            case Call(name="deparse" | "deparse1", operands=[Call(name="substitute") as inner]):
                if (name := word(inner.operands[0])) in parameters:
                    return Name(texts.setdefault(name, f"{name}.text"))
            case Call(name="{", operands=[Call(name="{", operands=[Name(name)])]):
                columns.update({name} & parameters.keys())
            case Call(name="<-" | "=", operands=[Name(own), Call(operands=[Name(name)]) as inner]):
                if is_call(inner, *_CAPTURES) and name in parameters:
                    columns.update({own, name})
                    return call("<-", Name(own), Name(name))
            case Call(name="enquo" | "ensym" | "enexpr", operands=[Name(name)]):
                columns.update({name} & parameters.keys())
        return None

    body = rewritten(definition.body, change)
    defaults = [
        (name, Constant(given.name, "character"))
        if name in columns and isinstance(given, Name) and given != LEFT_OUT
        else (name, given)
        for name, given in definition.parameters
    ]
    added = [(name, Constant("", "character")) for name in texts.values()]
    found = Definition((*defaults, *added), injected(body, frozenset(columns)))
    return found, columns & parameters.keys(), texts


def as_column_name(argument: Syntax) -> Syntax:
    match argument:
        case Name(name):
            return Constant(name, "character")
        case Call(name="[[", operands=[Name(".data"), name]):
            return name
    raise NoRule("a function that quotes an argument is given more than a column's name")


def with_finally(definition: Definition) -> Definition:
    """What follows a function's one ``on.exit``, as the body of a ``tryCatch``."""
    body = definition.body
    leaving = [part for part in walk(body, into_functions=False) if is_call(part, "on.exit")]
    if not (isinstance(body, Call) and len(leaving) == 1 and leaving[0] in body.operands):
        return definition
    at, cleaning = body.operands.index(leaving[0]), leaving[0].operands[:1]  # type: ignore[attr-defined]
    rest = Call(body.function, body.arguments[at + 1 :], body.lines[at + 1 :])
    guarded = Call(Name("tryCatch"), ((None, rest), *(("finally", step) for step in cleaning)))
    return replace(
        definition, body=replace(body, arguments=(*body.arguments[:at], (None, guarded)))
    )
