"""Random patterns, envelopes and their tests."""

from __future__ import annotations

from typing import Any

from pykit.migration.record.syntax import Name, Syntax, is_call, word
from pykit.migration.rules.graphics.arguments import Options, Passed
from pykit.migration.rules.shared.arguments import only
from pykit.migration.rules.spatial.images import field
from pykit.migration.rules.spatial.operands import (
    NATIVE,
    is_function,
    is_image,
    is_unmarked_model,
    pattern,
    reading,
    spatstat,
    window,
)
from pykit.migration.rules.spatial.summaries import FUNCTIONS, function_options
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, NoRule, as_list, lambda_, same, variable
from pykit.migration.translate.definitions import own_function
from pykit.migration.translate.names import base, pk, py, rng
from pykit.migration.translate.scope import named, translate, value


def _repeated(draw: Code, nsim: Code | None) -> Code:
    return draw if nsim is None else base.simulations(lambda_([], draw), nsim)


def _place(win: Code | None) -> list[Code]:
    return [] if win is None else [window(as_list(win))]


@spatstat("runifpoint runifrect")
def uniform(n: Code, win: Code | None = None, *, nsim: Code | None = None) -> Code:
    return _repeated(pk.random_points(n, *_place(win), seed=rng), nsim)


@spatstat("rpoint")
def independent(
    n: Code,
    f: Syntax | None = None,
    fmax: Code | None = None,
    win: Code | None = None,
    *,
    nsim: Code | None = None,
) -> Code | None:
    if f is None:
        return uniform(n, win, nsim=nsim)
    if not is_function(f):  # R then takes the image's own window
        image = field(f)
        return (
            _repeated(pk.random_points(n, density=image, seed=rng), nsim)
            if is_image(image)
            else None
        )
    return _repeated(
        pk.random_points(n, *_place(win), density=field(f), highest=fmax, seed=rng), nsim
    )


@spatstat("rpoispp")
def poisson(
    lambda_: Syntax, lmax: Code | None = None, win: Code | None = None, *, nsim: Code | None = None
) -> Code | None:
    intensity = field(lambda_)
    if is_image(intensity):  # R then takes the image's own window
        return _repeated(pk.poisson_points(intensity, seed=rng), nsim)
    if kinds.is_vector(intensity):
        return None
    return _repeated(pk.poisson_points(intensity, *_place(win), highest=lmax, seed=rng), nsim)


@spatstat("rpoispp")
def poisson_like(*, ex: Code, nsim: Code | None = None) -> Code | None:
    if value(pattern(ex)).marks is not None:
        return None
    ex = named(ex, "pattern")
    return _repeated(pk.poisson_points(ex.intensity, ex, seed=rng), nsim)


@spatstat("runifpoint")
def uniform_like(*, ex: Code, nsim: Code | None = None) -> Code:
    ex = named(pattern(ex), "pattern")
    return _repeated(pk.random_points(py.len(ex), ex, seed=rng), nsim)


@spatstat("rlabel")
def relabel(X: Code, *, nsim: Code | None = None) -> Code:
    return _repeated(pk.relabel(pattern(X), seed=rng), nsim)


@spatstat("rthin")
def thin(X: Code, P: Code) -> Code | None:
    fits = kinds.is_number(P) or kinds.is_array(P)
    return base.thinned(pattern(X), P, rng) if fits else None


def _drawn_from(fit: Code) -> Code | None:
    if value(fit).covariates:
        return pk.poisson_points(fit.predict(), seed=rng)
    return poisson_like(ex=fit.points)


@spatstat("stats::simulate simulate.ppm")
def simulate(
    object: Code, nsim: Code | int = 1, *, drop: Code | bool = False, progress: Code | None = None
) -> Code | None:
    if not is_unmarked_model(object):
        return None
    draw = lambda_([], _drawn_from(named(object, "fit")))
    return base.simulations(draw, nsim, drop=None if drop else False)


def _null(passed: Passed, x: Code) -> Any:
    fixed = passed.flag("fix.n")
    if (recipe := passed.named.pop("simulate", None)) is None:
        return "uniform" if fixed else None
    if fixed or not is_call(recipe, "expression"):
        raise NoRule("its rule takes only an expression to simulate with")
    draw = translate(recipe.operands[0])  # type: ignore[attr-defined]
    if same(draw, pk.relabel(x, seed=rng)):
        return "relabel"
    return lambda_([variable("seed")], draw)  # it draws from the script's one stream


def _trials(passed: Passed, x: Code) -> tuple[list[Code], Options]:
    name = word(passed.named.pop("fun", Name("Kest")))
    if name not in FUNCTIONS or own_function(name):
        raise NoRule("its rule takes only spatstat's summary functions that pykit has")
    passed.ignore("savefuns", "savepatterns", "Yname")
    only(passed.take("alternative"), "alternative", "two.sided")
    null = None
    if not is_unmarked_model(x):
        null = _null(passed, pattern(x))
    else:
        fit = named(x, "fit")
        x = fit.points
        if value(fit).covariates:
            null = lambda_([variable("seed")], _drawn_from(fit))
    options = {"simulations": passed.take("nsim"), "null": null}
    options |= function_options(name, passed, x)
    if name.startswith("pcf"):  # in an envelope, for any number of points
        options["near_zero"] = "jones_foster"
    if isinstance(options["correction"], list):
        raise NoRule("its rule takes one correction")
    return [x, FUNCTIONS[name][0]], options


@reading("envelope envelope.ppp envelope.ppm", "Y fun nsim nrank")
def envelope(passed: Passed, x: Code) -> Code:
    given, options = _trials(passed, x)
    options |= {"rank": passed.take("nrank"), "simultaneous": passed.take("global")}
    return pk.envelope(*given, **options, seed=rng, **NATIVE)


def _test(statistic: str) -> None:
    @reading(f"{statistic}.test", "X fun nsim")
    def test(passed: Passed, x: Code) -> Code:
        given, options = _trials(passed, x)
        options |= {"statistic": statistic, "interval": as_list(passed.take("rinterval"))}
        return pk.deviation_test(*given, **options, seed=rng, **NATIVE)


_test("mad")
_test("dclf")
