"""Densities, distribution functions and quantiles, as SciPy's."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pykit.migration.rules.shared.operands import bare, in_loop, is_cautious, is_numeric
from pykit.migration.rules.shared.twins import twin, with_parameters
from pykit.migration.translate import kinds
from pykit.migration.translate.bounds import bounds
from pykit.migration.translate.code import Code, NoRule, as_list
from pykit.migration.translate.names import base, np, pd, special, stats
from pykit.migration.translate.rule import rule
from pykit.migration.translate.scope import named

# SciPy's name for a distribution, its arguments after the first, and those that go by name.
Law = tuple[str, list[Any], dict[str, Any]]
_COUNTS = ("binom", "pois", "geom", "nbinom", "hyper")
# Those that pykit.base has, by how many of their parameters it takes.
_QUICK = {
    **dict.fromkeys(("dnorm", "pnorm", "qnorm", "pf", "dgamma", "dbeta", "dbinom"), 2),
    **dict.fromkeys(("dlnorm", "plnorm", "qlnorm"), 2),
    **dict.fromkeys(("pt", "qt", "dchisq", "pchisq", "qchisq", "dexp", "dpois"), 1),
}
# The standard logistic, in a fiftieth of the time that scipy.stats takes.
_OF_ODDS = {"plogis": special.expit, "qlogis": special.logit}
# Where the last parameter of these is 0, SciPy gives NaN and R a point mass.
_MAY_LACK_SPREAD = ("norm", "lnorm", "chisq")


def _shifted(name: str) -> Callable[..., Law]:
    return lambda centre, scale: (
        (name, [], {"scale": scale}) if centre is None else (name, [centre, scale], {})
    )


def _perhaps_noncentral(name: str, noncentral: str) -> Callable[..., Law]:
    return lambda *given: (name if given[-1] is None else noncentral, list(given), {})


def _uniform(low: Any, high: Any) -> Law:
    if low is None:
        return "uniform", [], {"scale": high}
    return "uniform", [low, (1 if high is None else high) - low], {}


def _over(rate: Code | None) -> Code | None:
    return None if rate is None else 1 / rate


_LAWS: dict[str, tuple[str, Callable[..., Law]]] = {
    "norm": ("mean sd", _shifted("norm")),
    "logis": ("location scale", _shifted("logistic")),
    "cauchy": ("location scale", _shifted("cauchy")),
    "t": ("df ncp", _perhaps_noncentral("t", "nct")),
    "chisq": ("df ncp", _perhaps_noncentral("chi2", "ncx2")),
    "f": ("df1 df2 ncp", _perhaps_noncentral("f", "ncf")),
    "unif": ("min max", _uniform),
    "exp": ("rate", lambda rate: ("expon", [], {"scale": _over(rate)})),
    "gamma": (
        "shape rate scale",
        lambda a, rate, scale: ("gamma", [a], {"scale": _over(rate) if scale is None else scale}),
    ),
    "beta": ("shape1 shape2", lambda a, b: ("beta", [a, b], {})),
    "weibull": ("shape scale", lambda shape, scale: ("weibull_min", [shape], {"scale": scale})),
    "lnorm": (
        "meanlog sdlog",
        lambda mean, sd: (
            "lognorm",
            [1 if sd is None else sd],
            {"scale": None if mean is None else np.exp(mean)},
        ),
    ),
    "binom": ("size prob", lambda size, prob: ("binom", [size, prob], {})),
    "pois": ("lambda_", lambda mean: ("poisson", [mean], {})),
    "geom": ("prob", lambda prob: ("geom", [prob], {"loc": -1})),
    "nbinom": (
        "size prob mu",
        lambda n, p, mu: ("nbinom", [n, n / (n + mu) if p is None else p], {}),
    ),
    "hyper": ("m n k", lambda m, n, k: ("hypergeom", [m + n, m, k], {})),
}


def _in_base(name: str, x: Code, parameters: Any, upper: bool, log: Any) -> Code | None:
    count = _QUICK.get(name)
    if is_cautious() or not count:
        return None
    spread = parameters[count - 1] if name[1:] in _MAY_LACK_SPREAD else None
    if not (in_loop() or (spread is not None and bounds(spread).floor <= 0)):
        return None
    has_log = name[0] == "d" or name.endswith("norm")
    if any(p is not None for p in parameters[count:]) or (log and not has_log):
        return None
    first, second = [*parameters[:count], None][:2]
    if first is None and second is not None:
        first = 0  # only a mean may be left out
    given = [as_list(p) for p in (x, first, second) if p is not None]
    return getattr(base, name)(*given, upper=upper or None, log=bool(log) or None)


def _in_scipy(kind: str, name: str, x: Code, parameters: Any, upper: bool, log: Any) -> Code:
    if kind == "q":
        method, at = "isf" if upper else "ppf", np.exp(x) if log else x
    else:
        method = ("pmf" if name in _COUNTS else "pdf") if kind == "d" else "sf" if upper else "cdf"
        method, at = f"log{method}" if log else method, x
        if log and kind == "p" and name != "norm":
            raise NoRule("SciPy's logarithm of this tail is not exact far out")
    law, rest, options = _LAWS[name][1](*parameters)
    found = getattr(getattr(stats, law), method)(
        as_list(at), *(p for p in rest if p is not None), **options
    )
    return np.maximum(found, 0) if kind == "q" and name in _COUNTS else found


def _function(kind: str, name: str) -> Callable[..., Code | None]:
    count = len(_LAWS[name][0].split())

    def translated(x: Code | None, *given: Any) -> Code | None:
        parameters, (*tail, log) = given[:count], given[count:]
        if x is None or any(kinds.is_factor(p) or kinds.is_dict(p) for p in (x, *parameters)):
            return None
        upper = bool(tail) and tail[0] is not None and not tail[0]
        if kinds.is_named(x) or kinds.is_frame(x):
            x = named(x, "values")
        found = _in_base(kind + name, x, parameters, upper, log)
        if kind + name in _OF_ODDS and all(p is None for p in given) and is_numeric(x):
            found = _OF_ODDS[kind + name](bare(x))
        if found is None:
            found = _in_scipy(kind, name, x, parameters, upper, log)
        if kinds.is_frame(x):
            return pd.DataFrame(found, x.index, x.columns)
        return pd.Series(found, x.index) if kinds.is_named(x) else found

    return translated


twin("stats::ptukey", "ptukey", "q nmeans df", unnamed=3)
twin("stats::qtukey", "qtukey", "p nmeans df", unnamed=3)
for _name, (_parameters, _) in _LAWS.items():
    for _kind, _first in zip("dpq", "xqp", strict=True):
        _flags = ["log"] if _kind == "d" else ["lower_tail", "log_p"]
        _rule = with_parameters(_function(_kind, _name), _first, *_parameters.split(), *_flags)
        rule(f"stats::{_kind}{_name}")(_rule)
