"""Hierarchical clustering."""

from __future__ import annotations

from pykit.migration.rules.clusters.operands import choice_of, distances_in, is_a
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, as_list, is_literal, literal
from pykit.migration.translate.names import base, pk
from pykit.migration.translate.rule import rule
from pykit.migration.translate.scope import value

LINKAGES = ("complete", "single", "average", "mcquitty", "median", "centroid", "ward.D", "ward.D2")


def linkage(method: Code | None) -> Code | str | None:
    is_old_name = is_literal(method) and literal(method) == "ward"
    return "ward.D" if is_old_name else choice_of(method, LINKAGES)


@rule("stats::hclust")
def hclust(d: Code, method: Code | None = None, members: Code | None = None) -> Code:
    members = None if kinds.is_null(members) else as_list(members)
    return pk.hclust(distances_in(d), method=linkage(method), members=members)


@rule("stats::cutree", "dendextend::cutree")
def cutree(tree: Code, k: Code | None = None, h: Code | None = None) -> Code | None:
    if kinds.is_known(tree) and (not is_a(tree, "Tree") or is_a(tree, "Dendrogram")):
        return None
    cut, at = ([], {"height": as_list(h)}) if kinds.is_null(k) else ([as_list(k)], {})
    index = getattr(value(tree), "index", None)
    nameless = kinds.is_known(tree) and (index is None or index.dtype.kind == "i")
    if nameless and kinds.is_scalar(h if at else k):
        return tree.cut(*cut, **at) + 1
    return base.cutree(tree, *cut, **at)


@rule("stats::as.dendrogram")
def as_dendrogram(object: Code) -> Code | None:
    return base.as_dendrogram(object) if is_a(object, "Tree") else None


@rule("stats::order.dendrogram")
def leaf_order(x: Code) -> Code | None:
    return x.order + 1 if is_a(x, "Dendrogram") else None


@rule("base::labels", first=True)
def leaf_labels(object: Code) -> Code | None:
    if not is_a(object, "Dendrogram"):
        return None
    return object.order + 1 if value(object).index is None else base.leaf_labels(object)
