"""The probability density of two variables, as ks's ``kde``."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

import numpy as np

from pykit.bridge.engines import r_engine
from pykit.core.arguments import case_weights, floats, one_of, positive, whole
from pykit.core.errors import EngineDefect, InputError
from pykit.core.method import Method, library_engine, native_engine
from pykit.core.notices import warn
from pykit.spatial.geometry.grid import cells_for_kernel, pair
from pykit.spatial.geometry.window import Window
from pykit.spatial.ks.bandwidth import KS_BANDWIDTH, SELECTORS, KsBandwidth, as_sample, ks_bandwidth
from pykit.spatial.ks.binning import NODES, determinant, is_binned
from pykit.spatial.ks.density import KsDensity
from pykit.spatial.ks.estimate import KsEstimate

MAX_STATSMODELS_KERNELS = 500_000_000
_MASS_SLACK = 0.05


def _beyond_statsmodels(estimate: KsEstimate) -> str | None:
    if estimate.H[0, 1]:
        return "it needs a diagonal H"
    if np.ptp(estimate.weights):
        return "it takes no weights"
    if estimate.binned or estimate.support:
        return "it neither bins nor truncates"
    if len(estimate.xy) < 3:
        return "it needs three points or more"
    if estimate.kernels > MAX_STATSMODELS_KERNELS:
        return f"points times locations pass its limit of {MAX_STATSMODELS_KERNELS:,}"
    return None


KS_KDE = Method(
    "ks_kde",
    r_engine(KsEstimate.by_r, "ks", steps=lambda e: 8 * e.kernels, may_differ=lambda e: e.binned),
    library_engine(
        "statsmodels", KsEstimate.by_statsmodels, "statsmodels", refuses=_beyond_statsmodels
    ),
    native_engine(KsEstimate.natively),
)


@KS_KDE
def ks_kde(
    xy: Any,
    H: Any = "plugin",
    *,
    weights: Any = None,
    shape: Any = None,
    bounds: Any = None,
    at: Any = None,
    binned: bool | str = False,
    support: float | None = None,
    engine: str = "auto",
) -> KsDensity:
    """Estimate a bivariate probability density with a Gaussian kernel of any covariance.

    Parameters
    ----------
    xy : array_like of shape (n, 2), Points or GeoDataFrame
        Points bring their weights and CRS; their window plays no part.
    H : array_like of shape (2, 2), KsBandwidth, or {"plugin", "scv", "normal"}
        The kernel's covariance matrix, or a method of `ks_bandwidth`.
    weights : array_like of shape (n,), optional
        Only their proportions count.
    shape : int or (rows, columns), optional
        The number of nodes: R's ``gridsize``, reversed. By default 151, or with neither of
        R's shortcuts up to 1,024 if those would be over two bandwidths apart.
    bounds : (xmin, ymin, xmax, ymax), optional
        The outermost nodes. By default 3.7 bandwidths beyond the points, as in R.
    at : array_like of shape (m, 2), optional
        R's ``eval.points``. The density there is the result's `estimates`.
    binned : {False, True, "auto"}
        Bin the points onto the nodes first. "auto" is R's default: above 500 points. ks 1.15.1
        shifts a binned surface; the native engine does not.
    support : float, optional
        Without binning, cut each kernel off at this many bandwidths: R's ``supp``, 3.7 there.
        By default the sum is exact.
    engine : {"auto", "r", "statsmodels", "native"}
        statsmodels takes a diagonal `H` without weights or shortcuts.

    Returns
    -------
    KsDensity
        A `Surface` whose cells are centred on the nodes, with `H`, `at` and `contour_levels`.
        Natively the time is about linear in points plus nodes.

    Notes
    -----
    R's ``estimate`` is ``values.T``, and its ``xmin`` and ``xmax`` are ``bounds=(*xmin, *xmax)``.
    With `bounds`, binning drops the points beyond them and rescales the rest, with a warning.
    statsmodels takes up to 5·10⁸ points × (nodes + locations).

    ks 1.15.1 moves binned sums up by one cell along each axis on which the kernel is an even number
    of cells long, which can be several per cent of the peak. With binning, "auto" therefore goes
    native, and "r" gives R's numbers with a warning. ks 1.14 does not shift, but ends a binned
    kernel at four standard deviations of its wider axis. `crosscheck` says "known-defect" if
    copying the defect reproduces R's numbers, whatever the version.

    References
    ----------
    Duong (2007), ks: kernel density estimation and kernel discriminant analysis for
    multivariate data in R, Journal of Statistical Software 21(7).

    Examples
    --------
    >>> import pykit as pk
    >>> density = pk.ks_kde([[0, 0], [1, 2], [2, 1]], H=[[1, 0.5], [0.5, 1]])
    >>> density.values.shape, round(density.mass, 3), round(density.at(0, 0), 4)
    ((151, 151), 1.0, 0.0778)
    """
    one_of("engine", engine, ("auto", *KS_KDE.engines))
    xy, points = as_sample(xy)
    if weights is None and points is not None:
        weights = points.weights
    sides = pair("shape", NODES if shape is None else shape)
    rows, columns = (whole("shape", nodes, minimum=2) for nodes in sides)
    if isinstance(H, str):
        searcher = engine if engine in ("auto", *KS_BANDWIDTH.engines) else "native"
        try:
            H = ks_bandwidth(xy, one_of("H", H, SELECTORS), binned=binned, engine=searcher)
        except EngineDefect as defect:
            select = defect.anyway
            assert select
            options = {"weights": weights, "shape": shape, "bounds": bounds, "at": at}
            options.update(support=support, engine=engine)
            raise EngineDefect(str(defect), lambda: ks_kde(xy, select(), **options)) from None
    bandwidth = H if isinstance(H, KsBandwidth) else None
    estimate = KsEstimate(
        xy=xy,
        weights=_of_mean_one(case_weights(weights, len(xy)), len(xy)),
        H=_matrix(bandwidth.H if bandwidth else H),
        size=(columns, rows),
        bounds=None if bounds is None else Window.rectangle(bounds, "bounds").bounds,
        binned=is_binned(binned, len(xy)),
        support=None if support is None else positive("support", support),
        at=None if at is None else _locations(at),
    )
    if estimate.binned and bounds is not None:
        estimate = _clipped(estimate)
    if shape is None and not estimate.binned and support is None:
        spans, sigmas = estimate.nodes.high - estimate.nodes.low, np.sqrt(np.diag(estimate.H))
        columns, rows = map(cells_for_kernel, estimate.size, spans, sigmas)
        estimate = replace(estimate, size=(columns, rows))

    answer, ran = KS_KDE.run(engine, estimate)
    mass = answer["values"].sum() * estimate.grid.cell_area
    if bounds is None and support is None and abs(mass - 1) > _MASS_SLACK:
        warn(
            f"the nodes are too far apart for H, and hold {mass:.0%} of the mass; give bounds that "
            "leave outliers out, or a larger shape"
        )
    place = {} if points is None else points.place()
    return KsDensity(
        **ran.record(
            H=estimate.H.tolist(),
            selector=bandwidth.settings["method"] if bandwidth else None,
            shape=(rows, columns),
            bounds=(*estimate.nodes.low.tolist(), *estimate.nodes.high.tolist()),
            binned=estimate.binned,
            support=estimate.support,
        ),
        **answer,
        **{**place, "window": Window.rectangle(answer["grid"].bounds)},
        name="probability",
        estimate=estimate,
        bandwidth=bandwidth,
    )


def _matrix(H: Any) -> np.ndarray:
    matrix = floats("H", H, ndim=None)
    if matrix.shape == (2, 2) and min(matrix.diagonal()) > 0:
        scale = math.sqrt(matrix[0, 0] * matrix[1, 1])
        if (
            abs(matrix[0, 1] - matrix[1, 0]) < 1e-9 * scale
            and determinant(matrix) > 1e-11 * scale**2
        ):
            return floats("H", (matrix + matrix.T) / 2, ndim=2)
    raise InputError(
        f"H must be a symmetric, positive definite 2 × 2 matrix, got {matrix.tolist()}"
    )


def _of_mean_one(weights: np.ndarray | None, count: int) -> np.ndarray:
    if weights is None:
        return np.ones(count)
    if not weights.any():
        raise InputError("weights must not all be 0")
    return weights / weights.mean()


def _locations(at: Any) -> np.ndarray:
    locations = np.atleast_2d(floats("at", at, ndim=None))
    if locations.shape[1:] != (2,) or not len(locations):
        raise InputError(f"at must have two columns and a row or more, got shape {locations.shape}")
    return locations.copy()


def _clipped(estimate: KsEstimate) -> KsEstimate:
    """Without the points that lie off the grid, which ks cannot bin."""
    held = estimate.nodes.holds(estimate.xy)
    if held.all():
        return estimate
    if not estimate.weights[held].any():
        raise InputError("bounds hold none of the points, so there is nothing to bin")
    warn(
        f"{(~held).sum():,} of {len(held):,} points lie beyond bounds; as in R, binning leaves "
        "them out and scales the rest to a mass of 1. binned=False keeps them"
    )
    weights = _of_mean_one(estimate.weights[held], held.sum())
    return replace(estimate, xy=estimate.xy[held], weights=weights)
