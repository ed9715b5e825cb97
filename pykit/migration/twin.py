"""The form of an entry in the migration table, and how an entry turns a call into Python."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from pykit.core.errors import InputError
from pykit.core.random.stream import RandomStream
from pykit.migration.recording import Call, Given
from pykit.migration.rvalue import RValue, Unsupported
from pykit.migration.terms import Constant, Input, Seed, Term, call_term, fingerprint

_LITERAL_PARTS = re.compile(r"""(["']).*?\1|\b(TRUE|FALSE|T|F|NULL|Inf|c|list|\d[\w.]*)\b""")
_VARIABLE = re.compile(r"(?<![\w.])[^\W\d][\w.$]*(?![\w.$(]|\s*=|::)")

Results = Mapping[str, np.ndarray]
# A part of a result that a later call may be given: its kind, Python for it, and R's value.
Share = tuple[str, str, Any]


class Shared(NamedTuple):
    """A part of an earlier result, and the options of the call that made it."""

    term: Term
    options: Mapping[str, Any]


FindEarlier = Callable[[str, str], Shared | None]


@dataclass(frozen=True)
class Supplied:
    """One argument on its way to Python."""

    name: str
    given: Given
    find_earlier: FindEarlier

    @property
    def value(self) -> RValue:
        return self.given.value

    def earlier(self, kind: str, value: Any) -> Term | None:
        """The earlier result that has this value, if any."""
        shared = self.find_earlier(kind, fingerprint(value))
        return shared.term if shared else None

    def constant(self, value: Any) -> Constant:
        typed_in = not re.search(r"[^\W\d]", _LITERAL_PARTS.sub("", self.given.code))
        return Constant(value, None if typed_in else self.given.variable or self.name)

    def part(self, value: RValue) -> Supplied:
        return replace(self, given=replace(self.given, value=value))

    def saved(self, value: Any, *, key: str | None = None, name: str | None = None) -> Input:
        mentioned = _VARIABLE.search(_LITERAL_PARTS.sub("", self.given.code))
        name = name or self.given.variable or (mentioned[0] if mentioned else self.name)
        return Input(key or fingerprint(value), name, value, self.given.code)


@dataclass(frozen=True)
class To:
    """R's argument becomes pykit's argument `name`. `default` is R's, where pykit's differs."""

    name: str
    convert: Callable[[Supplied], Any]
    default: Any = None


@dataclass(frozen=True)
class Within:
    """The entry's `finish` folds this argument into the pykit arguments that `name` lists."""

    name: str


@dataclass(frozen=True)
class Only:
    """The twin matches R only where the argument has this value."""

    value: bool | float | str


@dataclass(frozen=True)
class NoEffect:
    """The argument steers printing, storage or speed, and no number."""


Rule = To | Within | Only | NoEffect


def no_effect(names: str) -> dict[str, Rule]:
    return dict.fromkeys(names.split(), NoEffect())


@dataclass
class Draft:
    """A Python call being put together. The first `positional` options are passed by position."""

    call: Call
    function: str
    positional: int
    supplied: dict[str, Supplied]
    options: dict[str, Any] = field(default_factory=dict)

    def get(self, name: str, convert: Callable[[Supplied], Any], default: Any = None) -> Any:
        if name not in self.supplied:
            return default
        try:
            return convert(self.supplied[name])
        except Unsupported as reason:
            raise Unsupported(f"`{name}` {reason}") from None

    def earlier(self, name: str, kind: str, maker: str) -> Shared:
        """The earlier call whose whole result the argument `name` is."""
        given = self.supplied[name]
        if shared := given.find_earlier(kind, fingerprint(given.value.description)):
            return shared
        raise Unsupported(f"`{name}` is not the unchanged result of a supported {maker} call")

    def term(self) -> Term:
        options = [(name, value) for name, value in self.options.items() if value is not None]
        return call_term(
            self.function,
            [value for _, value in options[: self.positional]],
            {**dict(options[self.positional :]), "engine": "native"},
        )


@dataclass(frozen=True)
class Twin:
    """One R function: its arguments in pykit's terms, and its results by pykit's names.

    `always` holds options that make pykit do as R does. `finish` settles arguments that depend
    on each other, by editing the draft or returning a term, and `defaults` tells the manual which
    of R's defaults it writes out. `at` gives the places where a returned function was read.
    `hint` names a known cause, if one applies, for a call that differs.
    """

    r: str
    python: str
    arguments: Mapping[str, Rule]
    results: Callable[[Call], Results]
    positional: int = 1
    always: Mapping[str, Any] = field(default_factory=dict)
    finish: Callable[[Draft], Term | None] | None = None
    shares: Callable[[RValue], Iterable[Share]] = lambda result: ()
    at: Callable[[RValue], Results] | None = None
    defaults: str = ""
    hint: Callable[[Call], str | None] = lambda call: None

    @property
    def name(self) -> str:
        """As a script calls it: only density's method is better known than its generic."""
        name = self.r.partition("::")[2]
        return re.sub(r"(?<!^density)\.(default|partition|clara|kde|ppp|quadratcount)$", "", name)

    def translate(self, call: Call, find_earlier: FindEarlier) -> tuple[Term, dict[str, Any]]:
        """The Python for `call`, and its options."""
        supplied = {
            name: Supplied(name, given, find_earlier)
            for name, given in call.arguments.items()
            if not given.value.is_null
        }
        if unknown := [name for name in supplied if name not in self.arguments]:
            written = ", ".join(_written(supplied[name]) for name in unknown)
            raise Unsupported(f"{self.python} has no counterpart of {written}")
        draft = Draft(call, self.python, self.positional, supplied)
        for name, rule in self.arguments.items():
            if isinstance(rule, To):
                if draft.options.get(rule.name) is None or name in supplied:
                    draft.options[rule.name] = draft.get(name, rule.convert, rule.default)
            elif isinstance(rule, Within):
                # This keeps the table's order, on which the positions depend.
                draft.options.setdefault(rule.name.partition(",")[0], None)
            elif isinstance(rule, Only) and name in supplied and not _is(supplied[name], rule):
                raise Unsupported(f"{self.python} does not honour {_written(supplied[name])}")
        draft.options.update(self.always)
        if call.drew:
            draft.options["seed"] = _seed(call)
        return (self.finish(draft) if self.finish else None) or draft.term(), draft.options


def _is(argument: Supplied, rule: Only) -> bool:
    value = argument.value
    if isinstance(rule.value, str):
        return value.type == "character" and value.strings() == [rule.value]
    return value.is_numeric and value.numbers().tolist() == [rule.value]


def _written(argument: Supplied) -> str:
    code = argument.given.code[:40]
    unnamed = argument.name.startswith("..")
    return f"the unnamed argument `{code}`" if unnamed else f"`{argument.name} = {code}`"


def _seed(call: Call) -> Seed:
    try:
        return Seed(tuple(RandomStream.from_state(call.random_state.numbers()).state))
    except InputError:
        kind = call.random_kind[0]
        raise Unsupported(f"R drew from {kind}, and pykit has only the Mersenne-Twister") from None
