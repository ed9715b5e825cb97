"""Strings and regular expressions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pykit.migration.record.syntax import Call, Syntax, is_call
from pykit.migration.rules.shared.operands import REGEX_SIGNS, is_text_column
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, NoRule, is_literal, literal, plus
from pykit.migration.translate.kinds import is_string
from pykit.migration.translate.names import base
from pykit.migration.translate.rule import match, rule
from pykit.migration.translate.scope import translate


def _how(pattern: Code, fixed: Any, ignore_case: Any, perl: Any) -> dict[str, Any]:
    if not is_string(pattern):
        raise NoRule("its pattern is not one string")
    flags = {"fixed": fixed, "ignore_case": ignore_case, "perl": perl}
    return {name: True for name, flag in flags.items() if flag}


def _is_plain(pattern: Code, fixed: Any) -> bool:
    return (
        is_literal(pattern)
        and bool(pattern)
        and (bool(fixed) or not REGEX_SIGNS.search(literal(pattern)))
    )


def _simple(method: str, function: Code) -> Callable[..., Code]:
    return lambda x: getattr(x.str, method)() if is_text_column(x) else function(x)


rule("base::tolower")(_simple("lower", base.tolower))
# pandas would give a capital to the German sharp s.
rule("base::toupper")(lambda x: base.toupper(x))
rule("base::casefold")(lambda x, upper=False: (base.toupper if upper else base.tolower)(x))
rule("base::nchar")(_simple("len", base.nchar))
rule("base::nchar")(lambda x, type: base.nchar(x) if "chars".startswith(literal(type)) else None)

rule("base::nzchar")(lambda x: base.not_(base.is_in(x, "")) if kinds.holds(x, "T") else None)
rule("base::trimws")(lambda x, which=None: base.trimws(x, which=which))
rule("base::startsWith")(lambda x, prefix: base.starts_with(x, prefix))
rule("base::endsWith")(lambda x, suffix: base.ends_with(x, suffix))
rule("base::strrep")(lambda x, times: base.strrep(x, times))
rule("base::chartr")(lambda old, new, x: None if "-" in literal(old) else base.chartr(old, new, x))
rule("base::substring")(lambda text, first, last=None: base.substring(text, first, last=last))


@rule("base::substr")
def substr(x: Code, start: Code, stop: Code) -> Code:
    bounds = [literal(n) for n in (start, stop) if is_literal(n)]
    if is_text_column(x) and len(bounds) == 2 and all(type(n) is int and n > 0 for n in bounds):
        return x.str[plus(start, -1) if bounds[0] > 1 else None : stop]
    return base.substr(x, start, stop)


@rule("base::grepl")
def grepl(
    pattern: Code, x: Code, ignore_case: Any = False, perl: Any = False, fixed: Any = False
) -> Code:
    if is_text_column(x) and _is_plain(pattern, fixed) and not ignore_case:
        return x.str.contains(pattern, regex=False)
    return base.grepl(pattern, x, **_how(pattern, fixed, ignore_case, perl))


@rule("base::grep")
def grep(
    pattern: Code,
    x: Code,
    ignore_case: Any = False,
    perl: Any = False,
    value: Code | None = None,
    fixed: Any = False,
    *,
    invert: Code | None = None,
) -> Code:
    return base.grep(
        pattern, x, value=value, invert=invert, **_how(pattern, fixed, ignore_case, perl)
    )


def _replacing(function: Code, count: int | None) -> Callable[..., Code]:
    def replace(
        pattern: Code,
        replacement: Code,
        x: Code,
        ignore_case: Any = False,
        perl: Any = False,
        fixed: Any = False,
    ) -> Code:
        plain = (
            is_literal(replacement) and is_string(replacement) and "\\" not in literal(replacement)
        )
        if is_text_column(x) and _is_plain(pattern, fixed) and plain and not ignore_case:
            return x.str.replace(pattern, replacement, n=count)
        return function(pattern, replacement, x, **_how(pattern, fixed, ignore_case, perl))

    return replace


rule("base::gsub")(_replacing(base.gsub, None))
rule("base::sub")(_replacing(base.sub, 1))


@rule("base::strsplit")
def strsplit(x: Code, split: Code, fixed: Any = False, perl: Any = False) -> Code:
    return base.strsplit(x, split, **_how(split, fixed, False, perl))


@rule("base::regexpr")
def regexpr(
    pattern: Code, text: Code, ignore_case: Any = False, perl: Any = False, fixed: Any = False
) -> Code:
    return base.regexpr(pattern, text, **_how(pattern, fixed, ignore_case, perl))


@rule("base::regmatches")
def regmatches(x: Syntax, m: Syntax) -> Code | None:
    if not (isinstance(m, Call) and is_call(m, "regexpr", "gregexpr")):
        return None
    given, _ = match(m.arguments, ["pattern", "text", "perl"], ["pattern", "text"])
    finding = base.first_matches if m.name == "regexpr" else base.all_matches
    return finding(translate(given["pattern"]), translate(x)) if given["text"] == x else None
