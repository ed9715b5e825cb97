"""factoextra's plots of clusters and of principal components."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Any

from pykit.migration.record.syntax import Call
from pykit.migration.rules.clusters.distances import dist
from pykit.migration.rules.clusters.gap import RULES, clustering, method_options
from pykit.migration.rules.clusters.operands import as_rows
from pykit.migration.rules.ggplots.arguments import gg, is_from, p9, pair
from pykit.migration.rules.graphics.arguments import Options, Passed
from pykit.migration.rules.shared.arguments import chosen, unless
from pykit.migration.rules.shared.operands import is_a, is_cautious
from pykit.migration.translate import kinds
from pykit.migration.translate.code import NONE, Code, NoRule, as_list, is_literal, literal, node_of
from pykit.migration.translate.names import base, pk, rng
from pykit.migration.translate.rule import rule
from pykit.migration.translate.scope import named, value

# Arguments that change only how a plot looks.
_LOOKS = (
    "repel labelsize lab_size lwd legend legend.title font.x font.y font.main font.label caption "
    "ellipse.alpha outlier.color outlier.shape outlier.pointsize outlier.labelsize barcolor hjust "
    "rect_border rect_fill rect_lty col.circle circlesize arrowsize xtickslab.rt sub subtitle "
    "xticks.by yticks.by linecolor barfill"
)
_OUTLINES = ("convex", "norm", "t", "euclid")


def fviz(*names: str, formals: str) -> Callable[[Callable[[Passed], Any]], Any]:
    """A rule for a plot, to which the captions, limits and theme that it is given are added."""

    def register(function: Callable[[Passed], Any]) -> Any:
        def apply(passed: Passed) -> Code | None:
            captions = {axis: passed.text(f"{axis}lab") for axis in "xy" if f"{axis}lab" in passed}
            limits = {f"{axis}lim": pair(passed.take(f"{axis}lim")) for axis in "xy"}
            theme = passed.take("ggtheme")
            if (plot := function(passed)) is None:
                return None
            if captions := {axis: c for axis, c in captions.items() if kinds.is_string(c)}:
                plot += p9.labs(**captions)
            if any(ends is not None for ends in limits.values()):
                plot += p9.coord_cartesian(**limits)
            return plot + theme if is_from(theme, "theme") else plot

        return gg(*(f"factoextra::{n}" for n in names), formals=formals, passing_over=_LOOKS)(apply)

    return register


def _palette(given: Code | None) -> Any:
    """Colours as a list. Of the palettes with names, one is known; the others are only looks."""
    return None if kinds.is_string(given) and literal(given) != "jco" else as_list(given)


def _off(flag: Any) -> bool | None:
    """False, or None to leave out an option that is on."""
    return None if flag else False


def _among(passed: Passed, names: str, usual: list[str]) -> list[str]:
    """The words of the last of these arguments that is given."""
    words = usual
    for name in names.split():
        words = passed.flag(name, words)
    return [words] if isinstance(words, str) else words


def _scatter(passed: Passed, geoms: list[str], *, labelled: bool = True) -> Options:
    symbol = passed.take("pointshape" if "pointshape" in passed else "shape")
    size = passed.take("pointsize")
    if not all(x is None or kinds.is_number(x) for x in (symbol, size)):
        raise NoRule("its rule takes one shape and one size for all the points")
    return {
        "points": _off("point" in geoms),
        "labels": _off("text" in geoms and labelled),
        "shapes": _off(symbol is None),
        "level": passed.take("ellipse.level"),
        "point_size": size,
        "palette": _palette(passed.take("palette")),
    }


def _clustered(passed: Passed) -> tuple[Code, Code, Options] | None:
    fit, data = passed.need("object"), passed.take("data")
    match node_of(fit):
        case ast.Dict(keys, parts):
            given = dict(zip((getattr(k, "value", k) for k in keys), map(Code, parts), strict=True))
            return (
                (given["data"], given["cluster"], {})
                if given.keys() == {"data", "cluster"}
                else None
            )
    if is_a(fit, "KMedoids") and value(fit).settings["metric"] != "precomputed":
        fit = named(fit, "fit")
        passed.ignore("show.clust.cent")
        return fit.data, fit.labels + 1, {"centres": False}
    if data is None or not is_a(fit, "KMeans", "Dbscan"):
        return None
    return data, fit.labels + 1, {"noise": 0} if is_a(fit, "Dbscan") else {}


@fviz("fviz_cluster", formals="object data choose.vars stand axes geom repel")
def cluster_plot(passed: Passed) -> Code | None:
    if (found := _clustered(passed)) is None:
        return None
    data, clusters, own = found
    if (columns := passed.take("choose.vars")) is not None:
        if not (kinds.is_frame(data) and kinds.holds(columns, "T")):
            return None
        data = data[as_list(columns)]
    outline = chosen(passed.take("ellipse.type"), _OUTLINES)
    options = {
        "stand": unless(passed.take("stand"), True),
        "axes": as_list(passed.take("axes")),
        "outline": unless(outline, "convex") if passed.flag("ellipse", True) else NONE,
        "centres": _off(passed.flag("show.clust.cent", True)),
        "stars": passed.flag("star.plot") or None,
        **_scatter(passed, _among(passed, "geom", ["point", "text"])),
        "title": passed.text("main"),
    }
    return base.fviz_cluster(data, clusters, **options | own)


@fviz("fviz_nbclust", formals="x FUNcluster method diss k.max nboot verbose")
def number_of_clusters(passed: Passed) -> Code | None:
    x, k_max, references = as_rows(passed.need("x")), passed.take("k.max"), passed.take("nboot")
    method = chosen(passed.take("method"), ("silhouette", "wss", "gap_stat"))
    function = next((passed.named.pop(n) for n in ("FUNcluster", "FUN") if n in passed), None)
    color = passed.take("linecolor")
    if function is None or "diss" in passed or passed.flag("verbose"):
        return None
    passed.ignore("print.summary", "barfill", "barcolor")
    rules = _gap_rule(passed)
    further, passed.named = list(passed.named.items()), {}
    if method != "gap_stat":
        return base.fviz_nbclust(
            x, clustering(x, function, further), method, k_max=k_max, color=color
        )
    options = {"references": references, **method_options(x, function, further), "seed": rng}
    gap = pk.gap_statistic(x, *([] if k_max is None else [k_max]), **options)
    return base.fviz_gap_stat(gap, **rules, color=color)


def _gap_rule(passed: Passed) -> Options:
    if (given := passed.named.pop("maxSE", None)) is None:
        return {}
    if not (isinstance(given, Call) and given.name == "list"):
        raise NoRule("maxSE is computed, where the rule needs it written out")
    inner = Passed(given.arguments, "method SE.factor")
    return {"rule": chosen(inner.take("method"), RULES), "errors": inner.take("SE.factor")}


@fviz("fviz_gap_stat", formals="gap_stat linecolor maxSE")
def gap_plot(passed: Passed) -> Code | None:
    gap = passed.need("gap_stat")
    options = {**_gap_rule(passed), "color": passed.take("linecolor")}
    return base.fviz_gap_stat(gap, **options) if is_a(gap, "Gap") else None


@fviz("fviz_silhouette", formals="sil.obj label print.summary")
def silhouette_plot(passed: Passed) -> Code | None:
    found = passed.need("sil.obj")
    found = base.medoid_silhouette(found) if is_a(found, "KMedoids") else found
    if not is_a(found, "Silhouette"):
        return None
    return base.fviz_silhouette(
        found,
        summary=unless(passed.take("print.summary"), True),
        labels=unless(passed.take("label"), False),
        palette=_palette(passed.take("palette")),
    )


@fviz("fviz_dend", formals="x k h k_colors palette show_labels color_labels_by_k")
def dendrogram(passed: Passed) -> Code | None:
    tree, k = passed.need("x"), passed.take("k")
    if not is_a(tree, "Tree") or passed.flag("type", "rectangle") != "rectangle":
        return None
    given = passed.take("k_colors" if "k_colors" in passed else "palette")
    if given is not None and _palette(given) is None:
        raise NoRule(f"its rule does not know the palette {given!r}")
    return base.fviz_dend(
        tree,
        *([] if k is None else [k]),
        palette=_palette(given),
        labels=unless(passed.take("show_labels"), True),
        coloured_labels=unless(passed.take("color_labels_by_k"), True),
        boxes=unless(passed.take("rect"), False),
        horizontal=unless(passed.take("horiz"), False),
        size=passed.take("cex"),
        title=passed.text("main"),
    )


@rule("factoextra::get_dist")
def get_dist(x: Code, method: Code | None = None, stand: Code | None = None) -> Code:
    x = base.scale(x) if stand else x
    if is_literal(method) and literal(method) in ("pearson", "spearman", "kendall"):
        return base.correlation_distances(x, method)
    return dist(x, method)


@fviz("fviz_dist", formals="dist.obj order show_labels lab_size gradient")
def distance_plot(passed: Passed) -> Code | None:
    distances, gradient = passed.need("dist.obj"), passed.take("gradient")
    if not is_a(distances, "Distance"):
        return None
    whole = kinds.is_dict(gradient) and value(gradient).keys() == {"low", "mid", "high"}
    shades = [value(gradient)[key] for key in ("low", "mid", "high")] if whole else None
    # factoextra 2.0 lays the rows out by name, whatever their order.
    ordered = passed.flag("order", True) and is_cautious()
    labels = unless(passed.take("show_labels"), True)
    written = shades if isinstance(node_of(gradient), ast.Dict) else None
    return base.fviz_dist(distances, order=_off(ordered), labels=labels, gradient=written)


def _of_components(*names: str, formals: str) -> Callable[[Callable[..., Code]], Any]:
    def register(function: Callable[[Passed, Code], Code]) -> Any:
        return fviz(*names, formals=formals)(
            lambda passed: (
                function(passed, X) if is_a(X := passed.need("X"), "Components") else None
            )
        )

    return register


@_of_components("fviz_eig", "fviz_screeplot", formals="X choice geom")
def scree_plot(passed: Passed, fit: Code) -> Code:
    geoms = _among(passed, "geom", ["bar", "line"])
    return base.fviz_eig(
        fit,
        eigenvalues=chosen(passed.take("choice"), ("variance", "eigenvalue")) != "variance" or None,
        bars=_off("bar" in geoms),
        line=_off("line" in geoms),
        labels=unless(passed.take("addlabels"), False),
        most=passed.take("ncp"),
        color=passed.take("barfill"),
        title=passed.text("main"),
    )


def _plane(passed: Passed) -> Options:
    gradient = passed.take("gradient.cols")
    return {
        "axes": as_list(passed.take("axes")),
        "gradient": None if kinds.is_string(gradient) else as_list(gradient),
        "title": passed.text("title"),
    }


def _individuals(passed: Passed, labelled: list[str]) -> Options:
    color, groups = passed.take("col.ind"), passed.take("habillage")
    if groups is not None and not kinds.is_string(groups):
        color = groups if kinds.is_factor(groups) else base.as_factor(groups)
    outline = chosen(passed.take("ellipse.type"), ("norm", *_OUTLINES[::2], "euclid"))
    geoms = _among(passed, "geom geom.ind", ["point", "text"])
    return {
        "color": color,
        "outline": outline if passed.flag("addEllipses") else None,
        "centres": _off(passed.flag("mean.point", True)),
        **_scatter(passed, geoms, labelled=bool({"all", "ind"} & set(labelled))),
    }


@_of_components("fviz_pca_ind", formals="X axes geom")
def individuals(passed: Passed, fit: Code) -> Code:
    options = _individuals(passed, _among(passed, "label", ["all"]))
    return base.fviz_pca_ind(fit, **options, **_plane(passed))


@_of_components("fviz_pca_var", formals="X axes geom")
def variables(passed: Passed, fit: Code) -> Code:
    labelled = bool({"all", "var"} & set(_among(passed, "label", ["all"])))
    color = passed.take("col.var")
    return base.fviz_pca_var(fit, color=color, labels=_off(labelled), **_plane(passed))


@_of_components("fviz_pca_biplot", "fviz_pca", formals="X axes geom")
def biplot(passed: Passed, fit: Code) -> Code:
    labelled = _among(passed, "label", ["all"])
    return base.fviz_pca_biplot(
        fit,
        **_individuals(passed, labelled),
        arrow_color=passed.take("col.var"),
        arrow_labels=_off({"all", "var"} & set(labelled)),
        **_plane(passed),
    )


def _shares(measure: str | None) -> Callable[[Passed, Code], Code]:
    def translation(passed: Passed, fit: Code) -> Code:
        passed.ignore("color")
        return base.fviz_contrib(
            fit,
            chosen(passed.need("choice"), ("var", "ind")),
            axes=as_list(passed.take("axes")),
            measure=measure,
            top=passed.take("top"),
            color=passed.take("fill"),
        )

    return translation


_of_components("fviz_contrib", formals="X choice axes")(_shares(None))
_of_components("fviz_cos2", formals="X choice axes")(_shares("cos2"))


@rule("factoextra::get_pca_var")
def pca_variables(res_pca: Code) -> Code | None:
    return base.pca_variables(res_pca) if is_a(res_pca, "Components") else None


@rule("factoextra::get_pca_ind")
def pca_individuals(res_pca: Code) -> Code | None:
    return base.pca_individuals(res_pca) if is_a(res_pca, "Components") else None
