"""Ripley's K and L functions, as spatstat's ``Kest`` and ``Lest``."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pykit.bridge.worker.client import RScript
from pykit.core.arguments import floats, one_of, positive
from pykit.core.errors import InputError
from pykit.core.method import Method, native_engine
from pykit.core.result import Excuse, Quantity, Result
from pykit.spatial.geometry.points import Points, as_points, refuse_degrees, unweighted
from pykit.spatial.reference.spatstat import spatstat_engine
from pykit.spatial.summaries.close_pairs import CORRECTIONS, KEST_LIMITS, default_rmax, estimate_k
from pykit.spatial.summaries.missed_crossings import Rerun, k_from_arcs

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_DISTANCES = 513
_BORDER_ONLY_FROM = 3000


def _in_r(points: Points, r: np.ndarray, corrections: Sequence[str]) -> dict[str, np.ndarray]:
    names = tuple(CORRECTIONS[name] for name in corrections)
    script = RScript("patterns", "ripley")
    columns = script.call("k_function", pattern=points.for_r(), r=r, corrections=names)
    return dict(zip(corrections, columns, strict=True))


_ENGINES = spatstat_engine(_in_r, **KEST_LIMITS), native_engine(estimate_k)
RIPLEY_K, RIPLEY_L = Method("ripley_k", *_ENGINES), Method("ripley_l", *_ENGINES)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Ripley(Result):
    """Estimates of K or L at the distances `r`.

    Attributes
    ----------
    r, theoretical : ndarray
        The distances, and the function's value there for a Poisson pattern.
    isotropic, translation, border, uncorrected : ndarray or None
        The estimate under each correction that was computed; NaN where it has none.
    """

    function: str
    r: np.ndarray
    theoretical: np.ndarray
    isotropic: np.ndarray | None = None
    translation: np.ndarray | None = None
    border: np.ndarray | None = None
    uncorrected: np.ndarray | None = None
    rerun: Rerun | None = None

    @property
    def estimates(self) -> dict[str, np.ndarray]:
        """Those that were computed, best first."""
        names = ("isotropic", "translation", "border", "uncorrected")
        return {name: getattr(self, name) for name in names if getattr(self, name) is not None}

    @property
    def values(self) -> np.ndarray:
        """The estimate under the best correction that was computed."""
        return next(iter(self.estimates.values()))

    def quantities(self) -> dict[str, Quantity]:
        names = ("r", "theoretical", *self.estimates)
        return {name: Quantity(getattr(self, name), "surface") for name in names}

    def known_defect(self, theirs: Mapping[str, Quantity]) -> Excuse | None:
        if self.rerun is None or "isotropic" not in theirs:
            return None
        k = k_from_arcs(self.rerun.points, self.r)
        exact = np.sqrt(k / np.pi) if self.function == "L" else k
        if exact.shape != np.shape(theirs["isotropic"].values):
            return None
        exact[np.isnan(theirs["isotropic"].values)] = np.nan  # where the correction is not valid
        return self.rerun.excuse(self, theirs, {"isotropic": exact})

    def headline(self) -> str:
        return (
            f"Ripley's {self.function} at {len(self.r)} distances up to {self.r[-1]:.6g} "
            f"(engine {self.engine})"
        )

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame({"r": self.r, "theoretical": self.theoretical, **self.estimates})

    def summary(self) -> pd.DataFrame:
        return self.to_frame().iloc[:: max(1, len(self.r) // 8)]

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """Draw each estimate beside the curve of a Poisson pattern."""
        from pykit.report.figures import drawing

        with drawing(ax, 6.4, 4.2) as axes:
            for name, values in self.estimates.items():
                axes.plot(self.r, values, label=name, linewidth=1.3)
            axes.plot(self.r, self.theoretical, color="grey", linestyle="--", label="Poisson")
            axes.set(
                title=f"Ripley's {self.function}", xlabel="distance r", ylabel=f"{self.function}(r)"
            )
            axes.spines[["top", "right"]].set_visible(False)
            axes.legend()
        return axes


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
        first three, but only "border" from 3,000 points.
    engine : {"auto", "r", "native"}

    Returns
    -------
    Ripley

    Notes
    -----
    The time is proportional to the pairs of distinct places within `rmax`. See Ripley (1977),
    Journal of the Royal Statistical Society B 39, and Ohser (1983), Statistics 14.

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
    asked = _distances(points, r, rmax)
    refuse_degrees(points, None if r is None and rmax is None else asked[-1])
    from_zero = asked if asked[0] == 0 else np.append(0, asked)  # as spatstat demands
    if correction is None:
        correction = "border" if len(points) >= _BORDER_ONLY_FROM else list(CORRECTIONS)[:3]
    listed = correction if isinstance(correction, list | tuple) and correction else [correction]
    corrections = tuple(dict.fromkeys(one_of("correction", name, CORRECTIONS) for name in listed))
    k, ran = method.run(engine, points, from_zero, corrections)
    is_l = method is RIPLEY_L
    curves = {"uncorrected" if name == "none" else name: v[-len(asked) :] for name, v in k.items()}
    again = partial(ripley_l if is_l else ripley_k, r=asked, correction=corrections)
    at_risk = KEST_LIMITS["may_differ"](points, from_zero, corrections)
    return Ripley(
        **ran.record(correction=corrections, rmax=float(asked[-1]), distances=len(asked)),
        function="L" if is_l else "K",
        r=asked,
        theoretical=asked if is_l else np.pi * asked**2,
        rerun=Rerun(again, points, 2 if is_l else 1) if at_risk else None,
        **{name: np.sqrt(v / np.pi) if is_l else v for name, v in curves.items()},
    )


def _distances(points: Points, r: Any, rmax: Any) -> np.ndarray:
    if r is None:
        last = default_rmax(points) if rmax is None else positive("rmax", rmax)
        return np.linspace(0, last, _DISTANCES)
    if rmax is not None:
        raise InputError("give r or rmax, not both")
    r = floats("r", r).copy()
    if not len(r) or r[0] < 0 or r[-1] <= 0 or (np.diff(r) <= 0).any():
        raise InputError(f"r must be ascending distances of 0 or more, not only 0; got {r}")
    return r
