"""Hierarchical clustering."""

from __future__ import annotations

import re
from typing import Any

from pykit.migration.rules.clusters.operands import distances_in, is_nameless
from pykit.migration.rules.clusters.partitions import rows_or_distances
from pykit.migration.rules.shared.arguments import choice_of
from pykit.migration.rules.shared.operands import is_a
from pykit.migration.translate import kinds
from pykit.migration.translate.code import NONE, Code, as_list, code, is_literal, literal
from pykit.migration.translate.names import base, pk
from pykit.migration.translate.rule import rule
from pykit.migration.translate.scope import value

LINKAGES = ("complete", "single", "average", "mcquitty", "median", "centroid", "ward.D", "ward.D2")
_STYLING = re.compile(r"(labels|branches)_(cex|lwd|lty|col|colors)")
_AGNES_LINKAGES = ("average", "single", "complete", "ward", "weighted", "flexible", "gaverage")


def linkage(method: Code | None) -> Code | str | None:
    is_old_name = is_literal(method) and literal(method) == "ward"
    return "ward.D" if is_old_name else choice_of(method, LINKAGES)


@rule("stats::hclust")
def hclust(d: Code, method: Code | None = None, members: Code | None = None) -> Code:
    members = None if kinds.is_null(members) else as_list(members)
    return pk.hclust(distances_in(d), method=linkage(method), members=members)


@rule("cluster::agnes")
def agnes(
    x: Code,
    diss: Code | None = None,
    metric: Code | None = None,
    stand: Code | None = None,
    method: Code | None = None,
    par_method: Code | None = None,
    keep_diss: Code | None = None,
    keep_data: Code | None = None,
) -> Code:
    x, options = _data(x, diss, metric, stand)
    method = choice_of(method, _AGNES_LINKAGES)
    is_flexible = isinstance(method, Code) or method in _AGNES_LINKAGES[-2:]
    return pk.agnes(
        x, method=method, **options, coefficients=as_list(par_method) if is_flexible else None
    )


@rule("cluster::diana")
def diana(
    x: Code,
    diss: Code | None = None,
    metric: Code | None = None,
    stand: Code | None = None,
    *,
    keep_diss: Code | None = None,
    keep_data: Code | None = None,
) -> Code:
    x, options = _data(x, diss, metric, stand)
    return pk.diana(x, **options)


def _data(x: Code, *how: Code | None) -> tuple[Code, dict[str, Any]]:
    x, options = rows_or_distances(x, *how)
    return (x, options) if options.get("stand") is None else (pk.distance(x, **options), {})


@rule("stats::cophenetic")
def cophenetic(x: Code) -> Code | None:
    """That of a dendrogram is in the order of its leaves."""
    return pk.cophenetic(x) if is_a(x, "Tree") and not is_a(x, "Dendrogram") else None


@rule("stats::as.hclust")
def as_hclust(x: Code) -> Code | None:
    if not is_a(x, "Tree") or is_a(x, "Dendrogram"):
        return None
    return base.as_tree(x) if is_a(x, "BannerTree") else x


@rule("stats::coef", "cluster::coefHier", first=True)
def coefficient(object: Code) -> Code | None:
    return object.coefficient if is_a(object, "BannerTree") else None


@rule("stats::cutree", "dendextend::cutree")
def cutree(tree: Code, k: Code | None = None, h: Code | None = None) -> Code | None:
    if kinds.is_known(tree) and (not is_a(tree, "Tree") or is_a(tree, "Dendrogram")):
        return None
    cut, at = ([], {"height": as_list(h)}) if kinds.is_null(k) else ([as_list(k)], {})
    if is_nameless(tree) and kinds.is_scalar(h if at else k):
        return tree.cut(*cut, **at) + 1
    return base.cutree(tree, *cut, **at)


@rule("stats::as.dendrogram", "dbscan::as.dendrogram")
def as_dendrogram(object: Code) -> Code | None:
    return base.as_dendrogram(object) if is_a(object, "Tree") else None


@rule("dendextend::color_branches", "dendextend::colour_branches")
def coloured_branches(
    dend: Code, k: Code | None = None, h: Code | None = None, col: Code | None = None
) -> Code | None:
    if not is_a(dend, "Tree") or (k is None) == (h is None) or not _are_colours(col):
        return None
    count = dend.cut(height=h).max() + 1 if k is None else k
    return base.as_dendrogram(dend, coloured=count, palette=_palette(dend, col, "palette"))


def _are_colours(given: Code | None) -> bool:
    return given is None or kinds.holds(given, "Tiuf")


def _palette(dend: Code, given: Code | None, field: str) -> Any:
    """The usual colours are written out only where they replace others."""
    return (
        NONE if given is None and getattr(value(dend), field, None) is not None else as_list(given)
    )


@rule("dendextend::set")
def styled(dend: Code, what: Code, value: Code | None = None, k: Code | None = None) -> Code | None:
    """Widths and kinds of line are left to matplotlib."""
    if literal(what) == "branches_k_color":
        return coloured_branches(dend, k, col=value)
    style = _STYLING.fullmatch(literal(what))
    if not (style and is_a(dend, "Dendrogram") and (k is not None or kinds.is_scalar(value))):
        return None
    if style[0] == "labels_cex" and kinds.is_number(value):
        return base.as_dendrogram(dend, label_size=value)
    if not style[2].startswith("col"):
        return dend
    count = code(1) if k is None else k
    if style[1] == "branches":
        return coloured_branches(dend, count, col=value)
    palette = _palette(dend, value, "label_palette")
    found = base.as_dendrogram(dend, label_groups=count, label_palette=palette)
    return found if _are_colours(value) else None


@rule("stats::order.dendrogram")
def leaf_order(x: Code) -> Code | None:
    return x.order + 1 if is_a(x, "Dendrogram") else None


@rule("base::labels", first=True)
def leaf_labels(object: Code) -> Code | None:
    if not is_a(object, "Dendrogram"):
        return None
    return object.order + 1 if value(object).index is None else base.leaf_labels(object)
