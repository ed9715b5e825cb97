"""The script's own functions, whose bodies are typed by their calls, and functions as arguments."""

from __future__ import annotations

import ast
import copy
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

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
    walk,
    word,
)
from pykit.migration.translate.code import (
    NONE,
    Code,
    NoRule,
    code,
    is_,
    is_comment,
    is_literal,
    lambda_,
    node_of,
    store,
    variable,
)
from pykit.migration.translate.names import STREAM
from pykit.migration.translate.rule import DOTS, Given, match
from pykit.migration.translate.scope import (
    UNKNOWN,
    Scope,
    compiled,
    current,
    emit,
    entered,
    holding,
    kept,
    kind_of,
    spare,
    value,
)

_STATEMENTS = ("<-", "=", "<<-", "for", "while", "repeat", "return")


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
    _kinds: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    _seen: set[tuple[Any, ...]] = field(default_factory=set)
    _dots: tuple[Any, ...] | None = None
    _busy: bool = False

    def __post_init__(self) -> None:
        self.node = ast.parse(f"def {self.name}(): pass").body[0]  # type: ignore[assignment]

    def remembered(self) -> Callable[[], None]:
        """What undoes all that it learns from now on."""
        state, node = dict(vars(self)), (self.node.args, self.node.body)
        state |= {"_kinds": copy.deepcopy(self._kinds), "_seen": set(self._seen)}

        def undo() -> None:
            vars(self).update(state)
            self.node.args, self.node.body = node

        return undo

    def call(self, arguments: Sequence[Argument]) -> Code:
        scope = current()
        formals = [name for name, _ in self.definition.parameters]
        leading = formals[: formals.index(DOTS)] if DOTS in formals else formals
        matched, dots = match(arguments, formals, leading)
        given = {n: scope.translate(item) for n, item in matched.items() if item != LEFT_OUT}
        extra = [(name, scope.translate(item)) for name, item in dots]
        self._learn({n: value(c) for n, c in given.items()}, [(n, value(c)) for n, c in extra])
        self.called = True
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
        named |= {name: item for name, item in extra if name}
        return variable(self.name)(*positional, *unnamed, **named)

    def as_value(self) -> Code:
        """The function itself, for a caller that will pass it values of any kind."""
        self._learn(dict.fromkeys((name for name, _ in self.definition.parameters), UNKNOWN), [])
        return variable(self.name)

    def _learn(self, samples: dict[str, Any], dots: list[tuple[str | None, Any]]) -> None:
        """Translate the body again if these arguments are of kinds that it has not met."""
        kinds = [(name, kind_of(sample)) for name, sample in [*samples.items(), *dots]]
        if self._busy or (signature := tuple(kinds)) in self._seen:
            return
        before, self._busy = {name: set(seen) for name, seen in self._kinds.items()}, True
        try:
            body = self._translate(samples, dots)
            if any(len(seen) > 1 for seen in self._kinds.values()):
                body = self._translate(samples, dots)
            # Dots are spread out for the call in hand, which must give the same code for each.
            shape = tuple(name for name, _ in dots)
            if self._dots not in (None, shape):
                raise NoRule(f"{self.name} is called with different sets of ...")
        except NoRule:
            self._kinds = defaultdict(set, before)
            raise
        finally:
            self._busy = False
        self.node.args, self.node.body = body
        self.translated, self._dots = True, shape
        self._seen.add(signature)
        if self.home.at_top:
            exec(compiled([self.node]), self.home.script.namespace)
            current().values[self.name] = self.home.script.namespace[self.name]
        else:
            exec(compiled([self.node]), self.home.values)
            current().values[self.name] = self.home.values[self.name]

    def _translate(
        self, samples: dict[str, Any], dots: list[tuple[str | None, Any]]
    ) -> tuple[ast.arguments, list[ast.stmt]]:
        home, script = self.home, self.home.script
        parameters = dict(self.definition.parameters)
        scope = home.within(
            values=dict(current().values if home.at_top else home.values),
            locals=home.locals
            | set(parameters)
            | assigned_in(self.definition.body, ("<-", "=", "for")),
            aliases={n: a for n, a in home.aliases.items() if n not in parameters},
            functions={n: f for n, f in home.functions.items() if n not in parameters},
            unsettled={name for name, seen in self._kinds.items() if len(seen) > 1},
            kinds=self._kinds,
            in_function=True,
        )
        if home.at_top:
            scope.values |= {k: v for k, v in script.namespace.items() if k != "__builtins__"}
        outer_comments, script.comments = script.comments, dict(self.comments)
        try:
            with entered(scope):
                signature, opening = self._signature(scope, samples, dots)
                body = scope.translate(self.definition.body, returning=True)
        finally:
            script.comments = outer_comments
        if outer := sorted(assigned_in(self.definition.body, ("<<-",))):
            enclosed = [name for name in outer if home.in_function and name in home.locals]
            for kind, names in ((ast.Nonlocal, enclosed), (ast.Global, set(outer) - set(enclosed))):
                opening[:0] = [kind(sorted(map(script.names, names)))] if names else []
        stored = (n for step in body for n in ast.walk(step) if isinstance(n, ast.Name))
        if any(n.id == STREAM and isinstance(n.ctx, ast.Store) for n in stored):
            opening.insert(0, ast.Global([STREAM]))
        steps = [*opening, *body]
        return signature, [*steps, ast.Pass()] if all(map(is_comment, steps)) else steps

    def _signature(
        self, scope: Scope, samples: dict[str, Any], dots: list[tuple[str | None, Any]]
    ) -> tuple[ast.arguments, list[ast.stmt]]:
        """The parameters, and the statements that fill in computed defaults and copy arguments."""
        names, signature = scope.script.names, ast.arguments([], [], None, [], [], None, [])
        opening: list[ast.stmt] = []
        optional = _tested_for_missing(self.definition.body)
        for name, sample in samples.items():
            scope.bind(names(name), sample)
            if sample is UNKNOWN:
                scope.kinds[names(name)] |= {"any", "unknown"}
        after_dots = False
        for name, default in self.definition.parameters:
            if name == DOTS:
                after_dots = True
                self._take_dots(scope, signature, dots)
                continue
            own, written = variable(names(name)), None
            if default != LEFT_OUT:
                written = scope.translate(default)
                if name not in samples:
                    scope.bind(repr(own), value(written))
                if not is_literal(written) or isinstance(node_of(written), ast.Call | ast.List):
                    opening.append(ast.If(node_of(is_(own, None)), [store(own, written)], []))
                    written = NONE
            elif name in optional or name not in samples or signature.defaults:
                written = NONE
            if after_dots:
                signature.kwonlyargs.append(ast.arg(repr(own)))
                signature.kw_defaults.append(None if written is None else node_of(written))
            else:
                signature.args.append(ast.arg(repr(own)))
                signature.defaults += [] if written is None else [node_of(written)]
            if name in changed_in_place(self.definition.body) and (copied := kept(own)) is not own:
                opening.append(store(own, copied))
        return signature, opening

    def _take_dots(
        self, scope: Scope, signature: ast.arguments, dots: list[tuple[str | None, Any]]
    ) -> None:
        rest, options = spare("args"), spare("options")
        unnamed = tuple(sample for name, sample in dots if name is None)
        scope.values[repr(rest)] = unnamed
        scope.values[repr(options)] = {name: sample for name, sample in dots if name}
        signature.vararg = ast.arg(repr(rest))
        signature.kwarg = ast.arg(repr(options)) if len(unnamed) < len(dots) else None
        places = iter(range(len(unnamed)))
        scope.aliases[DOTS] = [(n, Given(options[n] if n else rest[next(places)])) for n, _ in dots]


def _tested_for_missing(body: Syntax) -> set[str | None]:
    return {word(n.operands[0]) for n in walk(body) if isinstance(n, Call) and n.name == "missing"}


def own_function(name: str) -> OwnFunction | None:
    scope = current()
    if name in scope.functions:
        return scope.functions[name]
    hidden = name in scope.locals or name in scope.aliases
    return None if hidden else scope.script.functions.get(name)


class Function:
    """A function given as an argument: by name, as a string, or written in place.

    Calling it with code gives the code for that call. Make it before entering `loop_variables`,
    so that a body of several statements has a place for its ``def``.
    """

    def __init__(self, syntax: Syntax) -> None:
        while is_call(syntax, "("):
            syntax = syntax.operands[0]  # type: ignore[attr-defined]
        self.syntax = Name(syntax.value) if isinstance(syntax, Constant) else syntax
        self._own: OwnFunction | None = None
        if isinstance(syntax, Definition) and _only_expression(syntax) is None:
            scope = current()
            name = repr(spare("step"))
            scope.locals.add(name)
            self._own = OwnFunction(name, syntax, scope.within(), scope.script.comments)
            emit(self._own.node)

    @property
    def name(self) -> str | None:
        """The name of a package's function, such as "mean"; None for the script's own."""
        name = self.syntax.name if isinstance(self.syntax, Name) else None
        return None if name is None or own_function(name) or name in current().locals else name

    def applied(self, arguments: Sequence[Argument]) -> Syntax:
        if self._own:
            return Given(self._own.call(arguments))
        if not isinstance(self.syntax, Definition):
            return Call(self.syntax, tuple(arguments))
        scope, formals = current(), [name for name, _ in self.syntax.parameters]
        leading = formals[: formals.index(DOTS)] if DOTS in formals else formals
        matched, dots = match(arguments, formals, leading)
        given = {n: matched.get(n, default) for n, default in self.syntax.parameters if n != DOTS}
        aliases: dict[str, Any] = {n: scope.translate(v) for n, v in given.items() if v != LEFT_OUT}
        with entered(scope.within(aliases=scope.aliases | aliases | {DOTS: dots})):
            return Given(scope.translate(_only_expression(self.syntax)))

    def __call__(self, *operands: Any, dots: Sequence[tuple[str | None, Any]] = ()) -> Code:
        """The code for a call on `operands`, then on the further arguments in `dots`."""
        pairs = [*((None, operand) for operand in operands), *dots]
        arguments = [(n, v if isinstance(v, Syntax) else Given(code(v))) for n, v in pairs]
        return current().translate(self.applied(arguments))

    def taking(self, *samples: Any, dots: Sequence[tuple[str | None, Any]] = ()) -> Code:
        """A Python function of values like `samples`: its name if it has one, else a lambda."""
        with self.variables(*samples) as variables:
            body = self(*variables, dots=dots)
        match node_of(body):
            case ast.Call(function, given, []) if list(map(ast.unparse, given)) == list(
                map(repr, variables)
            ) and not any(repr(v) in ast.unparse(function).split(".") for v in variables):
                return Code(function)
        return lambda_(variables, body)

    def variables(self, *samples: Any, fallback: str = "x") -> Any:
        """`loop_variables` for its arguments, under its own names for them where it has any."""
        own = [n for n, _ in getattr(self.syntax, "parameters", ()) if n != DOTS][: len(samples)]
        scope = current()
        # A name that an alias mentions, or that an outer loop has, must stay visible.
        busy = scope.locals | {
            w for a in scope.aliases.values() for w in re.findall(r"\w+", repr(a))
        }
        names = [n if n not in busy else repr(spare(n)) for n in map(scope.script.names, own)]
        names += [repr(spare(fallback + "_" * at)) for at in range(len(samples) - len(own))]
        return holding(dict(zip(names, samples, strict=True)))

    def as_value(self) -> Code:
        if self._own:
            return self._own.as_value()
        parameters = getattr(self.syntax, "parameters", [("x", LEFT_OUT)])
        if any(name == DOTS or default != LEFT_OUT for name, default in parameters):
            raise NoRule("a function with defaults is used as a value")
        return self.taking(*[UNKNOWN] * len(parameters))


def _only_expression(definition: Definition) -> Syntax | None:
    """The body, if it is one expression that can be written in place."""
    body = definition.body
    while isinstance(body, Call) and body.name in ("{", "return") and len(body.arguments) == 1:
        body = body.operands[0]
    parts = walk(body, into_functions=False)
    return None if any(is_call(part, "{", *_STATEMENTS) for part in parts) else body
