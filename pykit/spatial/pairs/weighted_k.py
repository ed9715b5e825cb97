"""K and L for an uneven intensity or between two types: ``Kinhom``, ``Kcross`` and their kin."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from pykit.bridge.worker.client import RScript
from pykit.core.errors import InputError
from pykit.core.method import Method, native_engine
from pykit.spatial.geometry.checks import as_points, refuse_degrees, unweighted
from pykit.spatial.geometry.marks import types_of
from pykit.spatial.geometry.points import Points
from pykit.spatial.geometry.window import Window
from pykit.spatial.kde.kde import choose_smoother
from pykit.spatial.maps.surface import values_near
from pykit.spatial.neighbours.rasters import eroded_areas
from pykit.spatial.reference.spatstat import spatstat_engine, too_many
from pykit.spatial.smoothing.edges import Edge
from pykit.spatial.smoothing.estimate import Estimate
from pykit.spatial.summaries.close_pairs import CORRECTIONS, PairSums, default_rmax, is_even, sizes
from pykit.spatial.summaries.curves import Curves, by_field, corrections_in, distances
from pykit.spatial.summaries.missed_crossings import Rerun
from pykit.spatial.summaries.ripley import Ripley, ripley_k

PAIRS_R = RScript("spatial/patterns", "spatial/pairs")
IN_R = {**CORRECTIONS, "modified_border": "bord.modif"}
_BORDER_ONLY_FROM = 1000
Estimates = dict[str, np.ndarray]


def listing_limits(reach: Any) -> dict[str, Any]:
    """The limits of an R engine that lists all pairs within ``reach(*job)`` of its first points."""
    return {
        "steps": lambda *job: 80 * job[0].pairs_within(reach(*job)),
        "refuses": lambda *job: too_many(job[0].pairs_within(reach(*job))),
        # spatstat can miss where a circle meets a polygon; see missed_crossings.py.
        "may_differ": lambda points, *_: not points.window.is_rectangle,
    }


def weighted_estimator(
    window: Window, r: np.ndarray, corrections: Sequence[str], crossed: bool, raster: bool = False
) -> Callable[[Any, Any], Estimates]:
    """From centres to others if `crossed`; or among centres weighted by one over the intensity."""
    quick, area = window.is_rectangle or all("border" in name for name in corrections), window.area
    pair_sums = PairSums(window, r, corrections, stepwise=not crossed and is_even(r) and quick)

    def estimate(centres: Any, others: Any) -> Estimates:
        sums, found = pair_sums(centres, others), {}
        scale = area / (sizes(others) if crossed else centres.total)
        for name in corrections:
            divisor = sizes(centres) if crossed else area
            if name == "border":
                divisor = sums["centres"]
            elif name == "modified_border":
                divisor = divisor * eroded_areas(window, r, raster) / area
            total = sums[name][..., 0, :].cumsum(-1)
            found[name] = total * (scale / np.where(divisor > 0, divisor, np.nan))
            if name in ("isotropic", "translation") and r[-1] >= max(window.sides) / 2:
                found[name][..., r >= window.diameter / 2] = np.nan
        return found

    return estimate


def intensity_at(points: Points, intensity: Any, sigma: Any, edge_raster: Any) -> np.ndarray:
    """At each point, from `inhomogeneous_k`'s arguments."""
    if intensity is None:
        smoother = choose_smoother(points, "gaussian", sigma, None, None, 1, "native")
        intensity = Estimate(points, smoother, Edge.of("uniform", edge_raster)).at_points(True)
    elif sigma is not None:
        raise InputError("give intensity or sigma, not both")
    values = values_near(intensity, points.x, points.y)
    if lost := np.isnan(values).sum():
        raise InputError(f"intensity has no value at {lost:,} of the points")
    if not (np.isfinite(values) & (values > 0)).all():
        raise InputError("intensity must be above 0 at every point; a larger sigma may help")
    return values


def _natively(
    centres: Points, others: Points | None, r: np.ndarray, corrections: Sequence[str], raster: bool
) -> Estimates:
    estimate = weighted_estimator(centres.window, r, corrections, others is not None, raster)
    return estimate(centres, others)


def _in_r(
    centres: Points, others: Points | None, r: np.ndarray, corrections: Sequence[str], raster: bool
) -> Estimates:
    names, to = tuple(IN_R[name] for name in corrections), others and others.for_r()
    columns = PAIRS_R.call("weighted_k", pattern=centres.for_r(), to=to, r=r, corrections=names)
    return dict(zip(corrections, columns, strict=True))


def _beyond_r(centres: Points, _: Any, r: np.ndarray, corrections: Any, raster: bool) -> Any:
    if "modified_border" in corrections and not (raster or centres.window.is_rectangle):
        return (
            "spatstat counts the polygon's inner area in pixels; to compare, give edge_raster=True"
        )
    return too_many(centres.pairs_within(r[-1]))


_ENGINES = (
    spatstat_engine(_in_r, **listing_limits(lambda *job: job[2][-1]) | {"refuses": _beyond_r}),
    native_engine(_natively),
)
INHOMOGENEOUS, CROSS = Method("inhomogeneous_k", *_ENGINES), Method("cross_k", *_ENGINES)


@INHOMOGENEOUS
def inhomogeneous_k(
    points: Points,
    intensity: Any = None,
    *,
    sigma: Any = None,
    edge_raster: Any = None,
    r: Any = None,
    rmax: float | None = None,
    correction: Any = None,
    engine: str = "auto",
) -> Curves:
    """Estimate K beyond a trend: each pair counts inversely to the intensity at its two points.

    Parameters
    ----------
    points, r, rmax, engine
        As for `ripley_k`.
    intensity : Surface, function of x and y, or array_like of shape (n,), optional
        By default each point's is estimated from the others, by `kde_at_points`.
    sigma
        For that estimate.
    edge_raster : bool
        Measure a polygon in spatstat's pixels, for that estimate and for "modified_border".
    correction : str or sequence of str, optional
        Those of `ripley_k`, or "modified_border". By default, as in spatstat, all but "none",
        and from 1,000 points only the two at the border.

    References
    ----------
    Baddeley, Møller and Waagepetersen (2000), Statistica Neerlandica 54.

    Examples
    --------
    >>> import pykit as pk
    >>> trend = lambda x, y: 1000 * (1 + x)
    >>> k = pk.inhomogeneous_k(pk.poisson_points(trend, seed=1), trend, correction="isotropic")
    >>> round(float(k.values[200] / k.theoretical[200]), 1)
    1.0
    """
    points = unweighted(as_points(points), "inhomogeneous_k", at_least=2)
    refuse_degrees(points)
    values = intensity_at(points, intensity, sigma, edge_raster)
    usual = ["modified_border", "border"]
    usual += ["isotropic", "translation"] if len(points) < _BORDER_ONLY_FROM else []
    weighted, asked = points.with_weights(1 / values), distances(r, rmax, default_rmax(points))
    given: dict[str, Any] = {"r": asked, "correction": correction or usual}
    k = _curves(INHOMOGENEOUS, "Kinhom", weighted, None, engine, bool(edge_raster), **given)
    again = partial(inhomogeneous_k, intensity=values, edge_raster=edge_raster, **given)
    return replace(k, rerun=_rerun(again, points))


@CROSS
def cross_k(
    points: Points,
    first: Any = None,
    second: Any = None,
    *,
    r: Any = None,
    rmax: float | None = None,
    correction: Any = None,
    engine: str = "auto",
) -> Curves:
    """Estimate K between two types: the `second`'s points within r of a typical `first`.

    Above πr² the types attract each other, and below it they repel.

    Parameters
    ----------
    points : Points
        With types as their marks.
    first, second : optional
        By default the first two types.
    r, rmax, correction, engine
        As for `ripley_k`; by default its first three corrections.

    Examples
    --------
    >>> import pykit as pk
    >>> points = pk.Points([4, 5, 5], [5, 5, 7], marks=["a", "b", "b"], window=(0, 0, 10, 10))
    >>> pk.cross_k(points, "a", "b", r=[0, 1.5, 3]).values
    array([  0.,  50., 100.])
    """
    points = unweighted(as_points(points), "cross_k")
    refuse_degrees(points)
    parts = points.with_marks(None).split(types_of(points.marks, "cross_k"))
    if len(parts) == len(points) > 2:
        raise InputError("cross_k needs types as marks, but each point has a mark of its own")
    names = [*parts, None, None]
    chosen = [names[at] if given is None else given for at, given in enumerate((first, second))]
    for name in chosen:
        if not len(parts.get(name, ())):
            held = [kind for kind, part in parts.items() if len(part)]
            raise InputError(f"no point is of the type {name!r}; the types are {held}")
    if chosen[0] == chosen[1] and (first is None or second is None):
        raise InputError(f"give both types: the other would by default be {chosen[0]!r} too")
    centres, others = parts[chosen[0]], parts[chosen[1]]
    if centres is others:
        return ripley_k(centres, r=r, rmax=rmax, correction=correction, engine=engine)
    asked, usual = distances(r, rmax, default_rmax(others)), ["isotropic", "translation", "border"]
    k = _curves(CROSS, "Kcross", centres, others, engine, r=asked, correction=correction or usual)
    again = partial(cross_k, first=first, second=second, r=asked, correction=correction)
    settings = {**k.settings, "types": tuple(map(str, chosen))}
    return replace(k, settings=settings, rerun=_rerun(again, points))


@INHOMOGENEOUS
def inhomogeneous_l(
    points: Points, intensity: Any = None, *, engine: str = "auto", **options: Any
) -> Curves:
    """L = √(K/π) of `inhomogeneous_k`, which has the arguments.

    Examples
    --------
    >>> import pykit as pk
    >>> trend = lambda x, y: 1000 * (1 + x)
    >>> curves = pk.inhomogeneous_l(pk.poisson_points(trend, seed=1), trend, correction="isotropic")
    >>> round(float(curves.values[200] / curves.theoretical[200]), 1)
    1.0
    """
    return _as_l(inhomogeneous_k(points, intensity, engine=engine, **options))


@CROSS
def cross_l(
    points: Points, first: Any = None, second: Any = None, *, engine: str = "auto", **options: Any
) -> Curves:
    """L = √(K/π) of `cross_k`, which has the arguments.

    Examples
    --------
    >>> import pykit as pk
    >>> points = pk.Points([4, 5, 5], [5, 5, 7], marks=["a", "b", "b"], window=(0, 0, 10, 10))
    >>> pk.cross_l(points, "a", "b", r=[0, 1.5, 3]).values.round(2)
    array([0.  , 3.99, 5.64])
    """
    return _as_l(cross_k(points, first, second, engine=engine, **options))


def _rerun(again: Any, points: Points) -> Rerun | None:
    return None if points.window.is_rectangle else Rerun(again, points, 1)


def root_of(k: np.ndarray) -> np.ndarray:
    """L. The root would magnify the rounding that border sums leave where there is no pair."""
    peak = np.fmax.reduce(k, axis=-1, keepdims=True)
    return np.sqrt(np.where(k < 1e-12 * peak, 0, k) / np.pi)


def _as_l(k: Curves) -> Curves:
    roots: dict[str, Any] = {name: root_of(values) for name, values in k.estimates.items()}
    if of_k := getattr(k, "rerun", None):
        roots["rerun"] = Rerun(lambda *a, **kw: _as_l(of_k.run(*a, **kw)), of_k.points, 2)
    return replace(k, function=k.function.replace("K", "L"), theoretical=k.r, **roots)


def _curves(
    method: Method,
    name: str,
    centres: Points,
    others: Any,
    engine: str,
    raster: bool = False,
    *,
    r: np.ndarray,
    correction: Any,
) -> Ripley:
    corrections = corrections_in(correction, IN_R)
    found, ran = method.run(
        engine, centres, others, np.append(0, r) if r[0] else r, corrections, raster
    )
    return Ripley(
        **ran.record(correction=corrections, rmax=float(r[-1]), distances=len(r)),
        function=name,
        unit=centres.window.unit.on_axis(centres.crs),
        between=(centres, others),
        r=r,
        theoretical=np.pi * r**2,
        **by_field({own: values[-len(r) :] for own, values in found.items()}),
    )
