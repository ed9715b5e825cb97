"""Scaling, and the distances between rows."""

from __future__ import annotations

from pykit.migration.record.syntax import Syntax
from pykit.migration.rules.clusters.operands import (
    choice_of,
    chosen,
    is_a,
    rows_of,
    seen_as,
)
from pykit.migration.rules.frames.arguments import unless
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, as_list, literal
from pykit.migration.translate.names import base, pd, pk
from pykit.migration.translate.rule import rule
from pykit.migration.translate.scope import current, value

_METRICS = ("euclidean", "manhattan")

kinds.CLASSES_MADE |= dict.fromkeys(("distance_matrix", "numbers_in"), ())


@rule("base::scale", "base::scale.default")
def scale(x: Code, center: Code | None = None, scale: Code | None = None) -> Code | None:
    if kinds.is_known(x) and not kinds.holds(x, "biuf"):
        return None
    # Only a DataFrame can remember its scaling.
    asked_later = current().script.used_later & {"scaled:center", "scaled:scale"}
    if asked_later and kinds.is_known(x) and not (kinds.is_frame(x) or kinds.is_named(x)):
        x = pd.DataFrame(x if kinds.is_matrix(x) else base.as_matrix(x))
    return base.scale(x, center=unless(center, True), scale=unless(scale, True))


@rule("base::attr", first=True)
def attribute(x: Code, which: Code, exact: Code | None = None) -> Code | None:
    if is_a(x, "Distance") and literal(which) == "Size":
        return x.rows
    if is_a(x, "Distance") and literal(which) == "Labels" and value(x).index is not None:
        return base.row_labels(x.index, x.rows).to_numpy()
    if kinds.is_frame(x) and value(which) in ("scaled:center", "scaled:scale"):
        return base.scaling_of(x, which) if literal(which) in value(x).attrs else None
    return None


@rule("stats::dist")
def dist(
    x: Code,
    method: Code | None = None,
    diag: Code | None = None,
    upper: Code | None = None,
    p: Code | None = None,
) -> Code:
    """`diag` and `upper` change only the print-out."""
    x = base.distance_matrix(x) if is_a(x, "Distance") else rows_of(x)
    metric = choice_of(method, _METRICS)
    return pk.distance(x, *([] if metric is None else [metric]))


@rule("cluster::daisy")
def daisy(
    x: Code,
    metric: Code | None = None,
    stand: Code | None = None,
    type: Syntax | None = None,
    weights: Code | None = None,
    warnBin: Code | None = None,
    warnAsym: Code | None = None,
    warnConst: Code | None = None,
    warnType: Code | None = None,
) -> Code | None:
    if not (kinds.is_frame(x) or kinds.is_matrix(x)) or type is not None:
        return None
    name = chosen(metric, ("euclidean", "manhattan", "gower"))
    # daisy turns to Gower's distance by itself when a column is not of numbers.
    if name == "gower" or not kinds.holds(x, "iuf"):
        return pk.distance(x, "gower", column_weights=as_list(weights))
    return pk.distance(x, *([] if name == "euclidean" else [name]), stand=unless(stand, False))


@rule("stats::as.dist")
def as_dist(m: Code, diag: Code | None = None, upper: Code | None = None) -> Code:
    return m if is_a(m, "Distance") else base.as_distance(m)


@rule("base::as.matrix", first=True)
def as_matrix(x: Code) -> Code | None:
    return base.distance_matrix(x) if is_a(x, "Distance") else None


seen_as(
    "base::+ base::- base::* base::/ base::^ base::sqrt base::abs base::log base::exp base::round",
    "Distance",
    lambda distances: distances.values,
    back=base.with_distances,
)
seen_as(
    "base::max base::min base::range base::mean base::sum base::length base::sort base::order "
    "base::summary base::c base::[ base::as.vector base::as.numeric base::which.min "
    "base::which.max base::< base::<= base::> base::>= base::== stats::median stats::quantile "
    "stats::sd stats::cor utils::head graphics::hist",
    "Distance",
    lambda distances: distances.values,
)
