"""Clustering around medoids: PAM, the alternating method and CLARA."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pykit.bridge.old_method import Method
from pykit.bridge.worker.client import RScript, fit_medoids
from pykit.cluster.distance.metrics import Space, check_condensed_size, prepare, row_weights
from pykit.cluster.distance.standardise import mean_deviations
from pykit.cluster.duplicates import Distinct
from pykit.cluster.kmedoids.clara import OWN_PERIOD, clara
from pykit.cluster.kmedoids.labels import Placer, TooFewRows, assign
from pykit.cluster.kmedoids.native import Search, distances_from
from pykit.cluster.kmedoids.result import KMedoids as KMedoids
from pykit.cluster.scatter import detached
from pykit.core.arguments import floats, one_of, whole
from pykit.core.errors import InputError
from pykit.core.random.stream import RandomStream, resolve_seed

KMEDOIDS = Method("kmedoids", ("sklearn-extra", "r", "native"), r_packages=("cluster",))
METHODS = ("pam", "alternate", "clara")

# "auto" takes scikit-learn-extra up to these sizes, beyond which it needs over about two seconds.
AUTO_ROWS = 3_000
AUTO_ROWS_TIMES_K = 12_000
# scikit-learn-extra is sent the square matrix, which takes 0.8 GB here and is copied twice.
MAX_MATRIX_ROWS = 10_000
# PAM takes minutes on this many distinct rows.
MAX_SEARCH_ROWS = 200_000
# The native engine holds a few arrays of k x n numbers, each 0.8 GB at this size.
MAX_ROWS_TIMES_K = 100_000_000

_R = RScript("distance", "random", "kmedoids")


@dataclass(frozen=True)
class _Sampling:
    samples: int
    sample_size: int
    pam_like: bool
    stream: RandomStream | None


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
    samples, sample_size, pam_like
        CLARA's ``samples``, ``sampsize`` (by default 40 + 2k) and ``pamLike``, with R's defaults.
    generator : {"auto", "clara", "r"}
        What draws CLARA's samples: its own fixed sequence, as by default in R, or R's generator
        (``rngR = TRUE``). "auto" is "r" if there is a `seed`.
    seed : int or RandomStream, optional
        Used only by CLARA with R's generator.
    engine : {"auto", "sklearn-extra", "r", "native"}
        On tied data scikit-learn-extra can end at other medoids than R and the native engine.

    Returns
    -------
    KMedoids
        With `labels`, `medoids`, `objective` (the mean distance to the medoid) and `predict`.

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
    space = prepare(X, metric, column_weights=column_weights)
    if stand and space.metric not in ("euclidean", "manhattan"):
        raise InputError(f'stand needs metric "euclidean" or "manhattan", got "{space.metric}"')
    shift, scale = mean_deviations(space.values) if stand else (0.0, 1.0)
    if stand:
        space = prepare(pd.DataFrame((space.values - shift) / scale, columns=space.names), metric)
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
    elif whole("samples", samples) != 5 or sample_size is not None or pam_like:
        raise InputError(f'samples, sample_size and pam_like need method="clara", got "{method}"')
    if (searched := sampling.sample_size if sampling else len(distinct)) > MAX_SEARCH_ROWS:
        raise InputError(
            f"the limit is {MAX_SEARCH_ROWS:,} distinct rows in one search for medoids, got "
            f'{searched:,}; use method="clara" with a smaller sample_size'
        )

    engine = KMEDOIDS.choose(
        engine,
        suits_default=k * len(space) <= AUTO_ROWS_TIMES_K and len(space) <= AUTO_ROWS,
        unsupported=_unsupported(space, k, method, given is not None, start is not None, swap),
    )
    found: dict[str, Any]
    if engine == "r":
        found = _in_r(space, k, start, swap, sampling)
    elif engine == "sklearn-extra":
        found = _in_sklearn_extra(space, k, method)
    else:
        found = _natively(part, distinct, all_weights[counted], k, method, start, swap, sampling)

    ranked, labels, distances = assign(space, counted[found["medoids"]], method)
    record = KMEDOIDS.record(
        engine,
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
    return KMedoids(
        # What R gives is kept as it came, so that a crosscheck tests the labelling too.
        labels=found.get("labels", labels),
        medoids=found["medoids"] if engine == "r" else ranked[np.argsort(labels[ranked])],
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
) -> tuple[_Sampling, dict[str, Any]]:
    samples = whole("samples", samples)
    size = whole("sample_size", size, minimum=min(k + 1, rows), maximum=rows)
    if generator == "auto":
        generator = "clara" if seed is None else "r"
    if generator == "clara" and size > OWN_PERIOD // 2:
        raise InputError(f'sample_size above {OWN_PERIOD // 2:,} needs generator="r", got {size}')
    stream, seed = resolve_seed(seed) if generator == "r" else (None, None)
    settings = {"samples": samples, "sample_size": size, "pam_like": bool(pam_like)}
    sampling = _Sampling(samples, size, bool(pam_like), stream)
    return sampling, {**settings, "generator": generator, "seed": seed}


def _unsupported(
    space: Space, k: int, method: str, weighted: bool, started: bool, swap: bool
) -> dict[str, str | None]:
    both = {"it takes no weights": weighted, "it needs more rows than k": k == len(space)}
    faults = {
        "r": {
            **both,
            "R has no alternating method": method == "alternate",
            "R's clara is used only on complete Euclidean or Manhattan data": (
                method == "clara" and not space.plain
            ),
        },
        "sklearn-extra": {
            **both,
            "its CLARA is another algorithm": method == "clara",
            "it takes no rows to start from": started,
            "it always swaps": not swap,
            f"its matrix is limited to {MAX_MATRIX_ROWS:,} rows": len(space) > MAX_MATRIX_ROWS,
        },
    }
    return {
        engine: next((reason for reason, holds in reasons.items() if holds), None)
        for engine, reasons in faults.items()
    }


def _natively(
    space: Space,
    distinct: Distinct,
    weights: np.ndarray,
    k: int,
    method: str,
    start: np.ndarray | None,
    swap: bool,
    sampling: _Sampling | None,
) -> dict[str, Any]:
    if sampling:
        medoids, sample = clara(space, weights, k, **vars(sampling))
        return {"medoids": medoids, "sample": sample}
    if start is not None and not swap:
        nearest = distances_from(space, start).min(axis=0)
        return {"medoids": start, "start_objective": float(np.average(nearest, weights=weights))}
    search = Search(space, distinct, weights, k)
    search.move_to([] if start is None else start.tolist())
    search.build()
    start_objective = search.total / float(weights.sum())
    if swap and (k > 1 or start is not None):  # one built medoid is already the best
        search.improve(method)
    return {"medoids": np.array(search.medoids), "start_objective": start_objective}


def _in_r(
    space: Space, k: int, start: np.ndarray | None, swap: bool, sampling: _Sampling | None
) -> dict[str, Any]:
    way_out = 'use engine="native", which does not hold them'
    check_condensed_size(sampling.sample_size if sampling else len(space), way_out)
    if sampling:
        options = dict(vars(sampling))
        stream = options.pop("stream")
        state = stream.for_r() if stream else None
        fit = _R.call(
            "clara_clusters", values=space.values, k=k, metric=space.metric, state=state, **options
        )
        if stream:
            stream.state = fit.pop("state")
    else:
        medoids = None if start is None else start + 1
        fit = _R.call("pam_clusters", space=space.for_r(), k=k, medoids=medoids, swap=bool(swap))
    return {name: v.item() if name.endswith("objective") else v - 1 for name, v in fit.items()}


def _in_sklearn_extra(space: Space, k: int, method: str) -> dict[str, Any]:
    # Given the rows, it would compute Euclidean distances by a shortcut that loses digits.
    fit = fit_medoids(
        distances_from(space, np.arange(len(space))),
        n_clusters=k,
        metric="precomputed",
        method=method if k > 1 else "alternate",  # its PAM warns that one medoid needs no swaps
        init="build",
        max_iter=max(300, 10 * k),  # PAM takes about k swaps
    )
    return {"medoids": fit["medoids"]}
