"""The migration table's entries for distances and clustering."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from pykit.migration import converters as c
from pykit.migration.recording import Call
from pykit.migration.rvalue import RValue, Unsupported
from pykit.migration.terms import Term, constant_of, fingerprint, term
from pykit.migration.twin import (
    Draft,
    NoEffect,
    Only,
    Results,
    Rule,
    Share,
    Supplied,
    To,
    Twin,
    Within,
    no_effect,
)

_PLAIN_METRIC = c.choice("euclidean", "manhattan")
_LINKAGES = ("complete", "single", "average", "mcquitty", "median", "centroid", "ward.D", "ward.D2")


def _flag_or_numbers(argument: Supplied) -> Any:
    return c.flag(argument) if argument.value.type == "logical" else c.numbers(argument)


def _matrix(value: RValue) -> np.ndarray:
    values = value.numbers()
    return values.reshape(len(values), -1)


def _distances(call: Call) -> Results:
    return {"values": call.result.numbers()}


def _shares_distances(result: RValue) -> list[Share]:
    return [("distances", "{}", result.numbers())]


def _finish_daisy(draft: Draft) -> None:
    given = draft.call.arguments
    if "type" in given and given["type"].value.elements():
        raise Unsupported("pk.distance takes each column's type from the data, not from `type`")
    # daisy turns to Gower's distance by itself when a column is not numeric.
    if draft.call.result.attribute("Metric").strings() == ["mixed"]:
        draft.options["metric"] = "gower"


def _count_or_centres(argument: Supplied) -> Any:
    value = argument.value
    if value.type != "list" and value.numbers().size == 1:
        return c.number(argument)
    return c.table(argument)


def _kmeans_results(call: Call) -> Results:
    fit = call.result
    names = {"centres": "centers", "sizes": "size", "tot_withinss": "tot.withinss"}
    names |= {"withinss": "withinss", "totss": "totss"}
    return {"labels": fit["cluster"].numbers() - 1} | {
        k: fit[r].numbers() for k, r in names.items()
    }


def _data_or_distances(convert: Callable[[Supplied], Any]) -> Callable[[Draft], None]:
    def finish(draft: Draft) -> None:
        if draft.get("diss", c.flag, draft.supplied["x"].value.inherits("dist")):
            draft.options["X"], draft.options["metric"] = draft.get("x", c.dissimilarity)
            draft.options["stand"] = None
        else:
            draft.options["X"] = draft.get("x", convert)

    return finish


def _clustering(fit: RValue) -> np.ndarray:
    return (fit["clustering"] if fit.type == "list" else fit).numbers()


def _medoid_results(call: Call) -> Results:
    fit = call.result
    found = {"labels": _clustering(fit) - 1}
    if fit.type == "list":
        medoids = fit["i.med"] if fit.inherits("clara") else fit["id.med"]
        found |= {"medoids": medoids.numbers() - 1, "objective": fit["objective"].numbers()[-1:]}
    return found


def _shares_medoids(fit: RValue) -> list[Share]:
    return [("labels", "{}.labels", _clustering(fit)), ("partition", "{}", fit.description)]


def _clara_hint(call: Call) -> str | None:
    if not np.isnan(call.result["medoids"].numbers()).any():
        return None
    return "where a medoid has missing values, R can give a row a medoid that is not its nearest"


def _finish_hclust(draft: Draft) -> None:
    draft.options["X"], draft.options["metric"] = draft.get("d", c.dissimilarity)


def _tree_key(tree: RValue) -> str:
    return fingerprint(tree["merge"].numbers(), tree["height"].numbers())


def _finish_cutree(draft: Draft) -> Term:
    given = draft.supplied["tree"]
    if not (tree := given.earlier("tree", _tree_key(given.value))):
        raise Unsupported("`tree` is not the unchanged result of a supported hclust call")
    name, keyword = ("k", "") if "k" in draft.supplied else ("h", "height=")
    if draft.supplied[name].value.numbers().size == 1:
        return term(f"{{}}.cut({keyword}{{}})", tree, draft.get(name, c.number))
    cuts = f"np.column_stack([{{}}.cut({keyword}_at) for _at in {{}}])"
    return term(cuts, tree, draft.get(name, c.numbers))


def _finish_silhouette(draft: Draft) -> None:
    name = "dist" if "dist" in draft.supplied else "dmatrix"
    distances, metric = draft.get(name, c.dissimilarity)
    draft.options.update(X=distances, labels=draft.get("x", _labels_of), metric=metric)


def _holder_of_labels(value: RValue) -> RValue:
    return value["clustering"] if value.type == "list" else value


def _labels_of(argument: Supplied) -> Term:
    return c.labels(argument.part(_holder_of_labels(argument.value)))


def _silhouette_results(call: Call) -> Results:
    offset = c.label_offset(_holder_of_labels(call.arguments["x"].value))
    _, neighbours, widths = call.result.numbers().T
    return {"widths": widths, "neighbours": neighbours - offset}


def _finish_partition_silhouette(draft: Draft) -> None:
    fit, options = draft.earlier("x", "partition", "pam or clara")
    if constant_of(options.get("stand")):
        raise Unsupported("`x` was fitted with `stand = TRUE`, which pk.silhouette does not take")
    if (full := draft.get("full", lambda given: c.scalar(given.value), 0)) not in (0, 1):
        raise Unsupported(f"pk.silhouette does not honour `full = {full}`")
    X, labels = options["X"], term("{}.labels", fit)
    if options.get("method") == "clara" and not full:
        X, labels = term("np.asarray({})[{}.sample]", X, fit), term("{}[{}.sample]", labels, fit)
    # R's full silhouette is Euclidean whatever metric clara used.
    draft.options.update(X=X, labels=labels, metric="euclidean" if full else options["metric"])


def _partition_silhouette_results(call: Call) -> Results:
    """R sorts these rows by cluster and width, and keeps their names."""
    if "full" in call.arguments and c.scalar(call.arguments["full"].value):
        return _silhouette_results(call)
    fit, names = (
        call.arguments["x"].value,
        call.result.attribute("dimnames").elements()[0].strings(),
    )
    in_order = (
        list(c.as_labels(fit["sample"])) if fit.inherits("clara") else fit["clustering"].names()
    )
    rows = pd.Index(in_order or [str(row + 1) for row in range(len(names))])
    _, neighbours, widths = call.result.numbers().T
    if not rows.is_unique:
        return {"mean": widths.mean(keepdims=True)}
    order = np.argsort(rows.get_indexer(names))
    return {"widths": widths[order], "neighbours": neighbours[order] - 1}


def _fit_silhouette(kind: str, arguments: dict[str, Rule]) -> Twin:
    return Twin(
        f"cluster::silhouette.{kind}",
        "pk.silhouette",
        {"x": Within("X, labels, metric"), **arguments},
        _partition_silhouette_results,
        positional=2,
        finish=_finish_partition_silhouette,
    )


CLUSTER_TWINS = (
    Twin(
        "base::scale.default",
        "pk.standardise",
        {
            "x": To("X", c.table),
            "center": To("centre", _flag_or_numbers),
            "scale": To("scale", _flag_or_numbers),
        },
        lambda call: {"values": _matrix(call.result)},
        always={"constant": "nan"},
        shares=lambda result: [("table", "{}", _matrix(result))],
    ),
    Twin(
        "stats::dist",
        "pk.distance",
        {"x": To("X", c.table), "method": To("metric", _PLAIN_METRIC), **no_effect("diag upper p")},
        _distances,
        shares=_shares_distances,
    ),
    Twin(
        "cluster::daisy",
        "pk.distance",
        {
            "x": To("X", c.table),
            "metric": To("metric", c.choice("euclidean", "manhattan", "gower")),
            "stand": To("stand", c.flag),
            "weights": To("column_weights", c.numbers),
            "type": Within("X"),
            **no_effect("warnBin warnAsym warnConst warnType"),
        },
        _distances,
        finish=_finish_daisy,
        shares=_shares_distances,
    ),
    Twin(
        "stats::kmeans",
        "pk.kmeans",
        {
            "x": To("X", c.table),
            "centers": To("k", _count_or_centres),
            "nstart": To("nstart", c.number),
            "algorithm": To("algorithm", c.choice("Hartigan-Wong", "Lloyd", "Forgy", "MacQueen")),
            "iter.max": To("max_iter", c.number, default=10),
            "trace": NoEffect(),
        },
        _kmeans_results,
        positional=2,
        shares=lambda fit: [
            ("labels", "{}.labels", fit["cluster"].numbers()),
            ("table", "{}.centres", fit["centers"].numbers()),
        ],
    ),
    Twin(
        "cluster::pam",
        "pk.kmedoids",
        {
            "x": Within("X"),
            "k": To("k", c.number),
            "diss": Within("metric"),
            "metric": To("metric", _PLAIN_METRIC),
            "medoids": To("medoids", c.rows),
            "stand": To("stand", c.flag),
            "do.swap": To("swap", c.flag),
            "variant": Only("original"),
            "pamonce": Only(False),
            **no_effect("cluster.only keep.diss keep.data trace.lev"),
        },
        _medoid_results,
        positional=2,
        finish=_data_or_distances(c.data_matrix),
        shares=_shares_medoids,
    ),
    Twin(
        "cluster::clara",
        "pk.kmedoids",
        {
            "x": To("X", c.data_matrix),
            "k": To("k", c.number),
            "metric": To("metric", _PLAIN_METRIC),
            "stand": To("stand", c.flag),
            "samples": To("samples", c.number),
            "sampsize": To("sample_size", c.number),
            "pamLike": To("pam_like", c.flag),
            "rngR": Within("seed"),
            "correct.d": Only(True),
            **no_effect("cluster.only trace medoids.x keep.data"),
        },
        _medoid_results,
        positional=2,
        always={"method": "clara"},
        hint=_clara_hint,
        shares=_shares_medoids,
    ),
    Twin(
        "stats::hclust",
        "pk.hclust",
        {
            "d": Within("X"),
            "method": To("method", c.choice(*_LINKAGES, ward="ward.D")),
            "members": To("members", c.numbers),
        },
        lambda call: {
            "merge": call.result["merge"].numbers(),
            "heights": call.result["height"].numbers(),
            "order": call.result["order"].numbers() - 1,
        },
        finish=_finish_hclust,
        shares=lambda tree: [("tree", "{}", _tree_key(tree))],
    ),
    Twin(
        "stats::cutree",
        "Tree.cut",
        {"tree": Within("self"), "k": Within("k"), "h": Within("height")},
        lambda call: {"labels": call.result.numbers() - 1},
        finish=_finish_cutree,
        shares=lambda groups: [("labels", "{}", groups.numbers())],
    ),
    Twin(
        "cluster::silhouette.default",
        "pk.silhouette",
        {"dist": Within("X"), "x": Within("labels"), "dmatrix": Within("X")},
        _silhouette_results,
        positional=2,
        finish=_finish_silhouette,
    ),
    _fit_silhouette("partition", {}),
    _fit_silhouette("clara", {"full": Within("X")}),
    Twin(
        "dbscan::dbscan",
        "pk.dbscan",
        {
            "x": Within("X"),
            "eps": To("eps", c.number),
            "minPts": To("min_points", c.number),
            "MinPts": To("min_points", c.number),
            "weights": To("weights", c.numbers),
            "borderPoints": To("border_points", c.flag),
            "approx": Only(0),
            **no_effect("search bucketSize splitRule"),
        },
        lambda call: {"labels": call.result["cluster"].numbers() - 1},
        finish=_data_or_distances(c.table),
        shares=lambda fit: [("labels", "{}.labels", fit["cluster"].numbers())],
    ),
    Twin(
        "dbscan::kNNdist",
        "pk.k_distances",
        {"x": Within("X"), "k": To("k", c.number), "all": Only(False)},
        lambda call: {"distances": call.result.numbers()},
        finish=_data_or_distances(c.table),
    ),
)
