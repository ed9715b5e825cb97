"""stringr."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pykit.migration.record.syntax import Call, Syntax
from pykit.migration.rules.shared.arguments import operand
from pykit.migration.rules.shared.calls import of_base
from pykit.migration.rules.shared.operands import LIKE_ANY, REGEX_SIGNS, is_text_column
from pykit.migration.rules.shared.twins import direct
from pykit.migration.rules.tidy.chains import as_dict, called, exported
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, NoRule, code, is_literal, literal
from pykit.migration.translate.names import base
from pykit.migration.translate.rule import match
from pykit.migration.translate.scope import translate

LIKE_ANY |= {"str_detect", "str_count", "str_extract", "str_replace", "str_replace_all", "str_sub"}
LIKE_ANY |= {"str_c", "str_pad", "str_trim", "str_squish", "str_to_title", "str_to_sentence"}
LIKE_ANY |= {"str_split_i", "str_trunc", "word", "nchar", "toupper", "tolower"}
LIKE_ANY |= {"str_to_lower", "str_to_upper"}


def _pattern(syntax: Syntax) -> Code:
    """A regular expression, into which ``fixed`` and ``regex`` are written."""
    if called(syntax) not in ("stringr::fixed", "stringr::regex", "stringr::coll"):
        return operand(syntax)
    assert isinstance(syntax, Call)
    given, _ = match(syntax.arguments, ["pattern", "ignore_case"], ["pattern", "ignore_case"])
    text = operand(given["pattern"])
    if syntax.name != "regex":
        text = code(REGEX_SIGNS.sub(r"\\\g<0>", literal(text)))
    return (
        _around("(?i)", text) if "ignore_case" in given and operand(given["ignore_case"]) else text
    )


def _around(before: str, pattern: Code, after: str = "") -> Code:
    if not kinds.is_string(pattern):
        raise NoRule("its pattern is not one string")
    if is_literal(pattern):
        return code(before + literal(pattern) + after)
    return before + pattern + after if after else before + pattern


def _is_words(pattern: Any) -> bool:
    """Text that is written out, and means the same as a pattern and as a replacement."""
    return (
        is_literal(pattern)
        and kinds.is_string(pattern)
        and not REGEX_SIGNS.search(literal(pattern))
    )


@exported("str_detect", "stringr")
def str_detect(string: Code, pattern: Syntax, negate: Code | None = None) -> Code:
    return base.str_detect(string, _pattern(pattern), negate=negate)


@exported("str_starts", "stringr")
def str_starts(string: Code, pattern: Syntax, negate: Code | None = None) -> Code:
    found = _pattern(pattern)
    anchored = _around("^", found) if _is_words(found) else _around("^(?:", found, ")")
    return base.str_detect(string, anchored, negate=negate)


@exported("str_ends", "stringr")
def str_ends(string: Code, pattern: Syntax, negate: Code | None = None) -> Code:
    found = _pattern(pattern)
    anchored = _around("", found, "$") if _is_words(found) else _around("(?:", found, ")$")
    return base.str_detect(string, anchored, negate=negate)


@exported("str_subset", "stringr")
def str_subset(string: Code, pattern: Syntax, negate: Code | None = None) -> Code:
    return base.str_subset(string, _pattern(pattern), negate=negate)


@exported("str_which", "stringr")
def str_which(string: Code, pattern: Syntax, negate: Code | None = None) -> Code:
    return base.which(str_detect(string, pattern, negate))


@exported("str_count", "stringr")
def str_count(string: Code, pattern: Syntax | None = None) -> Code:
    return base.nchar(string) if pattern is None else base.str_count(string, _pattern(pattern))


@exported("str_extract", "stringr")
def str_extract(string: Code, pattern: Syntax, group: Code | None = None) -> Code:
    return base.str_extract(string, _pattern(pattern), group=group)


def _matching(function: Code) -> Callable[..., Code]:
    def translated(string: Code, pattern: Syntax) -> Code:
        return function(string, _pattern(pattern))

    return translated


exported("str_extract_all", "stringr")(_matching(base.str_extract_all))
exported("str_match", "stringr")(_matching(base.str_match))


def _replaced(string: Code, pattern: Syntax, replacement: Any, count: int | None) -> Code:
    found = _pattern(pattern)
    if replacement is None:
        return base.str_replace_all(string, as_dict(found))
    if not kinds.holds(replacement, "Tf") and not kinds.is_scalar(replacement):
        raise NoRule("its replacement is not text")
    if is_text_column(string) and _is_words(found) and _is_words(replacement):
        return string.str.replace(found, replacement, n=count)
    return (base.str_replace if count else base.str_replace_all)(string, found, replacement)


def _replacing(count: int | None) -> Callable[..., Code]:
    def translated(string: Code, pattern: Syntax, replacement: Code | None = None) -> Code:
        return _replaced(string, pattern, replacement, count)

    return translated


def _removing(count: int | None) -> Callable[..., Code]:
    def translated(string: Code, pattern: Syntax) -> Code:
        return _replaced(string, pattern, code(""), count)

    return translated


for _ending, _count in {"": 1, "_all": None}.items():
    exported(f"str_replace{_ending}", "stringr")(_replacing(_count))
    exported(f"str_remove{_ending}", "stringr")(_removing(_count))


@exported("str_split", "stringr")
def str_split(
    string: Code, pattern: Syntax, n: Code | None = None, simplify: Code | None = None
) -> Code:
    return base.str_split(string, _pattern(pattern), n=n, simplify=simplify)


@exported("str_split_fixed", "stringr")
def str_split_fixed(string: Code, pattern: Syntax, n: Code) -> Code:
    return str_split(string, pattern, n, code(True))


@exported("str_split_i", "stringr")
def str_split_i(string: Code, pattern: Syntax, i: Code) -> Code:
    return base.str_split_i(string, _pattern(pattern), i)


@exported("str_c", "stringr")
def str_c(*parts: Code, sep: Code | None = None, collapse: Code | None = None) -> Code:
    return base.str_c(*parts, sep=sep, collapse=collapse)


@exported("str_flatten", "stringr")
def str_flatten(string: Code, collapse: Code | str = "") -> Code:
    return base.str_c(string, collapse=collapse)


exported("str_length", "stringr")(lambda string: translate(of_base("nchar", string)))
for _name in ("sub", "pad", "trim", "squish", "to_lower", "to_upper", "to_title", "to_sentence"):
    direct(f"stringr::str_{_name}", f"str_{_name}", unnamed=3, x="string")
exported("str_dup", "stringr")(lambda string, times: base.strrep(string, times))
exported("str_trunc", "stringr")(lambda string, width: base.str_trunc(string, width))
exported("word", "stringr")(
    lambda string, start=None, end=None: base.word(string, start=start, end=end)
)


exported("parse_number", "readr")(lambda x: base.parse_number(x) if kinds.holds(x, "T") else None)
