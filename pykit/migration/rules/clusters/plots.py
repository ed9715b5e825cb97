"""Base graphics of trees, partitions and their diagnostics."""

from __future__ import annotations

from typing import Any

from pykit.migration.rules.clusters.operands import as_rows, distances_in
from pykit.migration.rules.clusters.partitions import points_of
from pykit.migration.rules.graphics.arguments import (
    AXES,
    FONT,
    POINT,
    SERIES,
    TITLES,
    Options,
    Passed,
    drawing,
    nothing,
)
from pykit.migration.rules.graphics.plots import PLOT
from pykit.migration.rules.shared.operands import is_a
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, NoRule, as_list, literal, plus
from pykit.migration.translate.names import base
from pykit.migration.translate.scope import current, named, value

_LIMITS = {"xlim": "xlim", "ylim": "ylim"}
_MAP = {"span": "span", "lines": "lines", "labels": "labels", "shade": "shade", "color": "coloured"}
_MAP |= {"plotchar": "symbols", "col.p": "color"}


def _tree(passed: Passed, x: Code) -> Code:
    labels = passed.take("labels")
    if labels is None:
        labels = passed.take("label")
    labels = passed.take("y") if labels is None else labels
    passed.ignore("check", "xlim", "ylim")  # which R does not heed here
    options = passed.options({"hang": "hang"}, TITLES, FONT)
    return base.plot_tree(x, labels=as_list(labels), **options)


def _dendrogram(passed: Passed, x: Code) -> Code:
    shape = passed.flag("type", None) or passed.flag("y", "rectangle")
    return base.plot_tree(
        x,
        labels=False if passed.flag("leaflab", "") == "none" else None,
        triangles=shape.startswith("t") or None,
        **passed.options({"horiz": "horizontal", "cex": FONT["cex"]}, TITLES, _LIMITS),
    )


def _chosen_plots(passed: Passed) -> list[int]:
    """Which of its two plots the cluster package is asked for."""
    which = next(
        (passed.take(n) for n in ("which.plots", "which.plot", "which") if n in passed), None
    )
    passed.ignore("nmax.lab", "max.strlen", "xax.pretty")
    if which is None or repr(which) == "np.arange(1, 3)":
        return [1, 2]
    return literal(which) if isinstance(literal(which), list) else [literal(which)]


def _banner_tree(passed: Passed, x: Code) -> Any:
    which = _chosen_plots(passed)
    x, titles = named(x, "tree") if which[1:] else x, passed.options({"main": "title"})
    options = titles | passed.options({"hang": "hang", "labels": "labels"}, TITLES)
    plots = {1: base.plot_banner(x, **titles), 2: base.plot_tree(x, **options)}
    return nothing(*(plots[number] for number in which))


def _map_options(passed: Passed) -> Options:
    if passed.flag("stand"):
        raise NoRule("its rule does not take stand = TRUE")
    passed.ignore("verbose")
    return passed.options(_MAP, TITLES, _LIMITS)


def _map_of_medoids(passed: Passed, fit: Code) -> Code:
    of_distances = value(fit).settings["metric"] == "precomputed"
    rows = fit.distances_among() if of_distances else fit.data
    return base.clusplot(rows, fit.labels + 1, **_map_options(passed))


def _medoids(passed: Passed, x: Code) -> Any:
    which, x = _chosen_plots(passed), named(x, "fit")
    titles = Passed(list(passed.named.items()), "").options({"main": "title"})
    plots = {
        1: _map_of_medoids(passed, x),
        2: base.plot_silhouette(base.medoid_silhouette(x), **titles),
    }
    return nothing(*(plots[number] for number in which))


def _silhouette(passed: Passed, x: Code) -> Code:
    passed.ignore("nmax.lab", "max.strlen", "do.col.sort", "do.n.k", "do.clus.stat")
    return base.plot_silhouette(x, **passed.options(TITLES))


def _gap(passed: Passed, x: Code) -> Code:
    passed.ignore("arrowArgs")
    return base.plot_gap(x, **passed.options({"do.arrows": "errors"}, AXES, SERIES))


def _dbscan(passed: Passed, x: Code) -> Code:
    data = passed.need("data" if "data" in passed else "y")
    # fpc's method marks the core rows, which only its own results know.
    marked = current().script.notes.get("dbscan") == "fpc"
    return base.plot_dbscan(x, data, mark_cores=marked or None, **passed.options(AXES, POINT))


# A class stands ahead of the one that it extends.
_PLOTS = {"Dendrogram": _dendrogram, "BannerTree": _banner_tree, "Tree": _tree}
_PLOTS |= {"KMedoids": _medoids, "Silhouette": _silhouette, "Gap": _gap, "Dbscan": _dbscan}


@drawing(*PLOT, formals="x y")
def plot(passed: Passed) -> Any:
    x = passed.need("x") if "x" in passed else None
    draw = next((_PLOTS[name] for name in _PLOTS if is_a(x, name)), None)
    return None if draw is None or x is None else draw(passed, x)


@drawing("cluster::pltree", formals="x main labels ylab")
def plot_tree(passed: Passed) -> Code | None:
    return _tree(passed, x) if is_a(x := passed.need("x"), "BannerTree") else None


@drawing("cluster::bannerplot", formals="x")
def plot_banner(passed: Passed) -> Code | None:
    x = passed.need("x")
    is_merged = is_a(x, "BannerTree") and not value(x).is_divisive
    return base.plot_banner(x, **passed.options(TITLES)) if is_merged else None


@drawing("stats::rect.hclust", formals="tree k which x h border cluster")
def frame_clusters(passed: Passed) -> Code | None:
    tree, k = passed.need("tree"), passed.take("k")
    if kinds.is_known(tree) and not is_a(tree, "Tree"):
        return None
    options = passed.options({"h": "height", "which": "which", "border": "color"})
    return base.frame_clusters(tree, *([] if k is None else [k]), **options)


@drawing("cluster::clusplot", formals="x clus diss")
def clusplot(passed: Passed) -> Any:
    x = passed.need("x")
    if is_a(x, "KMedoids"):
        return nothing(_map_of_medoids(passed, named(x, "fit")))
    rows = distances_in(x) if passed.flag("diss") else as_rows(x, coded=True)
    return nothing(base.clusplot(rows, passed.need("clus"), **_map_options(passed)))


@drawing("dbscan::kNNdistplot", formals="x k minPts")
def neighbour_distances(passed: Passed) -> Code | None:
    k = passed.need("k") if "k" in passed else plus(passed.need("minPts"), -1)
    if kinds.is_vector(k):
        return None
    return base.plot_neighbour_distances(
        points_of(passed.need("x")), k, **passed.options(AXES, SERIES)
    )
