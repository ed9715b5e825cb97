"""Arranging the replayed calls as Python statements: one for each place in the script."""

from __future__ import annotations

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from pykit.core.random.stream import seed_of
from pykit.migration.inputs import Plain
from pykit.migration.names import free_name, literal
from pykit.migration.replay import Step
from pykit.migration.terms import Constant, Input, Leaf, Link, Seed

_LONGEST_LIST = 16


@dataclass(eq=False)
class Statement:
    """The calls that one place in the script made in the same form. Several make a list."""

    steps: list[Step] = field(default_factory=list)
    sources: list[Statement] = field(default_factory=list)
    name: str = ""
    code: str = ""

    @property
    def leaves(self) -> list[tuple[Leaf, ...]]:
        """For each slot in the template, what every call put there."""
        return list(zip(*(step.term.leaves for step in self.steps if step.term), strict=True))

    @property
    def states(self) -> list[tuple[int, ...]]:
        return [leaf.state for slot in self.leaves for leaf in slot if isinstance(leaf, Seed)]


@dataclass(frozen=True)
class Prepared:
    """A value that R prepared by other means: a constant, or data for a file."""

    value: Any
    origin: str
    in_file: bool


class Program:
    """The statements in an order in which they can run, and the inputs that they need."""

    def __init__(self, steps: Sequence[Step]) -> None:
        self.prepared: dict[str, Prepared] = {}
        self._names_by_key: dict[Any, str] = {}
        self._places: dict[int, tuple[Statement, int]] = {}
        self._taken: set[str] = set()
        self._stream_state: tuple[int, ...] | None = None
        self.statements = _sources_first(self._group(steps))
        for statement in sorted(self.statements, key=lambda s: not s.steps[0].call.site.name):
            step = statement.steps[0]
            unnamed = f"{step.function}_line_{step.call.site.line}".lower()
            statement.name = self._claim(step.call.site.name or unnamed)
        random = [statement for statement in self.statements if statement.states]
        following = dict(itertools.pairwise(random))
        for statement in self.statements:
            statement.code = self._write(statement, following.get(statement))

    def _group(self, steps: Sequence[Step]) -> list[Statement]:
        statements: dict[Any, Statement] = {}
        for position, step in enumerate(steps):
            if step.term is None:
                continue
            leaves = step.term.leaves
            sources = [self._places[leaf.step][0] for leaf in leaves if isinstance(leaf, Link)]
            form = (step.call.site, step.term.template, *map(type, leaves), *sources)
            statement = statements.setdefault(form, Statement(sources=sources))
            self._places[position] = (statement, len(statement.steps))
            statement.steps.append(step)
        return list(statements.values())

    def _write(self, statement: Statement, next_random: Statement | None) -> str:
        first = statement.steps[0]
        assert first.term
        origin = f"R line {first.call.site.line}"
        preamble, slots = "", []
        keywords = re.findall(r"(?:(\w+)=)?\{\}", first.term.template)
        for leaves, keyword in zip(statement.leaves, keywords, strict=True):
            if isinstance(leaves[0], Seed):
                preamble, slot = self._seeds(statement, next_random, origin)
            else:
                slot = self._slot(leaves, keyword, origin)
            slots.append(slot)

        texts = []
        loops: dict[str, str] = {}
        fixed = {text.partition("[")[0] for text, _ in slots}
        for text, item in slots:
            if item and text not in loops:
                loops[text] = free_name(item, {*fixed, *loops.values()})
            texts.append(loops[text] if item else text)
        expression = first.term.render(texts)
        if len(loops) > 1:
            over = f"{', '.join(loops.values())} in zip({', '.join(loops)}, strict=True)"
        else:
            ((source, item),) = loops.items() or [(f"range({len(statement.steps)})", "_")]
            over = f"{item} in {source}"
        if len(statement.steps) > 1:
            expression = f"[{expression} for {over}]"
        return f"{preamble}{statement.name} = {expression}"

    def _slot(self, leaves: Sequence[Any], keyword: str, origin: str) -> tuple[str, str | None]:
        """Code for a slot's value; or for a list of its values, with a name for one of them."""
        first = leaves[0]
        if isinstance(first, Link):
            source = self._places[first.step][0]
            positions = [self._places[leaf.step][1] for leaf in leaves]
            if len(source.steps) == 1:
                return source.name, None
            if len(set(positions)) == 1:
                return f"{source.name}[{positions[0]}]", None
            if positions == list(range(len(source.steps))):
                return source.name, f"each_{source.name}"
            chosen = self._listed(positions, f"{source.name}_positions", origin)
            index = free_name("i", [source.name])
            return f"[{source.name}[{index}] for {index} in {chosen}]", f"each_{source.name}"
        if isinstance(first, Input):
            keys = tuple(leaf.key for leaf in leaves)
            origin = f"{origin}: {first.code[:120]}"
            if len(set(keys)) == 1:
                return self._prepare(keys[0], first.name, first.value, origin), None
            values = [leaf.value for leaf in leaves]
            return self._prepare(keys, f"{first.name}_by_call", values, origin), first.name
        assert isinstance(first, Constant)
        if any(literal(leaf.value) != literal(first.value) for leaf in leaves):
            name = first.name or keyword or "value"
            return self._listed([leaf.value for leaf in leaves], f"{name}_by_call", origin), name
        if first.name:
            key = (first.name, literal(first.value))
            return self._prepare(key, first.name, first.value, origin, in_file=False), None
        return literal(first.value), None

    def _seeds(
        self, statement: Statement, following: Statement | None, origin: str
    ) -> tuple[str, tuple[str, str | None]]:
        """Calls share one stream where, in R, each drew just where the one before had stopped."""
        states = statement.states
        after = [step.state_after for step in statement.steps]
        unbroken = states[1:] == after[:-1]
        inherits = unbroken and states[0] == self._stream_state
        hands_on = following is not None and following.states[0] == after[-1]
        shared = inherits or (unbroken and (len(states) > 1 or hands_on))
        self._stream_state = after[-1] if shared else None
        if inherits:
            return "", ("stream", None)
        if not shared and len(set(states)) > 1:
            seeds = [list(state) if (seed := seed_of(state)) is None else seed for state in states]
            return "", (self._listed(seeds, "seeds", origin), "seed")
        if (seed := seed_of(states[0])) is None:
            saved = self._prepare(states[0], "random_state", Plain(list(states[0])), origin)
            alone, start = saved, f"pk.RandomStream.from_state({saved})"
        else:
            alone, start = str(seed), f"pk.RandomStream({seed})"
        return (f"stream = {start}\n", ("stream", None)) if shared else ("", (alone, None))

    def _listed(self, values: list[Any], name: str, origin: str) -> str:
        if len(values) > 2 and all(type(value) is int for value in values):
            span = range(values[0], values[0] + len(values))
            if values == list(span):
                return f"range({span.start}, {span.stop})"
        text = literal(values)
        if len(values) <= _LONGEST_LIST and len(text) <= 25 * _LONGEST_LIST:
            return text
        return self._prepare(text, name, Plain(values), origin)

    def _prepare(
        self, key: Any, name: str, value: Any, origin: str, *, in_file: bool = True
    ) -> str:
        if key not in self._names_by_key:
            is_result = any(statement.name == name for statement in self.statements)
            claimed = self._names_by_key[key] = self._claim(f"{name}_input" if is_result else name)
            self.prepared[claimed] = Prepared(value, origin, in_file)
        return self._names_by_key[key]

    def _claim(self, wanted: str) -> str:
        name = free_name(wanted, self._taken)
        self._taken.add(name)
        return name


def _sources_first(statements: list[Statement]) -> list[Statement]:
    ordered: dict[Statement, None] = {}

    def place(statement: Statement) -> None:
        if statement not in ordered:
            for source in statement.sources:
                place(source)
            ordered[statement] = None

    for statement in statements:
        place(statement)
    return list(ordered)
