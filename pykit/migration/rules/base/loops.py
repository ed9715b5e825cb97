"""Loops, and the sequences that they go through."""

from __future__ import annotations

import ast
import copy
import functools
import itertools
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from pykit.migration.record.syntax import (
    LEFT_OUT,
    Call,
    Constant,
    Definition,
    Name,
    Syntax,
    assigned_in,
    call,
    changed_in_place,
    is_call,
    read_by,
    walk,
    word,
)
from pykit.migration.rules.base.vectors.making import counts_up
from pykit.migration.rules.shared.operands import as_elements, is_cautious, is_numeric, is_plain
from pykit.migration.translate import kinds
from pykit.migration.translate.bounds import bounds
from pykit.migration.translate.code import Code, NoRule, as_list, as_target, node_of, plus, store
from pykit.migration.translate.definitions import own_function
from pykit.migration.translate.expressions import InnerCall
from pykit.migration.translate.flow import Known, note, one_for_all
from pykit.migration.translate.names import base, py
from pykit.migration.translate.scope import (
    UNKNOWN,
    Unsettled,
    current,
    emit,
    entered,
    sample_of,
    spare,
    translate,
)
from pykit.migration.translate.statements import condition, construct, statement, suite, target_for

_MOST_PASSES = 4
_MOST_SAMPLES = 200
_TESTS = ("==", "!=", "<", ">", "<=", ">=", "%in%", "is.na", "which")


def elements(sequence: Syntax) -> Code:
    """What Python goes through for R's ``for (x in sequence)``."""
    while (
        isinstance(sequence, Call)
        and sequence.name in ("(", "c")
        and len(sequence.arguments) == 1
        and is_call(sequence.operands[0], ":", "(")
    ):
        sequence = sequence.operands[0]
    if isinstance(sequence, Call) and sequence.name == ":":
        first, last = map(translate, sequence.operands)
        # A count of rows may be 0, and R then counts down.
        is_sure = bounds(last)[1] < math.inf or repr(last).endswith(".shape[1]")
        rises = counts_up(first, last) and is_sure
        return py.range(first, plus(last, 1)) if rises else base.span(first, last)
    values = translate(sequence)
    match node_of(values):
        case ast.Call(ast.Attribute(ast.Name("np"), "arange"), ends, []):
            return py.range(*map(Code, ends))
    if (
        kinds.is_list(values)
        or kinds.is_array(values)
        or (kinds.is_series(values) and kinds.holds(values, "iuf"))
    ):
        return as_list(values)
    if not is_plain(values):
        raise InnerCall("it loops over a value of a kind that has no rule")
    return base.elements(as_elements(values))


def samples(items: Code) -> list[Any]:
    """Values for a variable that goes through `items`, to be tried in turn, the best first."""
    held = sample_of(items)
    held = held.sample if isinstance(held, Unsettled) else held
    if held is UNKNOWN:
        return [1] if repr(items).startswith(("range(", "base.span(")) else [UNKNOWN]
    found = list(itertools.islice(held, _MOST_SAMPLES))
    if isinstance(held, range):
        # The first round is often a special case.
        return [*found[1:2], *found[-1:]] if len(found) > 2 else found[::-1] or [1]
    general = one_for_all(sorted(found, key=lambda item: getattr(item, "size", 1) == 0))
    if isinstance(general, Unsettled):
        return [general, found[0], found[-1]]
    # A name may be that of a column which the body passes over.
    return [general, *found[1:2], *found[-1:]] if isinstance(general, str) else [general]


def _repeated(loop: Call, build: Callable[[], list[ast.stmt]]) -> list[ast.stmt]:
    """A loop's code, made again until it suits the variables as each round leaves them."""
    scope, script = current(), current().script
    comments, notes, head = script.comments, copy.copy(script.notes), Known.now()
    unsettled = set(scope.unsettled)
    used = {script.names(name) for name in _read_in(loop) if scope.has(name)}
    for _ in range(_MOST_PASSES):
        body, end = build(), Known.now()
        before, head = head, head.meeting(end)
        if head.outline(used) == before.outline(used):
            break
        script.comments, script.notes = comments, copy.copy(notes)
        head.restore()
    else:
        raise InnerCall("the variables of its loop keep changing their kinds")
    head.restore_facts()
    if not unsettled:
        scope.unsettled.clear()
    return body


def _read_in(loop: Call) -> set[str]:
    """The variables that one round may take from the last, itself or through a function."""
    names = read_by(loop)
    own = [function.definition for name in names if (function := own_function(name))]
    return names.union(*map(read_by, own))


def _for(loop: Call, **_: Any) -> list[ast.stmt]:
    name, sequence, body = loop.operands
    scope = current()
    with entered(scope.within()):
        items = elements(sequence)
    target, start, comments = target_for(word(name) or ""), Known.now(), scope.script.comments
    note(repr(target), items)
    counter = Known.now()

    def build(sample: Any) -> list[ast.stmt]:
        scope.bind(repr(target), sample)
        counter.restore_facts_of(repr(target))
        return suite(body)

    failures = []
    for sample in samples(items):
        try:
            steps = _repeated(loop, functools.partial(build, sample))
        except NoRule as reason:
            failures.append(reason)
            start.restore()
            scope.script.comments = comments
        else:
            return [ast.For(as_target(target), node_of(items), steps, [], lineno=0)]
    raise failures[0]


def _while(loop: Call, **_: Any) -> list[ast.stmt]:
    def build() -> list[ast.stmt]:
        with entered(current().within(before=None)):
            test = condition(loop.operands[0]) if loop.name == "while" else Code(ast.Constant(True))
        return [ast.While(node_of(test), suite(loop.operands[-1]), [])]

    return _repeated(loop, build)


@construct("for", "while", "repeat")
def loop_on_arrays(loop: Call, **_: Any) -> list[ast.stmt]:
    """pandas is slow at single cells, so a loop gets the columns that it indexes as arrays."""
    body = loop.operands[-1]
    arrays: dict[tuple[str, str], Name] = {}
    closing: list[Syntax] = []
    for frame, column in () if is_cautious(2) else _indexed_columns(loop):
        whole = call("$", Name(frame), Name(column))
        values = translate(whole)
        holder = arrays[frame, column] = _holder(frame, column, values)
        is_written = (frame, column) in map(_column_assigned, walk(body))
        array = base.writable(values) if is_written else values.to_numpy()
        emit(store(translate(holder), array))
        closing += [call("<-", whole, holder)] if is_written else []
    for name in () if is_cautious() else _indexed_matrices(loop):
        holder = arrays[name, ""] = _holder(name, "values", translate(Name(name)))
        emit(store(translate(holder), translate(Name(name)).to_numpy()))
    for name in () if is_cautious(2) else _indexed_series(loop):
        own = translate(Name(name))
        emit(store(own, base.writable(own) if name in assigned_in(loop) else own.to_numpy()))
    loop = replace(loop, arguments=(*loop.arguments[:-1], (None, _on_arrays(body, arrays))))
    steps = (_for if loop.name == "for" else _while)(loop)
    return [*steps, *(step for one in closing for step in statement(one))]


def _holder(owner: str, part: str, values: Code) -> Name:
    """A new variable for an array of these values."""
    holder = Name(repr(spare(re.sub(r"\W", "_", f"{owner}_{part}", flags=re.ASCII))))
    current().locals.add(holder.name)
    note(repr(translate(holder)), values)
    return holder


def _is_by_numbers(node: Syntax) -> bool:
    """``m[i, j]`` with nothing but variables and numbers for indices."""
    if not (isinstance(node, Call) and node.name == "[" and len(node.arguments) == 3):
        return False
    parts = [part for index in node.operands[1:] for part in walk(index)]
    return not any(isinstance(part, Constant) and part.type == "character" for part in parts)


def _indexed_matrices(loop: Call) -> list[str]:
    """The matrices of numbers whose names a loop over positions neither uses nor changes."""
    scope, loops = current(), [part for part in walk(loop) if is_call(part, "for")]
    if not all(is_call(one.operands[1], ":", "seq_len", "seq_along") for one in loops):  # type: ignore[attr-defined]
        return []
    owners = {word(node.operands[0]) or "" for node in _indexed(loop) if _is_by_numbers(node)}
    names = sorted(filter(scope.has, owners - assigned_in(loop) - scope.aliases.keys()))
    return [
        n
        for n in names
        if kinds.is_named_matrix(x := translate(Name(n)))
        and is_numeric(x)
        and _can_leave((n, ""), loop)
    ]


def _column_in(node: Syntax) -> tuple[str, str] | None:
    """The frame and the column of ``d$x``, ``d[["x"]]`` or ``d[i, "x"]``."""
    match node:
        case Call(Name("$"), ((_, Name(frame)), (_, label))):
            return frame, word(label) or ""
        case Call(Name("[["), ((_, Name(frame)), (None, Constant(str() as column)))):
            return frame, column
        case Call(Name("["), ((_, Name(frame)), (None, row), (None, Constant(str() as column)))):
            return (frame, column) if row != LEFT_OUT else None
    return None


def _cell_in(node: Syntax) -> tuple[str, str] | None:
    """As `_column_in`, for a part of the column."""
    if isinstance(node, Call) and node.name == "[" and len(node.arguments) == 2:
        return None if is_call(node.operands[0], "[") else _column_in(node.operands[0])
    return _column_in(node) if is_call(node, "[") else None


def _column_assigned(node: Syntax) -> tuple[str, str] | None:
    return (
        _cell_in(node.operands[0]) if isinstance(node, Call) and node.name in ("<-", "=") else None
    )


def _indexed(loop: Call) -> Iterator[Call]:
    """The calls of ``[`` in a loop that take an element or so in each round."""
    counters = {word(p.operands[0]) for p in walk(loop) if isinstance(p, Call) and p.name == "for"}
    for node in walk(loop.operands[-1]):
        if isinstance(node, Call) and node.name == "[" and len(node.arguments) > 1:
            index = node.operands[1]
            is_counted = loop.name != "for" or counters & read_by(index)
            if is_counted and not any(is_call(part, *_TESTS) for part in walk(index)):
                yield node


def _indexed_series(loop: Call) -> list[str]:
    """The variables that hold a column of their own, and that are better off as arrays."""
    scope = current()
    names = {node.operands[0].name for node in _indexed(loop) if isinstance(node.operands[0], Name)}
    # A function may rebind only its own variables.
    own = scope.locals if scope.in_function else scope.script.variables - scope.script.attached
    return [
        name
        for name in sorted((names & own) - scope.aliases.keys())
        if kinds.is_series(x := translate(Name(name)))
        and not kinds.is_named(x)
        and kinds.holds(x, "iufT")
        and name in changed_in_place(loop) | (names - assigned_in(loop))
    ]


def _indexed_columns(loop: Call) -> list[tuple[str, str]]:
    """The columns that can be taken out of their frames while the loop runs."""
    scope, cells, found = current(), list(_indexed(loop)), []
    for key in dict.fromkeys(map(_cell_in, cells)):
        if not key or not scope.has(key[0]) or key[0] in scope.aliases:
            continue
        frame = translate(Name(key[0]))
        # A tibble's cell is a tibble again.
        by_row = any(_column_in(node) == key for node in walk(loop) if is_call(node, "["))
        fits = kinds.is_data_frame(frame) and not (by_row and kinds.is_tibble(frame))
        if fits and kinds.holds(frame[key[1]], "iufT") and _can_leave(key, loop):
            found.append(key)
    return found


def _can_leave(key: tuple[str, str], loop: Call) -> bool:
    """Whether nothing in the loop changes the column, or sees it, other than by its parts."""
    frame, inside = key[0], [*loop.operands[-1:], *loop.operands[: loop.name == "while"]]
    parts = [part for syntax in inside for part in walk(syntax)]
    if any(frame in dict(getattr(part, "parameters", ())) for part in parts):
        return False
    if current().script.names(frame) in current().script.shared:
        return False
    if frame not in assigned_in(loop):
        return True
    through_functions = any(
        frame in read_by(own.definition) for name in read_by(loop) if (own := own_function(name))
    )
    in_test = loop.name == "while" and frame in read_by(loop.operands[0])
    by_column = sum(1 for part in parts if (_column_in(part) or ("",))[0] == frame)
    by_size = parts.count(call("nrow", Name(frame)))
    assignments = (p for p in parts if isinstance(p, Call) and p.name in ("<-", "="))
    whole = any(_column_in(p.operands[0]) == key and not _column_assigned(p) for p in assignments)
    return parts.count(Name(frame)) == by_column + by_size and not (
        through_functions or in_test or whole
    )


def _on_arrays(node: Syntax, arrays: dict[tuple[str, str], Name]) -> Syntax:
    if isinstance(node, Definition):
        return replace(node, body=_on_arrays(node.body, arrays))
    if not isinstance(node, Call) or not arrays or node.name == "~":
        return node
    if _is_by_numbers(node) and (matrix := arrays.get((word(node.operands[0]) or "", ""))):
        node = replace(node, arguments=((None, matrix), *node.arguments[1:]))
    if (key := _column_in(node)) in arrays:
        is_part = node.name == "["
        return (
            call("[", arrays[key], _on_arrays(node.operands[1], arrays)) if is_part else arrays[key]
        )
    return replace(
        node, arguments=tuple((tag, _on_arrays(item, arrays)) for tag, item in node.arguments)
    )
