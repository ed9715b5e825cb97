"""k-means, medoids and DBSCAN."""

from __future__ import annotations

from typing import Any

from pykit.migration.record.syntax import Syntax
from pykit.migration.rules.clusters.operands import as_rows, distances_in, looks_like_distances
from pykit.migration.rules.shared.arguments import choice_of, chosen, only, unless
from pykit.migration.rules.shared.operands import is_a
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, NoRule, as_list, items, plus
from pykit.migration.translate.names import base, np, pk, rng
from pykit.migration.translate.rule import rule
from pykit.migration.translate.scope import current, value

ALGORITHMS = ("Hartigan-Wong", "Lloyd", "Forgy", "MacQueen")
METRICS = ("euclidean", "manhattan")
R_ITERATIONS = 10


@rule("stats::kmeans")
def kmeans(
    x: Code,
    centers: Code,
    iter_max: Code | int = R_ITERATIONS,
    nstart: Code | None = None,
    algorithm: Code | None = None,
    trace: Code | None = None,
) -> Code:
    only(trace, "trace", False)
    if not is_a(x, "Distance"):
        x = pk.distance(x, "precomputed") if looks_like_distances(x) else as_rows(x)
    options = {"algorithm": choice_of(algorithm, ALGORITHMS), "max_iter": iter_max}
    if kinds.is_scalar(centers) or not kinds.is_known(centers):
        return pk.kmeans(x, centers, nstart=unless(nstart, 1), **options, seed=rng)
    # R goes by the columns' positions, and makes one start from given centres.
    both_named = kinds.is_frame(centers) and kinds.is_frame(x)
    if both_named and not value(centers).columns.equals(value(x).columns):
        centers = centers.to_numpy()
    return pk.kmeans(x, centers, **options)


def rows_or_distances(
    x: Code, diss: Code | None, metric: Code | None, stand: Code | None
) -> tuple[Code, dict[str, Any]]:
    """The data of the cluster package's functions, and the options that go with them."""
    if is_a(x, "Distance") if diss is None else diss:
        return distances_in(x), {}
    if diss is None and not kinds.is_known(x) and (metric is not None or stand is not None):
        raise NoRule("it is not known whether it is given data or distances")
    options = {"metric": choice_of(metric, METRICS), "stand": unless(stand, False)}
    if looks_like_distances(x):
        return pk.distance(x, **options), {}
    return as_rows(x, coded=True), options


@rule("cluster::pam")
def pam(
    x: Code,
    k: Code,
    diss: Code | None = None,
    metric: Code | None = None,
    medoids: Code | None = None,
    nstart: Code | None = None,
    stand: Code | None = None,
    cluster_only: Code | None = None,
    do_swap: Code | None = None,
    keep_diss: Code | None = None,
    keep_data: Code | None = None,
    variant: Code | None = None,
    pamonce: Code | None = None,
    trace_lev: Code | None = None,
) -> Code | None:
    only(variant, "variant", "original")
    only(pamonce, "pamonce", False)
    only(trace_lev, "trace.lev", 0)
    if kinds.is_string(medoids) or (nstart is not None and medoids is None):
        raise NoRule("its rule does not take random medoids")
    x, options = rows_or_distances(x, diss, metric, stand)
    if not kinds.is_null(medoids):
        rows = items(medoids)
        options["medoids"] = [plus(row, -1) for row in rows] if rows else np.ravel(medoids) - 1
    fit = pk.kmedoids(x, k, **options, swap=unless(do_swap, True), engine="native")
    return base.cluster_numbers(fit) if cluster_only else fit


@rule("cluster::clara")
def clara(
    x: Code,
    k: Code,
    metric: Code | None = None,
    stand: Code | None = None,
    cluster_only: Code | None = None,
    samples: Code | None = None,
    sampsize: Code | None = None,
    trace: Code | None = None,
    medoids_x: Code | None = None,
    keep_data: Code | None = None,
    rngR: Code | None = None,
    pamLike: Code | None = None,
    correct_d: Code | None = None,
) -> Code:
    only(trace, "trace", 0)
    only(correct_d, "correct.d", True)
    fit = pk.kmedoids(
        as_rows(x, coded=True),
        k,
        method="clara",
        metric=choice_of(metric, METRICS),
        stand=unless(stand, False),
        samples=unless(samples, 5),
        sample_size=sampsize,
        pam_like=unless(pamLike, False),
        labels_like_r=None if kinds.is_complete(x) else True,
        seed=rng if rngR else None,
        engine="native",
    )
    return base.cluster_numbers(fit) if cluster_only else fit


def points_of(x: Code, search: Code | None = None) -> Code:
    """The data of the dbscan package, whose search by a matrix compares rounded distances."""
    if is_a(x, "Distance"):
        return x
    by_matrix = chosen(search, ("kdtree", "linear", "dist")) == "dist"
    return pk.distance(x) if by_matrix or looks_like_distances(x) else as_rows(x)


@rule("dbscan::dbscan")
def dbscan(
    x: Code,
    eps: Code,
    minPts: Code | None = None,
    weights: Code | None = None,
    borderPoints: Code | None = None,
    *,
    MinPts: Code | None = None,
    search: Code | None = None,
    bucketSize: Code | None = None,
    splitRule: Code | None = None,
    approx: Code | None = None,
) -> Code:
    only(approx, "approx", 0)
    current().script.notes["dbscan"] = "dbscan"
    return pk.dbscan(
        points_of(x, search),
        eps,
        min_points=minPts if MinPts is None else MinPts,
        weights=None if kinds.is_null(weights) else as_list(weights),
        border_points=unless(borderPoints, True),
    )


@rule("fpc::dbscan")
def fpc_dbscan(
    data: Code,
    eps: Code,
    MinPts: Code | None = None,
    scale: Code | None = None,
    method: Code | None = None,
    seeds: Code | None = None,
    showplot: Code | None = None,
    countmode: Syntax | None = None,
) -> Code:
    only(showplot, "showplot", False)
    current().script.notes["dbscan"] = "fpc"
    if chosen(method, ("hybrid", "raw", "dist")) == "dist" or is_a(data, "Distance"):
        data = distances_in(data)
    else:
        data = as_rows(base.scale(data) if scale else data)
    return pk.dbscan(data, eps, min_points=MinPts)


@rule("dbscan::kNNdist")
def neighbour_distances(
    x: Code, k: Code, all: Code | None = None, *, search: Code | None = None
) -> Code | None:
    if kinds.is_vector(k):
        return None
    return base.neighbour_distances(points_of(x, search), k, each=unless(all, False))


@rule("cluster::silhouette")
def silhouette(
    x: Code, dist: Code | None = None, dmatrix: Code | None = None, *, full: Code | None = None
) -> Code | None:
    if is_a(x, "KMedoids"):  # R reads no distances then
        sampled = value(x).sample is not None
        only(full if sampled else None, "full", False, True)
        return base.medoid_silhouette(x, full=True if sampled and full else None)
    if kinds.is_dict(x) and "clustering" in value(x):
        x = x["clustering"]
    distances = dmatrix if dist is None else dist
    if distances is None or full is not None or (kinds.is_known(x) and not kinds.holds(x, "iuf")):
        return None
    return pk.silhouette(distances_in(distances), x)


@rule("cluster::sortSilhouette")
def sorted_silhouette(object: Code) -> Code | None:
    return base.sorted_silhouette(object) if is_a(object, "Silhouette") else None
