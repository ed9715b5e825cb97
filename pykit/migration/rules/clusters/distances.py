"""Scaling, and the distances between rows."""

from __future__ import annotations

from typing import Any

import numpy

from pykit.migration.record.syntax import Call, Syntax
from pykit.migration.rules.clusters.operands import as_rows, seen_as
from pykit.migration.rules.shared.arguments import choice_of, chosen, unless
from pykit.migration.rules.shared.operands import is_a
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, NoRule, as_list, literal
from pykit.migration.translate.names import base, pd, pk
from pykit.migration.translate.rule import rule
from pykit.migration.translate.scope import current, translate, value

_METRICS = ("euclidean", "maximum", "manhattan", "canberra", "binary", "minkowski")
_IDLE_TYPES = {"numeric": "iuf", "integer": "iuf", "factor": "C", "ordered": "C"}

kinds.CLASSES_MADE |= dict.fromkeys(("distance_matrix", "numbers_in"), ())


@rule("base::scale", "base::scale.default", "terra::scale", "raster::scale")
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
    method = None if repr(method) == "'euclidian'" else method  # R forgives this spelling
    x = base.distance_matrix(x) if is_a(x, "Distance") else as_rows(x)
    metric = choice_of(method, _METRICS)
    if p is not None and isinstance(metric, Code):
        raise NoRule("it is given p, and a method that is computed")
    power = unless(p, 2) if isinstance(metric, str) and metric == "minkowski" else None
    return pk.distance(x, *([] if metric is None else [metric]), power=power)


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
    if not (kinds.is_frame(x) or kinds.is_matrix(x)):
        return None
    name = chosen(metric, ("euclidean", "manhattan", "gower"))
    types = {} if type is None else _column_types(x, type)
    # daisy turns to Gower's distance by itself when a column is not of numbers.
    if name == "gower" or not kinds.holds(x, "iuf") or set(types.values()) - {"logratio"}:
        return pk.distance(x, "gower", column_weights=as_list(weights), column_types=types or None)
    named = [] if name == "euclidean" else [name]
    return pk.distance(x, *named, column_types=types or None, stand=unless(stand, False))


def _column_types(x: Code, given: Syntax) -> dict[Any, str]:
    """R's columns by type as each column's type. R heeds only those that a column cannot have."""
    if not (isinstance(given, Call) and given.name == "list"):
        raise NoRule("its types are computed, where the rule needs them written out")
    names, types = list(getattr(value(x), "columns", range(value(x).shape[1]))), {}
    for kind, item in given.arguments:
        columns = translate(item)
        if not kinds.is_complete(columns):
            raise NoRule("its types are computed, where the rule needs them written out")
        for column in numpy.ravel(value(columns)).tolist():
            name = column if isinstance(column, str) else names[int(column) - 1]
            if kind in ("logratio", "ordratio", "symm", "asymm"):
                types[name] = kind
            elif not kinds.holds(
                x[name] if kinds.is_frame(x) else x, _IDLE_TYPES.get(kind or "", "")
            ):
                raise NoRule(f"its rule does not take the type {kind} for a column of another")
    if list(types.values()).count("ordratio") > 1:
        raise NoRule("R ranks the values of several ordratio columns together")
    return types


@rule("stats::as.dist")
def as_dist(m: Code, diag: Code | None = None, upper: Code | None = None) -> Code:
    return m if is_a(m, "Distance") else base.as_distance(m)


@rule("base::as.matrix", first=True)
def as_matrix(x: Code) -> Code | None:
    return base.distance_matrix(x) if is_a(x, "Distance") else None


@rule("base::as.numeric", "base::as.double")
def as_numeric(x: Code) -> Code | None:
    return x.values if is_a(x, "Distance") else None


seen_as(
    "base::+ base::- base::* base::/ base::^ base::sqrt base::abs base::log base::exp base::round",
    "Distance",
    lambda distances: distances.values,
    back=base.with_distances,
)
seen_as(
    "base::max base::min base::range base::mean base::sum base::length base::sort base::order "
    "base::summary base::c base::as.vector base::which.min "
    "base::which.max base::< base::<= base::> base::>= base::== stats::median stats::quantile "
    "stats::sd stats::cor utils::head",
    "Distance",
    lambda distances: distances.values,
)
