"""Making text and printing it."""

from __future__ import annotations

import ast
from typing import Any

from pykit.migration.record.syntax import Call, Syntax
from pykit.migration.rules.shared.arguments import unless
from pykit.migration.rules.shared.calls import by_rules
from pykit.migration.rules.shared.integers import as_written, is_written_plainly
from pykit.migration.rules.shared.operands import is_cautious
from pykit.migration.translate import kinds
from pykit.migration.translate.code import (
    Code,
    NoRule,
    code,
    f_string,
    is_literal,
    literal,
    node_of,
)
from pykit.migration.translate.kinds import is_complete, is_frame, is_number, is_string, is_whole
from pykit.migration.translate.names import base, py, sys
from pykit.migration.translate.rule import Effect, rule
from pykit.migration.translate.scope import translate, value
from pykit.migration.translate.statements import SHOW

# As in the recorder's syntax.R.
TEMPLATE = "<template>"


def _as_f_string(parts: tuple[Code, ...], sep: Any) -> Code | None:
    """Where Python writes each part just as R does, on any data."""
    pieces: list[Any] = []
    for part in parts:
        if is_literal(part) and is_string(part):
            pieces.append(literal(part))
        elif is_literal(part) and is_whole(part) and is_written_plainly(part):
            pieces.append(str(literal(part)))
        elif is_complete(part) and (
            is_string(part) or (is_whole(part) and is_written_plainly(part))
        ):
            quoted = any(
                isinstance(n, ast.Constant) and isinstance(n.value, str)
                for n in ast.walk(node_of(part))
            )
            pieces.append(None if quoted else part)
        else:
            return None
    if not pieces or not is_literal(sep) or any(piece is None for piece in pieces):
        return None
    joined = [item for piece in pieces for item in (literal(sep), piece)][1:]
    return code("".join(joined)) if all(isinstance(x, str) for x in joined) else f_string(*joined)


@rule("base::paste")
def paste(*parts: Code, sep: Any = " ", collapse: Code | None = None) -> Code:
    if (plain := _as_f_string(parts, sep)) is not None:
        return plain
    parts = tuple(map(as_written, parts))
    if unless(sep, "") is None:
        return base.paste0(*parts, collapse=collapse)
    return base.paste(*parts, sep=unless(sep, " "), collapse=collapse)


@rule("base::paste0")
def paste0(*parts: Code, collapse: Code | None = None, sep: Code | None = None) -> Code:
    """It has no `sep`, so one that is given is one more part."""
    return paste(*parts, *([] if sep is None else [sep]), sep="", collapse=collapse)


@rule("base::toString")
def to_string(x: Code, *, collapse: Any = ", ") -> Code:
    return base.paste(x, collapse=collapse)


@rule("base::file.path")
def file_path(*parts: Code) -> Code:
    if all(map(kinds.is_scalar, parts)):
        return paste(*parts, sep="/")
    return base.glue(*[piece for part in parts for piece in ("/", part)][1:])  # no files, no paths


@rule("base::cat")
def cat(
    *parts: Code,
    sep: Any = " ",
    file: Code | None = None,
    append: Code | None = None,
    fill: Any = False,
) -> Effect | None:
    if sep is not None and not is_string(sep):
        return None
    if fill and not all(map(kinds.is_scalar, parts)):
        raise NoRule("it breaks its lines by their width")
    parts = (*parts, code("\n")) if fill else parts
    plain = _as_f_string(parts, sep)
    if plain is not None and file is None and "\n" not in literal(sep):
        return Effect(_printed(plain))
    return Effect(base.cat(*map(as_written, parts), sep=unless(sep, " "), file=file, append=append))


def _printed(text: Code) -> Code:
    node = node_of(text)
    pieces = node.values if isinstance(node, ast.JoinedStr) else [node]
    last = pieces[-1]
    if not (isinstance(last, ast.Constant) and str(last.value).endswith("\n")):
        return py.print(text, end="")
    last.value = str(last.value)[:-1]
    for piece in reversed(pieces):
        if not isinstance(piece, ast.Constant):
            break
        piece.value = str(piece.value).rstrip(" ")
        if piece.value:
            break
    return py.print(text) if len(pieces) > 1 or last.value else py.print()


@rule("base::message")
def message(*parts: Code) -> Effect:
    return Effect(py.print(paste(*parts, sep="", collapse=code("")), file=sys.stderr))


@rule("base::sprintf", "base::gettextf")
def sprintf(fmt: Code, *values: Code) -> Code:
    if is_literal(fmt) and "*" in str(literal(fmt)).partition("%")[2][:3]:
        raise NoRule("a width is given by *")
    return base.sprintf(fmt, *values)


@rule("base::format")
def format_(
    x: Code,
    *,
    digits: Code | None = None,
    nsmall: Code | None = None,
    width: Code | None = None,
    big_mark: Code | None = None,
    scientific: Code | None = None,
    trim: Code | None = None,
    justify: Code | None = None,
) -> Code:
    layout = {"nsmall": nsmall, "width": width, "big_mark": big_mark, "scientific": scientific}
    return base.format(x, digits=digits, **layout, trim=trim, justify=justify)


@rule("base::prettyNum")
def pretty_number(x: Code, big_mark: Code | None = None, *, scientific: Code | None = None) -> Any:
    """Unlike ``format``, it lays out each number by itself."""
    return base.format(x, big_mark=big_mark, scientific=scientific) if is_number(x) else None


@rule("base::noquote")
def no_quote(obj: Code) -> Code:
    return obj


def _quoting(fancy: str, plain: str) -> Any:
    """R writes plain quotes in a locale that has no others, which a second try supposes."""

    def translated(x: Code, q: Any = True) -> Code:
        left, right = list(fancy if q and not is_cautious() else plain * 2)
        return paste0(code(left), x, code(right))

    return translated


rule("base::sQuote")(_quoting("\u2018\u2019", "'"))
rule("base::dQuote")(_quoting("\u201c\u201d", '"'))


@rule("glue::glue", "stringr::str_glue")
def glue(*templates: Syntax) -> Code | None:
    """R has parsed each template into its text and the code between its braces."""
    if not all(isinstance(one, Call) and one.name == TEMPLATE for one in templates):
        return None
    parts = tuple(translate(part) for one in templates for part in one.operands)  # type: ignore[attr-defined]
    plain = _as_f_string(parts, "")
    return base.glue(*map(as_written, parts)) if plain is None else plain


@rule("base::formatC")
def format_c(
    x: Code,
    width: Code | None = None,
    digits: Code | None = None,
    format_: Code | None = None,
    flag: Code | None = None,
    *,
    big_mark: Code | None = None,
) -> Code | None:
    if format_ is not None and literal(format_) == "fg":
        return None
    return base.format_c(
        x, width=width, digits=digits, format=format_, flag=flag, big_mark=big_mark
    )


@rule("base::as.character")
def as_character(x: Code) -> Code | None:
    return None if is_frame(x) and len(set(value(x).dtypes)) > 1 else base.as_text(as_written(x))


@rule("base::print", "base::print.data.frame", "base::print.default")
def print_in_a_layout(
    x: Code,
    digits: Syntax | None = None,
    *,
    quote: Syntax | None = None,
    row_names: Syntax | None = None,
    right: Syntax | None = None,
    na_print: Syntax | None = None,
    n: Syntax | None = None,
    width: Syntax | None = None,
) -> Effect:
    """A printed value is the same value in any layout."""
    shown = by_rules(SHOW, x)
    return Effect(*(shown.statements if isinstance(shown, Effect) else [shown]), value=x)


@rule("base::options")
def options(**named: Code) -> Effect | None:
    """R has read text as text since 4.0, and the other settings change only its print-outs."""
    idle = {"stringsAsFactors": False, "OutDec": "."}
    for name in ("width", "max.print", "warn", "show.signif.stars"):
        named.pop(name, None)
    named = {k: v for k, v in named.items() if k not in idle or literal(v) != idle[k]}
    if not named.keys() <= {"digits", "scipen"}:
        return None
    return Effect(base.options(**named) if named else None)
