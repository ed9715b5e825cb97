"""Tidy selection, as the choices of columns that `base.selected` takes."""

from __future__ import annotations

import ast
from dataclasses import dataclass, field
from typing import Any

import pykit.base
from pykit.core.errors import InputError
from pykit.migration.record.syntax import Call, Constant, Name, Syntax, call, is_call, word
from pykit.migration.rules.shared.calls import SyntaxPairs
from pykit.migration.rules.shared.operands import are_named_by_data, whole
from pykit.migration.rules.tidy.chains import Groups, column_in_data, columns_of, groups_of, written
from pykit.migration.rules.tidy.functions import for_all, function_of
from pykit.migration.translate import kinds
from pykit.migration.translate.code import (
    Code,
    NoRule,
    as_list,
    code,
    is_literal,
    items,
    literal,
    node_of,
    plus,
)
from pykit.migration.translate.names import base, pd, py
from pykit.migration.translate.rule import match
from pykit.migration.translate.scope import UNKNOWN, translate, value

_BY_TEXT = {
    "starts_with": base.starting_with,
    "ends_with": base.ending_with,
    "contains": base.containing,
    "matches": base.matching,
}
_SORTS = {
    "is.numeric": "number",
    "is.character": "text",
    "is.factor": "factor",
    "is.logical": "logical",
}


@dataclass
class Selection:
    """`names` are what the `choices` give on the recorded data; `renamed` is from old to new."""

    choices: list[Code]
    names: list[str]
    renamed: dict[str, str] = field(default_factory=dict)

    @property
    def choice(self) -> Code:
        return self.choices[0] if len(self.choices) == 1 else code(self.choices)

    @property
    def is_fixed(self) -> bool:
        """Whether the script names each column, so that any data give the same ones."""
        return all(isinstance(getattr(node_of(one), "value", 0), str) for one in self.choices)

    @property
    def is_computed(self) -> bool:
        """Whether it depends on more than the names and types of columns that are always there."""
        if not self.is_fixed and are_named_by_data(self.names):
            return True
        names = (n for n in ast.walk(node_of(self.choices)) if isinstance(n, ast.Name))
        return any(name.id not in ("base", "range") for name in names)

    @property
    def settled(self) -> list[str]:
        """The names, for a rule that writes them into its code."""
        if self.is_computed:
            raise NoRule("which columns it chooses is computed, where the rule needs their names")
        return self.names

    @property
    def left_out(self) -> list[str] | None:
        """The names, if it is all but some that the script names."""
        parts = [arguments_of(choice, "all_but") for choice in self.choices]
        if not parts or None in parts:
            return None
        named = Selection([one for part in parts for one in part or ()], [])
        return list(dict.fromkeys(map(literal, named.choices))) if named.is_fixed else None

    def without(self, keys: tuple[str, ...]) -> Selection:
        names = [name for name in self.names if name not in keys]
        if names == self.names and not (keys and self.is_computed):
            return self
        if self.is_fixed:
            return Selection(list(map(code, names)), names)
        if (left_out := [] if self.is_everything else self.left_out) is not None:
            return Selection([base.all_but(*left_out, *keys)], names)
        return Selection([*self.choices, base.all_but(*keys)], names)

    @property
    def is_everything(self) -> bool:
        return repr(self.choice) == "base.everything"


def arguments_of(item: Code, function: str) -> list[Code] | None:
    """What `item` hands to ``base.function``, if it is such a call."""
    match node_of(item):
        case ast.Call(ast.Attribute(ast.Name("base"), name), arguments, []) if name == function:
            return list(map(Code, arguments))
    return None


EVERYTHING = call("everything")


def selection(x: Code, chosen: Syntax | SyntaxPairs) -> Selection:
    """The columns of `x` that one argument chooses, or some dots."""
    dots = [(None, chosen)] if isinstance(chosen, Syntax) else written(chosen)
    columns_of(x)
    renamed: dict[str, str] = {}
    choices = _choices(x, dots, renamed)
    return Selection(choices, _resolved(x, choices), renamed)


def grouping(x: Code, by: Syntax | None = None) -> Groups:
    """The groups of `x`, or those that ``.by`` gives it for one step."""
    return groups_of(x) if by is None else Groups(tuple(selection(x, by).settled), sort=False)


def one_column(x: Code, chosen: Syntax) -> Code:
    """The code for the name of the one column chosen."""
    found = selection(x, chosen)
    if len(found.names) != 1:
        raise NoRule("it takes one column")
    return found.choice if kinds.is_string(found.choice) else code(found.settled[0])


def new_name(syntax: Syntax) -> str:
    """A name for a column, quoted or not."""
    if (name := word(syntax) or column_in_data(syntax)) is None:
        raise NoRule("a column's name is computed")
    return name


def _resolved(x: Code, choices: list[Code]) -> list[str]:
    if (held := value(code(choices))) is UNKNOWN:
        raise NoRule("which columns it chooses is not known")
    try:
        return pykit.base.selected(value(x), *held)
    except (InputError, TypeError) as error:
        raise NoRule(str(error)) from None


def _choices(x: Code, dots: SyntaxPairs, renamed: dict[str, str]) -> list[Code]:
    choices: list[Code] = []
    for name, item in dots:
        found = _parts(x, item, renamed)
        if is_call(item, "!") and choices:  # a complement adds columns, where a minus takes some
            found = [code(found)]
        if name:
            if len(old := Selection(found, _resolved(x, found)).settled) != 1 or old[0] in renamed:
                raise NoRule("one new name is given to several columns, or several to one")
            renamed[old[0]] = name
        choices += found
    return choices


def _one(x: Code, syntax: Syntax) -> Code:
    return Selection(_parts(x, syntax, {}), []).choice


def _parts(x: Code, syntax: Syntax, renamed: dict[str, str]) -> list[Code]:
    match syntax:
        case Name(name) if name in columns_of(x):
            return [code(name)]
        case Constant(None, "NULL"):
            return []
        case Call(name="c" | "(" | "vars" | "|"):
            inner = _choices(x, written(list(syntax.arguments)), renamed)
            takes_away = any(arguments_of(choice, "all_but") for choice in inner[1:])
            return [code(inner)] if takes_away and not Selection(inner, []).left_out else inner
        case Call(name="!", operands=[Call(name="!", operands=[names])]):
            return _computed(names)
        case Call(name="-" | "!", operands=[inner]):
            return [base.all_but(*_parts(x, inner, {}))]
        case Call(name="&", operands=[left, right]):
            return [base.in_both(_one(x, left), _one(x, right))]
        case Call(name=":", operands=[Call(name="-") as first, Call(name="-") as last]):
            return [base.all_but(_between(x, first.operands[0], last.operands[0]))]
        case Call(name=":", operands=[first, last]):
            return [_between(x, first, last)]
        case Call(name="$" | "[[", operands=[Name(".data"), _]):
            return [code(column_in_data(syntax))]
        case Call(name="everything" | "last_col" as name, operands=[]):
            return [base.everything if name == "everything" else base.last_column]
        case Call(name="num_range", arguments=((None, prefix), (None, numbers))):
            return [base.any_of(base.paste0(translate(prefix), translate(numbers)))]
        case Call(name="group_cols", operands=[]):
            return list(map(code, groups_of(x).keys))
        case Call(name="where", operands=[test]):
            return [_passing(x, test)]
        case Call(name="all_of", operands=[names]):
            return _computed(names)
        case Call(name="any_of" | "one_of"):
            return [base.any_of(as_list(translate(one))) for one in syntax.operands]
        case Call(name=str() as name) if name in _BY_TEXT:
            given, _ = match(syntax.arguments, ["match", "ignore.case"], ["match", "ignore.case"])
            case = translate(given["ignore.case"]) if "ignore.case" in given else None
            return [_BY_TEXT[name](as_list(translate(given["match"])), ignore_case=case)]
        case Name(name) if name in _SORTS:
            return [_passing(x, syntax)]
    return _computed(syntax)


def _computed(syntax: Syntax) -> list[Code]:
    """Names or positions that the script's own variables give."""
    found = translate(syntax)
    if not kinds.holds(found, "Tiuf") or (kinds.is_named(found) and not is_call(syntax, "which")):
        raise NoRule("the columns are chosen by neither plain names nor positions")
    return items(found) or [found]


def _between(x: Code, first: Syntax, last: Syntax) -> Code:
    start, end = _one(x, first), _one(x, last)
    numbered = all(is_literal(side) and kinds.is_number(side) for side in (start, end))
    if numbered and literal(start) <= literal(end):
        return py.range(whole(start), plus(whole(end), 1))
    return base.columns_from(start, end)


def _passing(x: Code, test: Syntax) -> Code:
    function = function_of(test)
    if function.name in _SORTS:
        return base.of_type(_SORTS[function.name])
    if function.name == "is.integer":  # which a factor is not, though its type is
        return base.columns_where(pd.api.types.is_integer_dtype)
    samples: list[Any] = [values for _, values in value(x).items()]
    return base.columns_where(for_all(function, samples))
