"""The bootstrap, and samples from a frame."""

from __future__ import annotations

from typing import Any

import numpy

from pykit.migration.rules.shared.arguments import chosen
from pykit.migration.rules.shared.operands import is_a, whole
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, as_list, literal
from pykit.migration.translate.functions import Function
from pykit.migration.translate.names import base, rng
from pykit.migration.translate.rule import rule
from pykit.migration.translate.scope import value

_INTERVALS = {"norm": "normal", "basic": "basic", "perc": "percent", "bca": "bca"}
_SCHEMES = {"sim", "stype", "strata", "L", "m", "weights", "ran.gen", "mle", "simple", "parallel"}
kinds.CLASSES_MADE |= dict.fromkeys(
    ("cluster_sample", "stratified_sample", "sampled_rows"), ("data.frame",)
)


@rule("boot::boot")
def boot(data: Code, statistic: Function, R: Code, dots: Any = ()) -> Code | None:
    if not kinds.is_known(data) or {name for name, _ in dots} & {None, *_SCHEMES}:
        return None
    rows = numpy.arange(1, len(value(data)) + 1)
    return base.boot(rng, data, statistic.taking(value(data), rows, dots=dots), R)


@rule("boot::boot.ci")
def intervals(
    boot_out: Code, conf: Code | None = None, type: Any = "all", index: Code | None = None
) -> Code | None:
    asked = set(numpy.ravel(literal(type)))
    if not is_a(boot_out, "Bootstrap") or kinds.is_vector(conf) or kinds.is_vector(index):
        return None
    # R would take a second statistic for the variance of the first, and add a studentized interval.
    if asked - {"all", *_INTERVALS} or (
        "all" in asked and index is None and value(boot_out).t.shape[1] > 1
    ):
        return None
    names = [] if "all" in asked else [[ours for own, ours in _INTERVALS.items() if own in asked]]
    return boot_out.intervals(*names, level=conf, index=index)


rule("sampling::srswor")(lambda n, N: base.times_drawn(rng, n, N))
rule("sampling::getdata")(lambda data, m: base.sampled_rows(data, m) if kinds.is_frame(m) else None)


@rule("sampling::cluster")
def cluster_sample(data: Code, clustername: Code, size: Code, method: Code | None = None) -> Code:
    chosen(method, ("srswor",))
    return base.cluster_sample(rng, data, clustername, size)


@rule("sampling::strata")
def stratified_sample(
    data: Code, stratanames: Code, size: Code, method: Code | None = None
) -> Code:
    chosen(method, ("srswor",))
    return base.stratified_sample(rng, data, as_list(stratanames), as_list(size))


@rule("mvtnorm::rmvnorm")
def rmvnorm(n: Code, mean: Code | None = None, sigma: Code | None = None) -> Code:
    return base.rmvnorm(rng, whole(n), mean=as_list(mean), covariance=sigma)
