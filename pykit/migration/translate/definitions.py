"""The script's own functions, whose bodies are typed by their calls."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pykit.migration.record.syntax import (
    LEFT_OUT,
    Argument,
    Call,
    Constant,
    Definition,
    Name,
    Syntax,
    assigned_in,
    changed_in_place,
    is_call,
    read_by,
    walk,
    word,
)
from pykit.migration.translate import kinds
from pykit.migration.translate.bounds import ANY, bounds
from pykit.migration.translate.code import (
    NONE,
    Code,
    NoRule,
    is_,
    is_comment,
    is_literal,
    node_of,
    starred,
    store,
    variable,
)
from pykit.migration.translate.flow import Known, describe, note
from pykit.migration.translate.names import STREAM, copy, py
from pykit.migration.translate.quoting import as_column_name, spelling, unquoted, with_finally
from pykit.migration.translate.repetition import is_called_often
from pykit.migration.translate.rule import DOTS, Given, match
from pykit.migration.translate.scope import (
    UNKNOWN,
    Scope,
    Unsettled,
    compiled,
    current,
    entered,
    kept,
    kind_of,
    sample_of,
    spare,
    value,
)


@dataclass(eq=False)
class OwnFunction:
    """A function that the script defines. `node` is its ``def``, rewritten as calls are met."""

    name: str
    definition: Definition
    home: Scope
    comments: dict[int, str]
    node: ast.FunctionDef = field(init=False)
    translated: bool = False
    called: bool = False
    # What holds at every call so far, and the outline of that for which the body was written.
    _known: Known | None = None
    _written_for: tuple[Any, ...] | None = None
    _omitted: frozenset[str] = frozenset()
    _caution: int = 0
    _recursive: bool = False
    _any_count: bool = False
    _gives_complete: bool = False
    _dots: tuple[Any, ...] | None = None
    _busy: bool = False
    _often: bool = False

    def __post_init__(self) -> None:
        self.node = ast.parse(f"def {self.name}(): pass").body[0]  # type: ignore[assignment]
        self.definition, self._columns, self._texts = unquoted(with_finally(self.definition))
        self._often = is_called_often(self.name, self.definition, self.home)
        script = self.home.script
        calls = (part for part in walk(self.definition) if is_call(part, "<<-"))
        outer = {script.names(name) for part in calls for name in assigned_in(part, ("<<-",))}
        script.shared |= outer
        script.complete -= outer
        script.bounds |= dict.fromkeys(outer, ANY)

    def remembered(self) -> Callable[[], None]:
        """What undoes all that it learns from now on."""
        state, node = dict(vars(self)), (self.node.args, self.node.body)

        def undo() -> None:
            vars(self).update(state)
            self.node.args, self.node.body = node

        return undo

    def forget_body(self) -> None:
        """Let its next call translate it again."""
        self._written_for = None

    def call(self, arguments: Sequence[Argument]) -> Code:
        scope = current()
        formals = [name for name, _ in self.definition.parameters]
        leading = formals[: formals.index(DOTS)] if DOTS in formals else formals
        matched, dots = match(arguments, formals, leading)
        matched = {name: item for name, item in matched.items() if item != LEFT_OUT}
        for name in matched.keys() & self._texts.keys():
            matched[self._texts[name]] = Constant(spelling(matched[name]), "character")
        matched |= {name: as_column_name(matched[name]) for name in self._columns & matched.keys()}
        given = {name: scope.translate(item) for name, item in matched.items()}
        extra = [(name, scope.translate(item)) for name, item in dots]
        self._learn(given, [(name, value(item)) for name, item in extra])
        self.called = True
        complete = scope.script.complete
        (complete.add if self._gives_complete and not self._busy else complete.discard)(self.name)
        by_name = {name for name, _ in arguments}
        unnamed = [item for name, item in extra if name is None]
        positional = []
        for name in leading:
            if name not in given or (name in by_name and not unnamed):
                break
            positional.append(given.pop(name))
        if unnamed and len(positional) < len(leading):
            raise NoRule("it is given ... but not all of the arguments before")
        named = {scope.script.names(name): item for name, item in given.items()}
        named |= {_keyword(name): item for name, item in extra if name}
        return variable(self.name)(*positional, *unnamed, **named)

    def as_value(self) -> Code:
        """The function itself, for a caller that will pass it values of any kind."""
        if self._texts and current().script.in_r:
            raise NoRule(f"{self.name} asks for its argument's text, and is used as a value")
        required = [
            n for n, default in self.definition.parameters if n != DOTS and default == LEFT_OUT
        ]
        # The arguments that have defaults are mostly left to them, and so give a sample.
        self._learn(dict.fromkeys(required), [], optional_too=True)
        return variable(self.name)

    def _at_call(self, given: dict[str, Code | None]) -> Known:
        """What is known here of the arguments, and of the outer variables that it reads."""
        scope, names, caller = current(), current().script.names, Known.now()
        known = Known(classes=dict(caller.classes))
        for name in read_by(self.definition):
            hidden = name in scope.locals and name not in self.home.locals
            if self.home.has(name) and not hidden and not own_function(name):
                known.samples[names(name)] = None
                known.complete |= caller.complete & {names(name)}
                known.bounds[names(name)] = caller.bounds.get(names(name), ANY)
        for name, _ in self.definition.parameters:
            if name != DOTS:
                known.classes.pop(names(name), None)
        for name, item in given.items():
            sample = _of_any_kind() if item is None else sample_of(item)
            known.samples[names(name)] = Unsettled(sample) if sample is UNKNOWN else sample
            if item is not None and names(name) not in scope.script.shared:
                known.complete |= {names(name)} if kinds.is_complete(item) else set()
                known.bounds[names(name)] = bounds(item)
                if hasattr(sample, "axes") and (classes := kinds.r_classes(item)) is not None:
                    known.classes[names(name)] = classes
        return known

    def _learn(
        self,
        given: dict[str, Code | None],
        dots: list[tuple[str | None, Any]],
        optional_too: bool = False,
    ) -> None:
        """Translate the body again if it was not written for such arguments."""
        script, before = self.home.script, dict(vars(self))
        # Dots are spread out for the call in hand, which must give the same code for each.
        if self._dots not in (None, shape := tuple(name for name, _ in dots)):
            if any((*shape, *(self._dots or ()))) or not _only_gathers(self.definition.body):
                raise NoRule(f"{self.name} is called with different sets of ...")
            self._any_count = True
        known, formals = self._at_call(given), dict(self.definition.parameters).keys() - {DOTS}
        if optional_too:
            known.samples |= {
                script.names(name): Unsettled(UNKNOWN) for name in formals - given.keys()
            }
        if self._known is not None and _groupings(self._known, known) != _groupings(known, known):
            raise NoRule(f"{self.name} is called with tables that are grouped in different ways")
        self._known = known if self._known is None else _both(self._known, known)
        self._omitted |= formals - given.keys()
        self._caution, self._dots = max(self._caution, script.caution), shape
        if self._busy:
            self._recursive = True
            return
        self._busy, caution, script.caution = True, script.caution, self._caution
        try:
            while self._written_for != (wanted := self._outline(dots)):
                self.node.args, self.node.body = self._translate(dots)
                self._written_for, self.translated = wanted, True
                self._define()
        except NoRule:
            vars(self).update(before)
            raise
        finally:
            self._busy, script.caution = False, caution
        self._define()

    def _outline(self, dots: list[tuple[str | None, Any]]) -> tuple[Any, ...]:
        assert self._known is not None
        of_dots = [kind_of(sample) for _, sample in dots]
        return (
            self._known.outline(self._known.samples),
            of_dots,
            self._omitted,
            self._caution,
            self._recursive,
            self._any_count,
        )

    def _define(self) -> None:
        place, node = self.home.values, deepcopy(self.node)
        # On its own, it finds the variables of the function around it among these.
        node.body = [ast.Global(s.names) if isinstance(s, ast.Nonlocal) else s for s in node.body]
        exec(compiled([node], self.home.script), place)
        current().values[self.name] = place[self.name]

    def _translate(
        self, dots: list[tuple[str | None, Any]]
    ) -> tuple[ast.arguments, list[ast.stmt]]:
        home, script, known = self.home, self.home.script, self._known
        assert known is not None
        parameters = dict(self.definition.parameters)
        assigned = assigned_in(self.definition.body, ("<-", "=", "for"))
        scope = home.within(
            values=dict(home.values),
            locals=home.locals | set(parameters) | assigned,
            aliases={n: a for n, a in home.aliases.items() if n not in parameters},
            functions={n: f for n, f in home.functions.items() if n not in parameters},
            unsettled=set(home.unsettled),
            defaults=parameters,
            returns=[],
            in_function=True,
            function=self.name,
            often=self._often,
        )
        outer_comments, script.comments = script.comments, dict(self.comments)
        outer = Known.now()
        try:
            with entered(scope):
                known.restore_facts()
                signature, opening = self._signature(scope, known, dots)
                # R reads an outer variable until the function has assigned one of its own.
                for name in sorted(
                    assigned & read_by(self.definition) & script.variables - home.locals
                ):
                    own = variable(script.names(name))
                    found = py.globals()[repr(own)]
                    opening.append(store(own, found if kept(own) is own else copy.copy(found)))
                body = scope.translate(self.definition.body, returning=True)
        finally:
            script.comments = outer_comments
            outer.complete -= script.shared
            outer.bounds |= dict.fromkeys(script.shared, ANY)
            outer.restore_facts()
        self._gives_complete = bool(scope.returns) and all(scope.returns)
        if shared := sorted(assigned_in(self.definition.body, ("<<-",))):
            if both := assigned.union(parameters).intersection(shared):
                raise NoRule(f"{self.name} assigns both its own {min(both)} and the outer one")
            enclosed = [name for name in shared if home.in_function and name in home.locals]
            for kind, names in (
                (ast.Nonlocal, enclosed),
                (ast.Global, set(shared) - set(enclosed)),
            ):
                opening[:0] = [kind(sorted(map(script.names, names)))] if names else []
        stored = (n for step in body for n in ast.walk(step) if isinstance(n, ast.Name))
        if any(n.id == STREAM and isinstance(n.ctx, ast.Store) for n in stored):
            opening.insert(0, ast.Global([STREAM]))
        steps = [*opening, *body]
        return signature, [*steps, ast.Pass()] if all(map(is_comment, steps)) else steps

    def _signature(
        self, scope: Scope, known: Known, dots: list[tuple[str | None, Any]]
    ) -> tuple[ast.arguments, list[ast.stmt]]:
        """The parameters, and the statements that fill in computed defaults and copy arguments."""
        names, signature = scope.script.names, ast.arguments([], [], None, [], [], None, [])
        opening: list[ast.stmt] = []
        optional = _tested_for_missing(self.definition.body)
        for name, _ in self.definition.parameters:
            if name != DOTS:
                scope.bind(names(name), known.samples.get(names(name)))
        after_dots = False
        for name, default in self.definition.parameters:
            if name == DOTS:
                after_dots = True
                self._take_dots(scope, signature, dots)
                continue
            own, written = variable(names(name)), None
            if default != LEFT_OUT:
                if name in optional and default != Constant(None, "NULL"):
                    raise NoRule(f"it asks whether {name}, which has a default, is missing")
                # R works a default out when it is first used, and Python at once.
                if changed := read_by(default) & _assigned_before(name, self.definition.body):
                    raise NoRule(f"the default of {name} uses {min(changed)}, which it changes")
                written = scope.translate(default)
                if name in self._omitted:
                    _may_hold(repr(own), written, alone=repr(own) not in known.samples)
                if not is_literal(written) or isinstance(node_of(written), ast.Call | ast.List):
                    opening.append(ast.If(node_of(is_(own, None)), [store(own, written)], []))
                    written = NONE
            elif name in optional or name in self._omitted or signature.defaults:
                written = NONE
            if after_dots:
                signature.kwonlyargs.append(ast.arg(repr(own)))
                signature.kw_defaults.append(None if written is None else node_of(written))
            else:
                signature.args.append(ast.arg(repr(own)))
                signature.defaults += [] if written is None else [node_of(written)]
            if name in changed_in_place(self.definition.body):
                is_whole = (kinds.is_array(own) or kinds.is_matrix(own)) and kinds.holds(own, "iu")
                copied = own.astype(py.float) if is_whole else kept(own)
                if copied is not own:
                    opening.append(store(own, copied))
                    scope.run(opening[-1])
        return signature, opening

    def _take_dots(
        self, scope: Scope, signature: ast.arguments, dots: list[tuple[str | None, Any]]
    ) -> None:
        rest, options = spare("args"), spare("kwargs")
        unnamed = tuple(sample for name, sample in dots if name is None)
        scope.values[repr(rest)] = unnamed
        scope.values[repr(options)] = {_keyword(name): sample for name, sample in dots if name}
        signature.vararg = ast.arg(repr(rest))
        signature.kwarg = ast.arg(repr(options)) if len(unnamed) < len(dots) else None
        if self._any_count:
            scope.aliases[DOTS] = [(None, Given(starred(rest)))]
            return
        places = iter(range(len(unnamed)))
        scope.aliases[DOTS] = [
            (n, Given(options[_keyword(n)] if n else rest[next(places)])) for n, _ in dots
        ]


def _of_any_kind() -> Any:
    """A function that is never called gets some numbers, so that a mean or a fit has its kind."""
    return UNKNOWN if current().script.in_r else Unsettled(np.array([2.0, 3.0, 5.0, 4.0, 7.0, 9.0]))


def _only_gathers(body: Syntax) -> bool:
    """Whether ``...`` goes only to functions that take any number of values."""
    calls = (part for part in walk(body) if isinstance(part, Call) and Name(DOTS) in part.operands)
    return all(
        one.name in ("c", "list", "sum", "min", "max", "paste", "paste0", "cat") for one in calls
    )


def _keyword(name: str) -> str:
    return name.replace(".", "_")


def _groupings(known: Known, call: Known) -> list[tuple[str, ...]]:
    """dplyr's groups for each variable of a call. They are written into the function's code."""
    tables = (name for name, sample in call.samples.items() if getattr(sample, "ndim", 2) == 2)
    return [getattr(known.classes.get(name), "groups", ()) for name in tables]


def _both(earlier: Known, latest: Known) -> Known:
    """What holds at both calls. The latest call's values are the samples, where they will do."""
    found = earlier.meeting(latest)
    for name, sample in latest.samples.items():
        if describe(sample) == describe(found.samples[name]) != "unsettled":
            found.samples[name] = sample
    found.bounds = (
        latest.bounds
        | found.bounds
        | {n: span for n, span in earlier.bounds.items() if n not in latest.samples}
    )
    return found


def _may_hold(name: str, default: Code, *, alone: bool) -> None:
    """Let a parameter hold its default, `alone` or as well as what some calls give it."""
    given = Known.now()
    current().bind(name, sample_of(default))
    note(name, default)
    if not alone:
        given.meeting(Known.now()).restore()


def _assigned_before(name: str, body: Syntax) -> set[str]:
    """The other variables that `body` may assign before it has surely used `name`."""
    assigned: set[str] = set()
    for step in body.operands if isinstance(body, Call) and body.name == "{" else [body]:
        branches = ("if", "for", "while", "repeat", "switch", "&&", "||", "{")
        sure = not any(is_call(p, *branches) or isinstance(p, Definition) for p in walk(step))
        if sure and name in read_by(step):
            break
        assigned |= assigned_in(step)
    return assigned - {name}


def _tested_for_missing(body: Syntax) -> set[str | None]:
    return {word(n.operands[0]) for n in walk(body) if isinstance(n, Call) and n.name == "missing"}


def own_function(name: str) -> OwnFunction | None:
    scope = current()
    if name in scope.functions:
        return scope.functions[name]
    hidden = name in scope.locals or name in scope.aliases
    return None if hidden else scope.script.functions.get(name)
