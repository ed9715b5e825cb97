"""Ripley's K and L functions, as spatstat's ``Kest`` and ``Lest``."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from pykit.bridge.worker.client import RScript
from pykit.core.method import Method, native_engine
from pykit.core.result import Excuse, Quantity
from pykit.spatial.geometry.checks import as_points, refuse_degrees, unweighted
from pykit.spatial.geometry.points import Points
from pykit.spatial.reference.spatstat import spatstat_engine
from pykit.spatial.summaries.close_pairs import (
    CORRECTIONS,
    KEST_LIMITS,
    default_rmax,
    estimate_k,
    good_correction,
)
from pykit.spatial.summaries.curves import Curves, by_field, corrections_in, distances
from pykit.spatial.summaries.missed_crossings import Rerun, k_from_arcs

_BORDER_ONLY_FROM = 3000


def _in_r(points: Points, r: np.ndarray, corrections: Sequence[str]) -> dict[str, np.ndarray]:
    names = tuple(CORRECTIONS[name] for name in corrections)
    script = RScript("spatial/patterns", "spatial/ripley")
    columns = script.call("k_function", pattern=points.for_r(), r=r, corrections=names)
    return dict(zip(corrections, columns, strict=True))


_ENGINES = spatstat_engine(_in_r, **KEST_LIMITS), native_engine(estimate_k)
RIPLEY_K, RIPLEY_L = Method("ripley_k", *_ENGINES), Method("ripley_l", *_ENGINES)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Ripley(Curves):
    """The `Curves` of K or L: `isotropic`, `translation`, `border` and `uncorrected`."""

    rerun: Rerun | None = None
    between: tuple[Points, Points | None] | None = None  # two types, or weighted points

    @property
    def title(self) -> str:
        return f"Ripley's {self.function}" if self.function in ("K", "L") else super().title

    def known_defect(self, theirs: Mapping[str, Quantity]) -> Excuse | None:
        if self.rerun is None or "isotropic" not in theirs:
            return None
        centres, others = self.between or (self.rerun.points, None)
        k = k_from_arcs(centres, self.r, others)
        exact = np.sqrt(k / np.pi) if self.function.startswith("L") else k
        if exact.shape != np.shape(theirs["isotropic"].values):
            return None
        exact[np.isnan(theirs["isotropic"].values)] = np.nan  # where the correction is not valid
        return self.rerun.excuse(self, theirs, {"isotropic": exact})


@RIPLEY_K
def ripley_k(
    points: Points,
    *,
    r: Any = None,
    rmax: float | None = None,
    correction: str | Sequence[str] | None = None,
    engine: str = "auto",
) -> Ripley:
    """Estimate Ripley's K: the neighbours within r of a typical point, over the intensity.

    K above πr² suggests clustering, and below it regularity.

    Parameters
    ----------
    points : Points
        Two or more. Weights play no part.
    r : array_like, optional
        Ascending distances. By default 513, evenly from 0 to `rmax`.
    rmax : float, optional
        By default a quarter of the window's shorter side, or the distance at which a point
        expects 1,000 neighbours if that is less.
    correction : str or sequence of str, optional
        Any of "isotropic", "translation", "border" and "none". By default, as in spatstat, the
        first three, but only "border" from 3,000 points. "good" is the best that is quick.
    engine : {"auto", "r", "native"}

    Returns
    -------
    Ripley

    Notes
    -----
    The time is proportional to the pairs of distinct places within `rmax`. See Ripley (1977),
    Journal of the Royal Statistical Society B 39, and Ohser (1983), Statistics 14.

    K(r) is area / n(n − 1) times the sum of a weight, at most 100, over the ordered pairs within r.
    The isotropic weight is one over the share of the circle about one point, through the other,
    that is in the window. The translation weight is the window's area over its overlap with itself
    when shifted; as in spatstat, a polygon's is read from a 128 by 128 raster. The border method
    takes as centres only points further than r from the edge. An estimate is NaN where its
    correction is not valid.

    Pairs exactly r apart follow spatstat. With evenly spaced r, on a rectangle or with only
    "border" and "none", such a pair counts at r, unless r is the last distance. Otherwise it counts
    from the next distance, unless r is the last, and the border method takes its centres from the
    distance before.

    On a polygon, spatstat's isotropic weight misses a crossing at a vertex or due east of the
    centre, which moves K on ``chorley`` by 1.4e-5 of its peak. The native engine counts it.

    Examples
    --------
    >>> import pykit as pk
    >>> points = pk.Points([4, 5, 5], [5, 5, 7], window=(0, 0, 10, 10))
    >>> pk.ripley_k(points, r=[0, 1.5, 3], correction="isotropic").values.round(1)
    array([  0. ,  33.3, 100. ])
    """
    return _estimate(RIPLEY_K, points, r, rmax, correction, engine)


@RIPLEY_L
def ripley_l(
    points: Points,
    *,
    r: Any = None,
    rmax: float | None = None,
    correction: str | Sequence[str] | None = None,
    engine: str = "auto",
) -> Ripley:
    """Estimate Besag's L = √(K/π), which is r for a Poisson pattern.

    Parameters
    ----------
    points, r, rmax, correction, engine
        As for `ripley_k`.

    Returns
    -------
    Ripley

    Examples
    --------
    >>> import pykit as pk
    >>> points = pk.Points([4, 5, 5], [5, 5, 7], window=(0, 0, 10, 10))
    >>> pk.ripley_l(points, r=[0, 1.5, 3], correction="isotropic").values.round(2)
    array([0.  , 3.26, 5.64])
    """
    return _estimate(RIPLEY_L, points, r, rmax, correction, engine)


def _estimate(
    method: Method, points: Any, r: Any, rmax: Any, correction: Any, engine: str
) -> Ripley:
    points = unweighted(as_points(points), method.name, at_least=2)
    asked = distances(r, rmax, default_rmax(points))
    refuse_degrees(points, None if r is None and rmax is None else asked[-1])
    from_zero = asked if asked[0] == 0 else np.append(0, asked)  # as spatstat demands
    if correction is None:
        correction = "border" if len(points) >= _BORDER_ONLY_FROM else list(CORRECTIONS)[:3]
    if correction == "good":
        correction = good_correction(len(points))
    corrections = corrections_in(correction, CORRECTIONS)
    k, ran = method.run(engine, points, from_zero, corrections)
    is_l = method is RIPLEY_L
    curves = by_field({name: values[-len(asked) :] for name, values in k.items()})
    again = partial(ripley_l if is_l else ripley_k, r=asked, correction=corrections)
    at_risk = KEST_LIMITS["may_differ"](points, from_zero, corrections)
    return Ripley(
        **ran.record(correction=corrections, rmax=float(asked[-1]), distances=len(asked)),
        function="L" if is_l else "K",
        unit=points.window.unit.on_axis(points.crs),
        r=asked,
        theoretical=asked if is_l else np.pi * asked**2,
        rerun=Rerun(again, points, 2 if is_l else 1) if at_risk else None,
        **{name: np.sqrt(v / np.pi) if is_l else v for name, v in curves.items()},
    )
