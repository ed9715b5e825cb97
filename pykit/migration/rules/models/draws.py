"""Seeds, samples and draws from distributions."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable
from typing import Any

from pykit.migration.rules.shared.calls import by_rules
from pykit.migration.rules.shared.operands import may_be_one_number, quick_column, whole
from pykit.migration.rules.shared.twins import with_parameters
from pykit.migration.translate import kinds
from pykit.migration.translate.code import (
    NONE,
    Code,
    NoRule,
    as_list,
    is_literal,
    items,
    literal,
    node_of,
    plus,
    store,
)
from pykit.migration.translate.names import base, np, pk, py, rng
from pykit.migration.translate.rule import Effect, rule
from pykit.migration.translate.scope import current

# R's parameters in order, and where it is another, the stream's name for each.
_DRAWS = {
    "runif": "min:low max:high",
    "rnorm": "mean sd",
    "rlnorm": "meanlog sdlog",
    "rcauchy": "location scale",
    "rlogis": "location scale",
    "rexp": "rate",
    "rgamma": "shape rate scale",
    "rchisq": "df",
    "rbeta": "shape1 shape2",
    "rt": "df",
    "rf": "df1 df2",
    "rweibull": "shape scale",
    "rbinom": "size prob",
    "rpois": "lambda_:mean",
    "rgeom": "prob",
    "rnbinom": "size prob mu",
}


def _is_one(number: Code | None) -> bool:
    return is_literal(number) and literal(number) == 1


@rule("base::set.seed")
def set_seed(
    seed: Code,
    kind: Code | None = None,
    normal_kind: Code | None = None,
    sample_kind: Code | None = None,
) -> Effect:
    sampling = _sample_kind(kind, normal_kind, sample_kind)
    if kinds.is_null(seed):
        raise NoRule("the seed is taken from the clock")
    seed = seed if kinds.is_whole(seed) else py.int(seed)
    return Effect(store(rng, pk.RandomStream(seed, sample_kind=sampling)))


@rule("base::RNGkind")
def generator(
    kind: Code | None = None, normal_kind: Code | None = None, sample_kind: Code | None = None
) -> Effect | None:
    if sample_kind is None or kind is not None:
        return None
    return Effect(
        store(rng.sample_kind, _sample_kind(kind, normal_kind, sample_kind) or "Rejection")
    )


@rule("base::RNGversion")
def generator_of_version(vstr: Code) -> Any:
    """Since 1.7 only the way of sampling has changed. R also reseeds, hence ``set.seed``."""
    if "set.seed" not in current().script.used_later:
        return None
    version = [int(part) for part in re.findall(r"\d+", str(literal(vstr)))]
    kind = "Rounding" if version < [3, 6] else "Rejection"
    return by_rules("base::RNGkind", sample_kind=kind) if version >= [1, 7] else None


def _sample_kind(kind: Code | None, normal_kind: Code | None, sample_kind: Code | None) -> Any:
    """The way of sampling from here on, since it outlasts a new seed. None is R's default."""
    usual = (None, "default", "Mersenne-Twister", "Inversion")
    if literal(kind) not in usual or literal(normal_kind) not in usual:
        raise NoRule("its rule covers only R's default generator")
    notes = current().script.notes
    if sample_kind is not None:
        notes["sample kind"] = "Rounding" if literal(sample_kind).startswith("Ro") else None
    return notes.get("sample kind")


def _drawing(method: str, parameters: list[str]) -> Callable[..., Code | None]:
    def draw(n: Code, *given: Code | None) -> Code | None:
        if kinds.is_vector(n):
            n = base.draw_count(n) if may_be_one_number(n) else py.len(n)
        elif kinds.is_known(n) and not kinds.is_number(n):
            return None
        arguments = [] if _is_one(n) else [whole(n)]
        named = dict(zip(parameters, map(as_list, given), strict=True))
        while arguments and named and next(iter(named.values())) is not None:
            arguments.append(named.pop(next(iter(named))))
        return getattr(rng, method)(*arguments, **named)

    return draw


for _method, _names in _DRAWS.items():
    _pairs = [name.split(":") for name in _names.split()]
    _draw = _drawing(_method, [pair[-1] for pair in _pairs])
    rule(f"stats::{_method}")(with_parameters(_draw, "n", *(pair[0] for pair in _pairs)))


@rule("stats::rmultinom")
def rmultinom(n: Code, size: Code, prob: Code) -> Code | None:
    return None if kinds.is_named(prob) else rng.rmultinom(whole(n), size, as_list(prob))


@rule("MASS::mvrnorm")
def mvrnorm(n: Code | int = 1, mu: Code = NONE, Sigma: Code = NONE) -> Code:
    return base.mvrnorm(rng, whole(n), as_list(mu), Sigma)


@rule("base::sample.int")
def sample_int(
    n: Code, size: Code | None = None, replace: Code | None = None, prob: Code | None = None
) -> Code:
    return _positions(whole(n), size, replace, prob) + 1


@rule("base::sample")
def sample(
    x: Code, size: Code | None = None, replace: Code | None = None, prob: Code | None = None
) -> Code | None:
    if kinds.is_named_matrix(x):
        x = x.to_numpy()
    if (n := _count_up_to(x)) is not None:
        return sample_int(n, size, replace, prob)
    if (elements := items(x)) and len(elements) > 1 and kinds.is_array(x):
        return x[_positions(len(elements), size, replace, prob)]
    x, options = quick_column(x), _options(replace, prob)
    plain = (kinds.is_vector(x) or kinds.is_scalar(x)) and not (
        kinds.is_named(x) or kinds.is_factor(x)
    )
    if _is_one(size) and plain:
        return base.pick(rng, x, **options)
    return base.sample(rng, x, *([] if size is None else [size]), **options)


def _count_up_to(x: Code) -> Code | None:
    """The n of ``1:n``, or `x` itself where it is a count."""
    match node_of(x):
        case ast.Call(function, [ast.Constant(1), stop], []) if ast.unparse(function) == repr(
            np.arange
        ):
            return whole(plus(Code(stop), -1))
        case ast.Call(ast.Name("len")) | ast.Constant(int()) if kinds.is_whole(x):
            return x
    return None


def _options(replace: Code | None, prob: Code | None) -> dict[str, Any]:
    if is_literal(replace):
        replace = bool(literal(replace)) or None  # type: ignore[assignment]
    return {"replace": replace, "prob": None if kinds.is_null(prob) else as_list(prob)}


def _positions(n: Any, size: Code | None, replace: Code | None, prob: Code | None) -> Code:
    drawn = rng.sample(n, *([] if size is None else [whole(size)]), **_options(replace, prob))
    return drawn[0] if _is_one(size) else drawn


kinds.ALWAYS_COMPLETE.add("base.draw_count")
