"""Bandwidth matrices for a bivariate density, as ks's ``Hpi``, ``Hscv`` and ``Hns``."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pykit.bridge.engines import r_engine
from pykit.core.arguments import floats, one_of, whole
from pykit.core.errors import EngineDefect, InputError
from pykit.core.method import Method, native_engine
from pykit.core.notices import warn
from pykit.core.result import DEFAULT_TOLERANCE, Excuse, Quantity, Result
from pykit.spatial.bandwidth.duplicates import without_duplicates
from pykit.spatial.geometry.checks import as_points
from pykit.spatial.geometry.points import Points
from pykit.spatial.ks.binning import DEFECTS, KS_R, SHIFT, determinant, is_binned, ks_shifts
from pykit.spatial.ks.selectors import Selector
from pykit.spatial.reference.gaps import largest_gap, relative_error

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SELECTORS = {"plugin": "Plug-in", "scv": "Smoothed cross-validation", "normal": "Normal-scale"}
_STEPS_A_PAIR = {"plugin": 200, "scv": 1250, "normal": 0}
# The search takes finite differences and stops on a small change, which magnifies rounding.
SEARCH_TOLERANCE = 1e-6
_SHIFTED_PILOT = (
    'ks always bins the pilot of "scv", and this version shifts it by a cell. Use engine '
    '"native", or binned="auto" for R\'s default all the same'
)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class KsBandwidth(Result):
    """`H`, of shape (2, 2), is the covariance matrix of a Gaussian kernel."""

    H: np.ndarray
    selector: Selector

    def quantities(self) -> dict[str, Quantity]:
        # Against its largest entry, because a covariance may be near 0.
        searched = self.settings["method"] != "normal"
        return {
            "H": Quantity(self.H, "surface", SEARCH_TOLERANCE if searched else DEFAULT_TOLERANCE)
        }

    def with_defect(self, defect: str) -> KsBandwidth:
        """What a ks with one of `DEFECTS` gives for these settings."""
        selector = replace(self.selector, defect=defect)
        return replace(self, H=selector.choose(self.settings["method"]))

    def error(self) -> float:
        """How far `H` is from the one found with plain sums over all pairs."""
        from pykit.spatial.ks.direct import DirectPairs

        direct = replace(self.selector, pairs=DirectPairs)
        return relative_error(self.H, direct.choose(self.settings["method"]))

    def known_defect(self, theirs: Mapping[str, Quantity]) -> Excuse | None:
        tolerance = self.quantities()["H"].tolerance
        for defect in DEFECTS:
            gap = largest_gap(self.with_defect(defect).quantities(), theirs)
            if gap <= tolerance and (error := self.error()) <= tolerance:
                evidence = {
                    "R against native with that defect": gap,
                    "native against direct sums": error,
                }
                return Excuse("known-defect", defect, evidence, covers=("H",))
        return None

    def headline(self) -> str:
        sx, sy = np.sqrt(np.diag(self.H))
        return (
            f"{SELECTORS[self.settings['method']]} bandwidth matrix (engine {self.engine}): sigma "
            f"{sx:.6g} by {sy:.6g}, correlation {self.H[0, 1] / (sx * sy):.3g}"
        )

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame({"H": ["x", "y"], "x": self.H[0], "y": self.H[1]})

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """Draw the kernel's outline at one and two sigmas over the points."""
        from pykit.spatial.ks.figures import draw_kernel

        return draw_kernel(ax, self.selector.z @ self.selector.root, self.H)


def _may_shift(selector: Selector, method: str, *_: Any) -> bool:
    return selector.binned or (method == "scv" and selector.scv_pilot_would_shift)


def _in_r(selector: Selector, method: str, xy: np.ndarray, binning_allowed: bool) -> np.ndarray:
    options = {"method": method, "binned": selector.binned, "stages": selector.stages}
    if _may_shift(selector, method) and ks_shifts():
        if not binning_allowed:
            raise EngineDefect(_SHIFTED_PILOT, lambda: KS_R.call("ks_matrix", xy=xy, **options))
        warn(f"{SHIFT}, which can move H; see crosscheck")
    return KS_R.call("ks_matrix", xy=xy, **options)


KS_BANDWIDTH = Method(
    "ks_bandwidth",
    r_engine(
        _in_r,
        "ks",
        steps=lambda _, method, xy, __: len(xy) * max(40, _STEPS_A_PAIR[method] * len(xy)),
        may_differ=_may_shift,
    ),
    native_engine(lambda selector, method, *_: selector.choose(method)),
)


@KS_BANDWIDTH
def ks_bandwidth(
    xy: Any,
    method: str = "plugin",
    *,
    binned: bool | str = False,
    stages: int = 2,
    engine: str = "auto",
) -> KsBandwidth:
    """Choose a full bandwidth matrix for `ks_kde`.

    Parameters
    ----------
    xy : array_like of shape (n, 2), Points or GeoDataFrame
        As in ks, weights play no part.
    method : {"plugin", "scv", "normal"}
        ``Hpi``, ``Hscv`` or ``Hns``.
    binned : {False, True, "auto"}
        Approximate the sums over pairs on 151 × 151 nodes. "auto" is R's default: above 500
        points. ks 1.15.1 shifts binned sums; the native engine does not.
    stages : {2, 1}
        R's ``nstage``.
    engine : {"auto", "r", "native"}
        ks always bins the pilot of "scv", so with ``binned=False`` engine "r" refuses data on
        which it would shift that.

    Returns
    -------
    KsBandwidth
        With `H`. Natively the time is about linear in n, also without binning.

    Notes
    -----
    The selectors work on sphered data. "normal" is n^(−1/3) times the sample covariance. "plugin"
    minimises the asymptotic error with SAMSE pilots, and "scv" smoothed cross-validation; both warn
    when duplicates drive their result. They follow ks's pilots, grids and stopping rule. That
    search magnifies rounding, so `crosscheck` allows 1e-6 on `H` and on a surface built on it. Very
    heavy tails can need a lattice above the limit of 20,000,000 nodes; then use ``binned=True``.

    References
    ----------
    Duong and Hazelton (2003), Journal of Nonparametric Statistics 15, 17-30; and (2005),
    Scandinavian Journal of Statistics 32, 485-506.

    Examples
    --------
    >>> import pykit as pk
    >>> xy = [[0, 0], [2, 0], [0, 4], [2, 4], [1, 2], [1, 2], [1, 0], [1, 4]]
    >>> pk.ks_bandwidth(xy, "normal").H.diagonal().round(3)
    array([0.286, 1.714])
    """
    xy, _ = as_sample(xy)
    one_of("method", method, SELECTORS)
    stages = whole("stages", stages, maximum=2)
    selector = Selector.of(xy, is_binned(binned, len(xy)) and method != "normal", stages)
    job = selector, method, xy, bool(binned)
    ran = KS_BANDWIDTH.choose(engine, *job)

    def sigma(H: np.ndarray) -> float:
        return float(determinant(H) ** 0.25)

    def select(rows: np.ndarray) -> float:
        return sigma(Selector.of(xy[rows], selector.binned, stages).choose(method))

    def result(H: np.ndarray) -> KsBandwidth:
        if method != "normal":
            without_duplicates(f'method "{method}"', sigma(H), xy[:, 0], xy[:, 1], select)
        record = ran.record(method=method, binned=selector.binned, stages=stages)
        return KsBandwidth(H=H, selector=selector, **record)

    try:
        return result(ran.run(*job))
    except EngineDefect as defect:
        anyway = defect.anyway
        assert anyway
        raise EngineDefect(str(defect), lambda: result(anyway())) from None


def as_sample(xy: Any) -> tuple[np.ndarray, Points | None]:
    """The coordinates as an (n, 2) array of their own, and the Points if they were such."""
    points = as_points(xy, "xy") if isinstance(xy, Points) or hasattr(xy, "geometry") else None
    array = floats("xy", xy if points is None else np.column_stack([points.x, points.y]), ndim=None)
    if array.ndim != 2 or array.shape[1] != 2 or not len(array):
        raise InputError(f"xy must have two columns and a row or more, got shape {array.shape}")
    return array.copy(), points
