"""Clustering around medoids: PAM, the alternating method and CLARA."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pykit.cluster.distance.metrics import prepare, row_weights
from pykit.cluster.distance.mistaken import space_to_cluster
from pykit.cluster.distance.standardise import mean_deviations
from pykit.cluster.duplicates import Distinct
from pykit.cluster.kmedoids.clara import OWN_PERIOD
from pykit.cluster.kmedoids.engines import KMEDOIDS, Job, Sampling
from pykit.cluster.kmedoids.labels import Placer, TooFewRows, assign
from pykit.cluster.kmedoids.result import KMedoids
from pykit.cluster.row_names import row_index
from pykit.cluster.scatter import detached
from pykit.core.arguments import floats, one_of, whole
from pykit.core.errors import InputError
from pykit.core.options import option
from pykit.core.random.stream import RandomStream, resolve_seed
from pykit.core.resources import require_memory

METHODS = ("pam", "alternate", "clara")

# PAM takes minutes on this many distinct rows.
MAX_SEARCH_ROWS = 200_000
# The native engine holds a few arrays of k x n numbers, each 0.8 GB at this size.
MAX_ROWS_TIMES_K = 100_000_000


@KMEDOIDS
def kmedoids(
    X: Any,
    k: int,
    *,
    metric: str = "euclidean",
    method: str = "pam",
    weights: Any = None,
    column_weights: Any = None,
    medoids: Any = None,
    swap: bool = True,
    stand: bool = False,
    samples: int = 5,
    sample_size: int | None = None,
    pam_like: bool = False,
    labels_like_r: bool = False,
    generator: str = "auto",
    seed: int | RandomStream | None = None,
    engine: str = "auto",
) -> KMedoids:
    """Choose k rows so that all rows lie near one of them, as R's ``pam`` and ``clara``.

    Natively, each step of PAM takes up to m²p operations for m distinct rows and no m x m
    matrix. CLARA's time grows in proportion to n.

    Parameters
    ----------
    X : (n, p) array, DataFrame, Standardised or Distance
    k : int
        At most the number of distinct rows.
    metric : {"euclidean", "manhattan", "gower", "precomputed"}
    method : {"pam", "alternate", "clara"}
        PAM builds k medoids greedily, then makes the best swap while one helps. "alternate"
        builds alike, then assigns rows and re-centres clusters in turn, which ends sooner and
        often worse. CLARA runs PAM on samples and keeps the best medoids.
    weights : (n,) array, optional
        A row of weight 3 counts as three rows. One of weight 0 is labelled but is no medoid.
    column_weights : sequence or mapping, optional
        Gower's weight for each column.
    medoids : (k,) int, optional
        Rows to start from in place of building. Not for CLARA.
    swap : bool
        If false, the first medoids stay: R's ``do.swap``. Not for CLARA.
    stand : bool
        First centre each column and divide it by its mean absolute deviation, as in R.
    labels_like_r : bool
        With missing values, R's ``clara`` labels the rows by other distances than those that chose
        the medoids. True does the same; by default each row goes to its nearest medoid.
    samples, sample_size, pam_like
        CLARA's ``samples``, ``sampsize`` (by default 40 + 2k) and ``pamLike``, with R's defaults.
    generator : {"auto", "clara", "r"}
        What draws CLARA's samples: its own fixed sequence, as by default in R, or R's generator
        (``rngR = TRUE``). "auto" is "r" if there is a `seed`.
    seed : int or RandomStream, optional
        Used only by CLARA with R's generator.
    engine : {"auto", "sklearn-extra", "r", "native"}
        "auto" gives R's answer. scikit-learn-extra breaks ties its own way, so it is chosen only
        where no step is tied.

    Returns
    -------
    KMedoids
        With `labels`, `medoids`, `objective` (the mean distance to the medoid) and `predict`.

    Notes
    -----
    The answer is the original PAM's; R's ``variant``, ``pamonce`` and ``nstart`` have no
    counterpart. R's manual advises ten times the default `samples`. Only the native engine takes
    weights. scikit-learn-extra's ``inertia_`` is n times `objective`.

    Ties fall as in R. Building takes the last of equally good rows, and swapping the first, by
    entering and then by leaving row. Moves that tie only on paper are added up in R's order. A row
    as near to two medoids joins the one in the lower row; under CLARA the lower-numbered cluster;
    and when alternating, the medoid built first. `crosscheck` calls other medoids from
    scikit-learn-extra a "tie" if a route of best moves leads to each result.

    References
    ----------
    Kaufman and Rousseeuw (1990), Finding Groups in Data, chapters 2 and 3.
    Schubert and Rousseeuw (2021), Fast and eager k-medoids clustering, arXiv:2008.05171.

    Examples
    --------
    >>> import pykit as pk
    >>> fit = pk.kmedoids([1, 2, 3, 10, 12, 14], 2)
    >>> fit.medoids, fit.labels, fit.objective
    (array([1, 4]), array([0, 0, 0, 1, 1, 1]), 1.0)
    >>> fit.predict([0, 9])
    array([0, 1])
    """
    one_of("method", method, METHODS)
    one_of("generator", generator, ("auto", "clara", "r"))
    space = space_to_cluster(X, metric, column_weights, undefined=method == "clara")
    if stand and space.metric not in ("euclidean", "manhattan"):
        raise InputError(f"stand needs Euclidean or Manhattan distance, got {space.metric}")
    unscaled = space.values
    shift, scale = mean_deviations(space.values) if stand else (0.0, 1.0)
    if stand:
        scaled = pd.DataFrame((space.values - shift) / scale, columns=space.names)
        space = prepare(scaled, metric, undefined=method == "clara")
    given = row_weights(weights, len(space))
    all_weights = np.ones(len(space)) if given is None else given.copy()
    counted = np.flatnonzero(all_weights)
    part = space if len(counted) == len(space) else space.take(counted)
    distinct = part.distinct()
    k = _checked_k(k, len(distinct), len(space))
    start = None if medoids is None else _checked_start(medoids, k, counted, distinct)

    settings: dict[str, Any] = {}
    sampling = None
    if method == "clara":
        if start is not None or not swap:
            raise InputError('medoids and swap=False are for method "pam" or "alternate"')
        size = min(40 + 2 * k, len(part)) if sample_size is None else sample_size
        sampling, settings = _sampling(len(part), k, samples, size, pam_like, generator, seed)
        settings |= {"labels_like_r": True} if labels_like_r else {}
    elif labels_like_r:
        raise InputError(f'labels_like_r needs method="clara", got "{method}"')
    elif whole("samples", samples) != 5 or sample_size is not None or pam_like:
        raise InputError(f'samples, sample_size and pam_like need method="clara", got "{method}"')
    if (searched := sampling.sample_size if sampling else len(distinct)) > MAX_SEARCH_ROWS:
        raise InputError(
            f"the limit is {MAX_SEARCH_ROWS:,} distinct rows in one search for medoids, got "
            f"{searched:,}; use {option('method', 'clara')} with a smaller sample_size"
        )

    job = Job(
        part,
        distinct,
        all_weights[counted],
        given is not None,
        k,
        method,
        start,
        bool(swap),
        sampling,
    )
    found, ran = KMEDOIDS.run(engine, job)
    ranked, labels, distances = assign(space, counted[found["medoids"]], method, labels_like_r)
    record = ran.record(
        k=k,
        method=method,
        **space.settings(),
        weighted=given is not None,
        medoids=None if start is None else counted[start].tolist(),
        swap=bool(swap),
        stand=bool(stand),
        **settings,
    )
    mean = float((all_weights * distances).sum() / all_weights.sum())
    # An engine's own labelling is kept as it came, so that a crosscheck tests it too.
    chosen = found["medoids"] if "labels" in found else ranked[np.argsort(labels[ranked])]
    return KMedoids(
        labels=found.get("labels", labels),
        medoids=chosen,
        centres=unscaled[chosen],
        index=row_index(X),
        objective=found.get("objective", mean),
        distances=distances,
        start_objective=found.get("start_objective"),
        sample=counted[found["sample"]] if sampling else None,
        _space=detached(space, X),
        _weights=all_weights,
        _placer=Placer(X, space, ranked, labels[ranked], shift, scale),
        **record,
    )


def _checked_k(k: Any, distinct: int, rows: int) -> int:
    k = whole("k", k)
    if k > distinct:
        raise TooFewRows(f"k must be at most the {distinct:,} distinct row(s) of X, got {k}")
    if k * rows > MAX_ROWS_TIMES_K:
        raise InputError(
            f"k times the number of rows is limited to {MAX_ROWS_TIMES_K:,}, got {k * rows:,}; "
            "fit a sample of the rows and `predict` the others in batches"
        )
    require_memory(40 * k * distinct, f"{k:,} medoids of {rows:,} rows", "fit a sample of the rows")
    return k


def _checked_start(medoids: Any, k: int, counted: np.ndarray, distinct: Distinct) -> np.ndarray:
    """The starting medoids' positions among the rows that count."""
    rows = floats("medoids", medoids)
    if len(rows) != k or not np.isin(rows, counted).all():
        raise InputError(
            f"medoids must be {k} row number(s) from 0 to {counted[-1]}, none of weight 0; "
            f"got {medoids!r}"
        )
    start = np.searchsorted(counted, rows)
    if len(set(distinct.inverse[start])) < k:
        raise InputError(f"medoids must be rows that differ from each other, got {medoids!r}")
    return start


def _sampling(
    rows: int, k: int, samples: Any, size: Any, pam_like: bool, generator: str, seed: Any
) -> tuple[Sampling, dict[str, Any]]:
    samples = whole("samples", samples)
    size = whole("sample_size", size, minimum=min(k + 1, rows), maximum=rows)
    if generator == "auto":
        generator = "clara" if seed is None else "r"
    if generator == "clara" and size > OWN_PERIOD // 2:
        raise InputError(f'sample_size above {OWN_PERIOD // 2:,} needs generator="r", got {size}')
    stream, seed = resolve_seed(seed) if generator == "r" else (None, None)
    settings = {"samples": samples, "sample_size": size, "pam_like": bool(pam_like)}
    sampling = Sampling(samples, size, bool(pam_like), stream)
    return sampling, {**settings, "generator": generator, "seed": seed}
