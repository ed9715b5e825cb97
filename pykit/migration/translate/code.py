"""Python expressions, built by writing them: ``np.log(x).mean()`` makes that syntax tree.

No text of a script is ever pasted into code. It enters a tree as a constant or a checked name.
"""

from __future__ import annotations

import ast
import itertools
import keyword
import math
from collections.abc import Callable, Iterable
from typing import Any


class NoRule(Exception):
    """This code has no translation. The message says why, for the report."""


def _binary(operator: ast.operator) -> tuple[Callable[..., Code], Callable[..., Code]]:
    def build(left: Any, right: Any) -> Code:
        return Code(ast.BinOp(node_of(left), operator, node_of(right)))

    return build, lambda right, left: build(left, right)


def _comparison(operator: ast.cmpop) -> Callable[..., Any]:
    return lambda left, right: Code(ast.Compare(node_of(left), [operator], [node_of(right)]))


class Code:
    """An expression. Attributes, calls, subscripts and operators on it give larger ones."""

    __slots__ = ("_node", "_value")
    # NumPy must leave ``array + code`` to this class.
    __array_ufunc__ = None

    def __init__(self, node: ast.expr) -> None:
        self._node = node
        self._value: list[Any] = []

    def __getattr__(self, name: str) -> Code:
        if name.startswith("__"):
            raise AttributeError(name)
        return Code(ast.Attribute(self._node, name, ast.Load()))

    def __call__(self, *args: Any, **kwargs: Any) -> Code:
        """Keyword arguments that are None are left out; pass `NONE` to write one."""
        given = [pair for pair in kwargs.items() if pair[1] is not None]
        keywords = []
        for plain, run in itertools.groupby(given, lambda pair: is_identifier(pair[0])):
            given_here = dict(run)
            pairs: Any = given_here.items() if plain else [(None, given_here)]
            keywords += [ast.keyword(name, node_of(value)) for name, value in pairs]
        return Code(ast.Call(self._node, [node_of(arg) for arg in args], keywords))

    def __getitem__(self, key: Any) -> Code:
        return Code(ast.Subscript(self._node, node_of(key), ast.Load()))

    __add__, __radd__ = _binary(ast.Add())
    __sub__, __rsub__ = _binary(ast.Sub())
    __mul__, __rmul__ = _binary(ast.Mult())
    __truediv__, __rtruediv__ = _binary(ast.Div())
    __floordiv__, __rfloordiv__ = _binary(ast.FloorDiv())
    __mod__, __rmod__ = _binary(ast.Mod())
    __pow__, __rpow__ = _binary(ast.Pow())
    __matmul__, __rmatmul__ = _binary(ast.MatMult())
    __and__, __rand__ = _binary(ast.BitAnd())
    __or__, __ror__ = _binary(ast.BitOr())
    __xor__, __rxor__ = _binary(ast.BitXor())
    __lt__, __le__ = _comparison(ast.Lt()), _comparison(ast.LtE())
    __gt__, __ge__ = _comparison(ast.Gt()), _comparison(ast.GtE())
    __eq__, __ne__ = _comparison(ast.Eq()), _comparison(ast.NotEq())

    def __neg__(self) -> Code:
        return Code(ast.UnaryOp(ast.USub(), self._node))

    def __invert__(self) -> Code:
        return Code(ast.UnaryOp(ast.Invert(), self._node))

    def __bool__(self) -> bool:
        """``if na_rm:`` in a rule reads a literal flag, and declines any other."""
        return bool(literal(self))

    def __iter__(self) -> Any:
        raise TypeError("code cannot be iterated over; use `items` or `literal`")

    def __repr__(self) -> str:
        return ast.unparse(self._node)


class Computed(str):
    """A column's name on the recorded data, which is written as the code that gives it."""

    source: Code

    def __new__(cls, name: str, source: Code | None = None) -> Computed:
        made = super().__new__(cls, name)
        made.source = code(str(name)) if source is None else source
        return made


def is_identifier(name: str) -> bool:
    return name.isidentifier() and not (keyword.iskeyword(name) or isinstance(name, Computed))


def variable(name: str) -> Code:
    return Code(ast.Name(name, ast.Load()))


def node_of(value: Any) -> ast.expr:
    """The tree of some code, or of a plain value that may hold code."""
    if isinstance(value, Code):
        return value._node
    if isinstance(value, Computed):
        return value.source._node
    if isinstance(value, list | tuple):
        kind = ast.List if isinstance(value, list) else ast.Tuple
        return kind([node_of(item) for item in value], ast.Load())
    if isinstance(value, dict):
        return ast.Dict([node_of(key) for key in value], [node_of(v) for v in value.values()])
    if isinstance(value, slice):
        bounds = (value.start, value.stop, value.step)
        return ast.Slice(*(None if bound is None else node_of(bound) for bound in bounds))
    if hasattr(value, "item") and not isinstance(value, type):
        value = value.item()
    if isinstance(value, float) and math.isnan(value):
        return variable("np").nan._node
    if isinstance(value, int | float) and value < 0:
        return ast.UnaryOp(ast.USub(), node_of(-value))
    if value == math.inf:
        return variable("np").inf._node
    if value is None or isinstance(value, str | int | float):
        return ast.Constant(value)
    raise TypeError(f"a {type(value).__name__} cannot be written as code")


def code(value: Any) -> Code:
    return value if isinstance(value, Code) else Code(node_of(value))


def items(value: Any) -> list[Code] | None:
    """The elements of a list or array that is written out, such as ``np.array([a, b])``."""
    node = node_of(value)
    if isinstance(node, ast.Call) and ast.unparse(node.func) == "np.array":
        node = node.args[0]
    if isinstance(node, ast.List) and not any(isinstance(e, ast.Starred) for e in node.elts):
        return [Code(element) for element in node.elts]
    return None


def literal(value: Any) -> Any:
    """The value that is written in the script, a vector as a list; otherwise the rule declines."""
    if not isinstance(value, Code):
        return value
    if (elements := items(value)) is not None:
        return [literal(element) for element in elements]
    special = {"np.nan": math.nan, "np.inf": math.inf, "-np.inf": -math.inf}
    try:
        return special[text] if (text := repr(value)) in special else ast.literal_eval(value._node)
    except ValueError:
        raise NoRule("an argument is computed, where the rule needs it written out") from None


def is_literal(value: Any) -> bool:
    try:
        literal(value)
    except NoRule:
        return False
    return True


def as_list(value: Any) -> Any:
    """``[1, 2]`` for ``np.array([1, 2])``, where a list reads better. Other code is unchanged."""
    elements = None if value is None else items(value)
    return value if elements is None else code(elements)


def is_variable(value: Code) -> bool:
    return isinstance(value._node, ast.Name)


def same(a: Any, b: Any) -> bool:
    return ast.dump(node_of(a)) == ast.dump(node_of(b))


def plus(value: Any, step: int) -> Code:
    """``value + step`` with the constants folded: ``i`` for ``i + 1 - 1``."""
    node = node_of(value)
    if is_literal(value) and isinstance(literal(value), int | float):
        return code(literal(value) + step)
    match node:
        case ast.BinOp(left, ast.Add() | ast.Sub() as sign, ast.Constant(int() as constant)):
            node, step = left, step + (constant if isinstance(sign, ast.Add) else -constant)
    return Code(node) + step if step > 0 else Code(node) - -step if step else Code(node)


def starred(value: Any) -> Code:
    return Code(ast.Starred(node_of(value), ast.Load()))


def not_(value: Any) -> Code:
    return Code(ast.UnaryOp(ast.Not(), node_of(value)))


def and_(*values: Any) -> Code:
    return Code(ast.BoolOp(ast.And(), [node_of(value) for value in values]))


def or_(*values: Any) -> Code:
    return Code(ast.BoolOp(ast.Or(), [node_of(value) for value in values]))


is_, in_ = _comparison(ast.Is()), _comparison(ast.In())


def choice(test: Any, yes: Any, no: Any) -> Code:
    return Code(ast.IfExp(node_of(test), node_of(yes), node_of(no)))


def lambda_(parameters: Iterable[Code], body: Any) -> Code:
    names = [ast.arg(repr(parameter)) for parameter in parameters]
    return Code(ast.Lambda(ast.arguments([], names, None, [], [], None, []), node_of(body)))


def for_each(element: Any, target: Any, iterable: Any, *, key: Any = None) -> Code:
    """``[element for target in iterable]``, or with `key` a dict."""
    loop = [ast.comprehension(as_target(target), node_of(iterable), [], 0)]
    if key is None:
        return Code(ast.ListComp(node_of(element), loop))
    return Code(ast.DictComp(node_of(key), node_of(element), loop))


def f_string(*parts: str | Code | tuple[Code, str]) -> Code:
    """An f-string of plain text, code, and pairs of code and a format such as ".2f"."""

    def piece(part: Any) -> ast.expr:
        if isinstance(part, str):
            return ast.Constant(part)
        value, spec = part if isinstance(part, tuple) else (part, "")
        spelled = ast.JoinedStr([ast.Constant(spec)]) if spec else None
        return ast.FormattedValue(node_of(value), -1, spelled)

    return Code(ast.JoinedStr([piece(part) for part in parts]))


def as_target(target: Any) -> Any:
    node: Any = node_of(target)
    fields = {name: getattr(node, name) for name in node._fields} | {"ctx": ast.Store()}
    if isinstance(node, ast.Tuple | ast.List):
        fields["elts"] = [as_target(Code(element)) for element in node.elts]
    return type(node)(**fields)


def store(target: Any, value: Any) -> ast.stmt:
    """The statement ``target = value``."""
    return ast.Assign([as_target(target)], node_of(value), lineno=0)


def comment(text: str) -> ast.stmt:
    """A line of comment. It is a name that unparses as one, so it can hold no line break."""
    shown = "".join(c if c.isprintable() else " " for c in text).rstrip()
    return ast.Expr(ast.Name(shown if shown.startswith("#") else f"# {shown}", ast.Load()))


def is_comment(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Name(text)):
            return text.startswith("#")
    return False


def source(statements: Iterable[ast.stmt]) -> str:
    return ast.unparse(ast.fix_missing_locations(ast.Module(list(statements), []))).strip("\n")


NONE = code(None)
