"""The steps of a method chain, none of which repeats its input.

A grouped table is a plain DataFrame. Its groups are known while translating, and each step that
needs them names them.
"""

from __future__ import annotations

import ast
import contextlib
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pykit.base.frames.columns import has_names
from pykit.bridge.values import RObject
from pykit.migration.record.syntax import LEFT_OUT, Call, Constant, Name, Syntax, walk
from pykit.migration.rules.shared.calls import SyntaxPairs, of_base
from pykit.migration.translate import kinds
from pykit.migration.translate.code import (
    Code,
    Computed,
    NoRule,
    is_literal,
    is_variable,
    lambda_,
    literal,
    node_of,
)
from pykit.migration.translate.definitions import own_function
from pykit.migration.translate.expressions import meaning
from pykit.migration.translate.names import py
from pykit.migration.translate.rule import rule
from pykit.migration.translate.scope import current, holding, spare, translate, value

TIBBLE = ("tbl_df", "tbl", "data.frame")
# The alias under which n() and its kin find the rows in hand.
ROWS = "<rows>"
_WHOLE_FRAME = {".data", "across", "c_across", "pick", "if_any", "if_all", "cur_data"}


def exported(names: str, *packages: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """`rule`, for functions of dplyr or of these packages."""
    return rule(*(f"{p}::{name}" for p in packages or ["dplyr"] for name in names.split()))


@dataclass(frozen=True)
class Groups:
    """`sort` is false for ``.by``, whose groups come in the order of their first rows."""

    keys: tuple[str, ...] = ()
    sort: bool = True
    rowwise: bool = False

    @property
    def by(self) -> Any:
        return self.keys[0] if len(self.keys) == 1 else list(self.keys) or None

    @property
    def options(self) -> dict[str, Any]:
        return {"by": self.by, "sort": None if self.sort else False}

    def of(self, frame: Code, **options: Any) -> Code:
        return frame.groupby(self.by, **options, dropna=False, sort=self.options["sort"])


def groups_of(x: Code) -> Groups:
    classes = kinds.r_classes(x) or ()
    keys = tuple(key for key in getattr(classes, "groups", ()) if key in columns_of(x))
    return Groups(keys, rowwise="rowwise_df" in classes)


def columns_of(x: Code) -> list[str]:
    """Its columns' names. Every verb asks this, and so declines what is no data frame."""
    if not kinds.is_data_frame(x):
        raise NoRule("its rule does not cover values of this kind")
    return list(value(x).columns)


def grouped(result: Code, keys: Sequence[str], *, rowwise: bool = False) -> Code:
    """`result`, known to be a tibble with these groups."""
    own = ["rowwise_df"] if rowwise else ["grouped_df"] if keys else []
    return kinds.of_classes(result, kinds.Classes([*own, *TIBBLE], keys))


def like(result: Code, x: Code) -> Code:
    """`result`, known to be of the classes of `x`, with its groups."""
    return kinds.of_classes(result, kinds.r_classes(x) or ("data.frame",))


def regrouped(result: Code, x: Code, keys: Sequence[str]) -> Code:
    """`result`, a tibble with these groups if `x` is a tibble."""
    tibble = kinds.is_tibble(x)
    return grouped(result, keys) if tibble else kinds.of_classes(result, ("data.frame",))


@contextlib.contextmanager
def stand_in(sample: Any, *choices: str) -> Iterator[Code]:
    """A lambda's variable, under the first of these names that is free."""
    names = [repr(spare(name)) for name in choices or ("d", "df", "frame")]
    with holding({min(names, key=lambda name: name.endswith("_")): sample}) as (variable,):
        yield variable


def of_frame(x: Code, build: Callable[[Code], Any]) -> Code:
    """The lambda that gives what `build` makes of a frame like `x`."""
    with stand_in(x) as frame:
        return lambda_([frame], build(frame))


def given(x: Code, build: Callable[[Code], Any]) -> Code:
    """What `build` makes of `x`, for ``loc`` or ``assign``: a lambda unless `x` has a name."""
    return build(x) if is_variable(x) else of_frame(x, build)


def piped(x: Code, function: Code, *args: Any, **options: Any) -> Code:
    return function(x, *args, **options) if is_variable(x) else x.pipe(function, *args, **options)


def inside(syntax: Syntax, frame: Code, **aliases: Code) -> Code:
    """The code for an expression in which the columns of `frame` are variables."""
    found = translate(syntax, columns_of=frame, **{ROWS: frame, ".data": frame}, **aliases)
    if isinstance(held := value(found), RObject):
        raise NoRule(f"it computes with an R {held.classes[0]}, which only R can")
    return found


def rows_in_hand() -> Code:
    if ROWS not in current().aliases:
        raise NoRule("it is used outside a verb of dplyr's")
    return current().aliases[ROWS]


def mentioned(syntax: Syntax, names: Sequence[str]) -> list[str]:
    """Those of these columns that an expression may read."""
    parts = list(walk(syntax))
    used = [part.name for part in parts if isinstance(part, Name)]
    called = [part.name for part in parts if isinstance(part, Call)]
    if _WHOLE_FRAME & {*used, *called}:
        return list(names)
    return [name for name in names if used.count(name) > called.count(name)]


def uses(item: Any, variable: Code) -> bool:
    names = (node.id for node in ast.walk(node_of(item)) if isinstance(node, ast.Name))
    return repr(variable) in names


def called(syntax: Syntax) -> str:
    """The function of a call as ``package::name``; empty for the script's own, or for no call."""
    if not isinstance(syntax, Call) or not syntax.name or own_function(syntax.name):
        return ""
    with contextlib.suppress(NoRule):
        return meaning(syntax.function)[0]
    return ""


def as_dict(x: Code) -> Code:
    """A named vector as a dict."""
    match node_of(x):
        case ast.Call(ast.Attribute(ast.Name("pd"), "Series"), [ast.Dict() as pairs], []):
            return Code(pairs)
    return py.dict(x)


def written(dots: SyntaxPairs) -> SyntaxPairs:
    """Without the argument that a trailing comma leaves, and with the names that ``:=`` gives."""
    return [
        (_name_for(item.operands[0]), item.operands[1])
        if isinstance(item, Call) and item.name == ":="
        else (name, item)
        for name, item in dots
        if item != LEFT_OUT
    ]


def _name_for(syntax: Syntax) -> str:
    match syntax:
        case Name(name):
            return name
        case Constant(str() as template):
            parts = re.split(r"\{\{? *([\w.]+) *\}\}?", template)
            given = [Name(part) if at % 2 else part for at, part in enumerate(parts) if part]
            if "{" not in "".join(parts):
                return _as_name(translate(of_base("paste0", *given)))
        case Call(name="!", operands=[Call(name="!", operands=[inner])]):
            return _as_name(translate(inner))
    if (found := column_in_data(syntax)) is None:
        raise NoRule("a column's name is computed in a way that has no rule")
    return found


def _as_name(name: Code) -> str:
    if not kinds.is_string(name):
        raise NoRule("a column's name is not known")
    return literal(name) if is_literal(name) else Computed(value(name), name)


def column_in_data(syntax: Syntax) -> str | None:
    """The name in ``.data[[name]]`` or ``.data$name``."""
    match syntax:
        case Call(name="[[", operands=[Name(".data"), name]):
            return _as_name(translate(name))
        case Call(name="$", operands=[Name(".data"), Name(name)]):
            return name
    return None


def has_row_names(x: Code) -> bool:
    return has_names(value(x).index)


def renumbered(rows: Code, x: Code) -> Code:
    """Some rows of `x`. dplyr keeps row names, and counts row numbers afresh."""
    return like(rows if has_row_names(x) else rows.reset_index(drop=True), x)


def unnumbered(x: Code) -> Code:
    """`x` without a last step that counts its rows afresh, for a verb that will do so anyway."""
    match node_of(x):
        case ast.Call(ast.Attribute(inner, "reset_index"), [], [ast.keyword("drop")]):
            if kinds.is_frame(rows := Code(inner)) and not has_row_names(rows):
                return like(rows, x)
    return x


def without_row_names(x: Code) -> Code:
    return x.reset_index(drop=True) if has_row_names(x) else x
