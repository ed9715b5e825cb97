"""``across``, and the older verbs that end in ``_all``, ``_at`` and ``_if``."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from pykit.base.tidy.tables.groups import across_name
from pykit.migration.record.syntax import Call, Name, Syntax, call, word
from pykit.migration.rules.shared.calls import SyntaxPairs, of_base
from pykit.migration.rules.tidy.chains import (
    Groups,
    called,
    exported,
    groups_of,
    mentioned,
    written,
)
from pykit.migration.rules.tidy.functions import for_all, function_of, substituted
from pykit.migration.rules.tidy.selection import EVERYTHING, Selection, selection
from pykit.migration.translate.code import Code, NoRule, literal
from pykit.migration.translate.rule import DOTS, match
from pykit.migration.translate.scope import translate, value

# Up to this many columns that the script names are each written out.
_FEW = 3


@dataclass(frozen=True)
class Across(Syntax):
    """Functions for some columns. The key of a function that is in no list is None."""

    columns: Selection
    functions: dict[str | None, Syntax]
    dots: SyntaxPairs = field(default_factory=list)
    names: str | None = None

    def name_of(self, column: str, label: str | None) -> str:
        return across_name(self.names, column, label)

    def made(self) -> list[str]:
        return [
            self.name_of(name, label) for name in self.columns.names for label in self.functions
        ]

    def spelled_out(self) -> list[tuple[str, Syntax]]:
        return [
            (self.name_of(column, label), applied(function, Name(column), self.dots))
            for column in self.columns.settled
            for label, function in self.functions.items()
        ]

    def is_general(self, x: Code) -> bool:
        """Whether to write it as one call, whose functions can read no other column."""
        if self.columns.is_fixed and len(self.columns.names) <= _FEW:
            return False
        dot = Name("<column>")
        bodies = [applied(function, dot, self.dots) for function in self.functions.values()]
        return not any(mentioned(body, list(value(x))) for body in bodies)

    def arguments(self, x: Code) -> list[Any]:
        """What `base.across` takes after the frame."""
        samples = [value(x)[name] for name in self.columns.names]
        made = {
            label: _python_function(function, samples, self.dots)
            for label, function in self.functions.items()
        }
        return [self.columns.choice, made.get(None, made), *filter(None, [self.names])]


def _python_function(function: Syntax, samples: list[Any], dots: SyntaxPairs) -> Code:
    return for_all(function_of(_counting(function)), samples, dots)


def _counting(syntax: Syntax) -> Syntax:
    """A formula with the length of its column in place of ``n()``."""
    if not isinstance(syntax, Call):
        return syntax
    if syntax.name == "n":
        return of_base("length", Name(".x"))
    return Call(syntax.function, tuple((name, _counting(one)) for name, one in syntax.arguments))


def applied(function: Syntax, operand: Syntax, dots: SyntaxPairs) -> Syntax:
    """The call of a function or a formula, as syntax."""
    if isinstance(function, Call) and function.name == "~":
        return substituted(function.operands[0], dict.fromkeys((".x", ".", "..1"), operand))
    return Call(Name(name) if (name := word(function)) else function, ((None, operand), *dots))


def _label(function: Syntax) -> str | None:
    """The name that the older verbs give to a function in a list."""
    if isinstance(function, Call) and function.name == "~":
        return getattr(function.operands[0], "name", None)
    return word(function)


def _functions(syntax: Syntax, *, older: bool) -> dict[str | None, Syntax]:
    if not (isinstance(syntax, Call) and syntax.name in ("list", "lst", "c", "funs")):
        return {None: syntax}
    found: dict[str | None, Syntax] = {}
    for at, (name, item) in enumerate(written(list(syntax.arguments)), 1):
        if syntax.name == "funs" and isinstance(item, Call) and item.name != "::":
            item = call("~", item)
        labelled = syntax.name in ("funs", "lst") or (older and not isinstance(item, Name))
        if older and not name and len(syntax.arguments) == 1:
            return {None: item}
        found[name or (labelled and _label(item)) or f"{'fn' * older}{at}"] = item
    return found


def as_across(syntax: Syntax, x: Code, groups: Groups) -> Across | None:
    if isinstance(syntax, Across):
        return syntax
    if called(syntax) not in ("dplyr::across", "dplyr::pick", "dplyr::if_any", "dplyr::if_all"):
        return None
    assert isinstance(syntax, Call)
    if syntax.name == "pick":
        syntax = call("across", Call(Name("c"), syntax.arguments))
    given, dots = match(syntax.arguments, [".cols", ".fns", DOTS, ".names"], [".cols", ".fns"])
    columns = selection(x, given.get(".cols", EVERYTHING)).without(groups.keys)
    names = None
    if ".names" in given:
        names = literal(translate(given[".names"])).replace("{.", "{")
        if "{" in across_name(names, "", ""):
            raise NoRule("the names of its columns are computed")
    if columns.renamed or ".unpack" in dict(dots):
        raise NoRule("it renames or unpacks columns")
    functions = _functions(given.get(".fns", call("~", Name(".x"))), older=False)
    return Across(columns, functions, dots, names)


def older_verbs(names: str, verb: Callable[..., Code | None], *, with_keys: bool = False) -> None:
    """Let ``name_all``, ``name_at`` and ``name_if`` be `verb` with ``across``."""

    def scoped(x: Code, chosen: Syntax, functions: Syntax | None, dots: SyntaxPairs) -> Code | None:
        columns = selection(x, chosen)
        if columns.renamed:
            raise NoRule("it renames columns")
        columns = columns if with_keys else columns.without(groups_of(x).keys)
        found = _functions(functions or call("~", Name(".x")), older=True)
        layout = "{fn}" if len(columns.names) == 1 and None not in found else None
        whole = Across(columns, found, written(dots), layout)
        # These verbs go through the columns for one function after another.
        return verb(x, [(None, replace(whole, functions={k: f})) for k, f in found.items()])

    def every(_tbl: Code, _funs: Syntax | None = None, dots: SyntaxPairs = ()) -> Code | None:
        return scoped(_tbl, EVERYTHING, _funs, dots)

    def at(
        _tbl: Code, _vars: Syntax, _funs: Syntax | None = None, dots: SyntaxPairs = ()
    ) -> Code | None:
        return scoped(_tbl, _vars, _funs, dots)

    def where(
        _tbl: Code, _predicate: Syntax, _funs: Syntax | None = None, dots: SyntaxPairs = ()
    ) -> Code | None:
        return scoped(_tbl, call("where", _predicate), _funs, dots)

    for name in names.split():
        exported(f"{name}_all {name}_each")(every)
        exported(f"{name}_at")(at)
        exported(f"{name}_if")(where)
