"""The parts of clusterings, their summaries and their print-outs."""

from __future__ import annotations

from typing import Any

from pykit.migration.record.syntax import LEFT_OUT, Constant, Syntax, word
from pykit.migration.rules.clusters.operands import is_nameless, seen_as
from pykit.migration.rules.shared.arguments import Part, part_of
from pykit.migration.rules.shared.calls import SyntaxPairs, by_rules
from pykit.migration.rules.shared.operands import is_a
from pykit.migration.translate import kinds
from pykit.migration.translate.code import NONE, Code, is_literal, is_variable, literal, store
from pykit.migration.translate.names import base, py
from pykit.migration.translate.rule import Effect, rule
from pykit.migration.translate.scope import value
from pykit.migration.translate.statements import SHOW

kinds.CLASSES_MADE |= dict.fromkeys(
    (
        "gap_table",
        "centers",
        "medoids",
        "cluster_info",
        "silhouette_matrix",
        "cutree",
        "neighbour_distances",
    ),
    (),
)


def _clusters(fit: Code) -> Code:
    return fit.labels + 1 if is_nameless(fit) else base.cluster_numbers(fit)


def _labels(tree: Code) -> Code:
    if value(tree).index is None:
        return NONE
    return base.row_labels(tree.index, py.len(tree.order)).to_numpy()


def _sample(fit: Code) -> Code:
    if value(fit).index is None:
        return fit.sample + 1
    return base.row_labels(fit.index, py.len(fit.labels)).to_numpy()[fit.sample]


# All of R's names for each kind of result, since `$` takes the start of one. None has no rule.
PARTS: dict[str, dict[str, Part]] = {
    "KMeans": {
        "cluster": _clusters,
        "centers": base.centers,
        "totss": lambda fit: fit.totss,
        "withinss": lambda fit: fit.withinss,
        "tot.withinss": lambda fit: fit.tot_withinss,
        "betweenss": lambda fit: fit.betweenss,
        "size": lambda fit: fit.sizes,
        "iter": lambda fit: fit.iterations,
        "ifault": lambda fit: base.kmeans_parts(fit)["ifault"],
    },
    "KMedoids": {
        "medoids": base.medoids,
        "id.med": lambda fit: fit.medoids + 1,
        "i.med": lambda fit: fit.medoids + 1,
        "clustering": _clusters,
        "objective": base.objective,
        "isolation": base.isolation,
        "clusinfo": base.cluster_info,
        "silinfo": base.silhouette_info,
        "sample": _sample,
        "diss": lambda fit: fit.distances_among(fit.sample),
        "data": lambda fit: fit.data,
        "call": None,
    },
    "Dbscan": {
        "cluster": lambda fit: fit.labels + 1,
        "isseed": lambda fit: fit.core,
        "eps": lambda fit: fit.settings["eps"],
        "minPts": lambda fit: fit.settings["min_points"],
        "MinPts": lambda fit: fit.settings["min_points"],
    },
    "Gap": {"Tab": base.gap_table, "B": lambda gap: gap.settings["references"]},
    "BannerTree": {
        "order": lambda tree: tree.order + 1,
        "order.lab": base.leaf_labels,
        "height": lambda tree: tree.banner,
        "merge": lambda tree: tree.merge,
        "ac": lambda tree: tree.coefficient,
        "dc": lambda tree: tree.coefficient,
        "method": lambda tree: tree.settings["method"],
    },
    "Tree": {
        "merge": lambda tree: tree.merge,
        "height": lambda tree: tree.heights,
        "order": lambda tree: tree.order + 1,
        "labels": _labels,
        "method": lambda tree: tree.settings["method"],
        "call": None,
        "dist.method": None,
    },
}


def _part(x: Code, name: str | None, *, shortened: bool) -> Code | None:
    owner = next((c.__name__ for c in type(value(x)).__mro__ if c.__name__ in PARTS), None)
    if owner is None or not name or not is_a(x, owner) or is_a(x, "Dendrogram"):
        return None
    return part_of(x, name, PARTS[owner], shortened=shortened)


@rule("base::$", first=True)
def part(x: Code, name: Syntax) -> Code | None:
    return _part(x, word(name), shortened=True)


@rule("base::$<-", first=True)
def factor_of_clusters(x: Code, name: Syntax, value: Code) -> Effect | None:
    """Scripts put a factor in the place of the clusters, which leaves a plain list."""
    if not (is_a(x, "KMeans") and is_variable(x) and word(name) == "cluster"):
        return None
    return (
        Effect(store(x, base.kmeans_parts(x) | {"cluster": value}))
        if kinds.is_factor(value)
        else None
    )


@rule("base::[[", first=True)
def element(x: Code, i: Code) -> Code | None:
    written = kinds.is_string(i) and is_literal(i)
    return _part(x, literal(i), shortened=False) if written else None


@rule("stats::fitted", "stats::fitted.values", first=True)
def fitted(object: Code, method: Code | None = None) -> Code | None:
    if not is_a(object, "KMeans"):
        return None
    if method is not None and literal(method) == "classes":
        return _clusters(object)
    return base.centers(object).iloc[object.labels]


@rule("base::summary", first=True)
def summary(object: Code) -> Code | None:
    if is_a(object, "Silhouette"):
        return base.silhouette_summary(object)
    if is_a(object, "BannerTree"):
        return object
    if is_a(object, "KMeans"):
        return base.kmeans_outline(object)
    return base.medoid_summary(object) if is_a(object, "KMedoids") else None


@rule(SHOW, "base::print", "utils::str", first=True)
def show(x: Code) -> Effect | None:
    if not is_a(x, "KMeans", "KMedoids", "Dbscan", "Silhouette", "Distance"):
        return None
    return Effect(base.show_clusters(x), value=x)


seen_as(
    "base::dim base::nrow base::rownames base::colnames base::colMeans base::mean "
    "utils::head utils::tail",
    "Silhouette",
    base.silhouette_matrix,
)
seen_as("base::names base::length", "KMeans", base.kmeans_parts)


@rule("base::[", first=True)
def subset(x: Code, dots: SyntaxPairs) -> Any:
    if not is_a(x, "Silhouette", "Distance"):
        return None
    match [item for _, item in dots]:
        case [rows, Constant("sil_width" | 3)] if rows == LEFT_OUT and value(x).index is None:
            return x.widths
    plain = x.values if is_a(x, "Distance") else base.silhouette_matrix(x)
    return by_rules("base::[", plain, dots=dots)


@rule("base::as.data.frame", "base::data.frame")
def as_frame(x: Code) -> Code | None:
    return base.as_frame(base.silhouette_matrix(x)) if is_a(x, "Silhouette") else None
