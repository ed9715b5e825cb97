"""The result of `ks_kde`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from pykit.core.arguments import floats
from pykit.core.errors import InputError
from pykit.core.quantiles import weighted_quantile
from pykit.core.result import Excuse, Quantity
from pykit.spatial.ks.bandwidth import KsBandwidth
from pykit.spatial.ks.binning import DEFECTS
from pykit.spatial.ks.estimate import KsEstimate
from pykit.spatial.maps.surface import Surface
from pykit.spatial.reference.gaps import largest_gap, relative_error

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_USUAL_CONTOURS = (25, 50, 75)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class KsDensity(Surface):
    """A `Surface` that is a probability density. `at` is the exact sum, or interpolates if binned.

    Attributes
    ----------
    H : ndarray of shape (2, 2)
    bandwidth : KsBandwidth or None
        What chose `H`, if a selector did.
    estimates : ndarray of shape (m,), or None
        The density at the locations given as `at`.
    cont : ndarray of shape (99,)
        ks's ``cont``: `contour_levels` for 1% to 99%, with ``approx=True``.
    """

    estimate: KsEstimate
    bandwidth: KsBandwidth | None
    estimates: np.ndarray | None
    cont_from_r: np.ndarray | None = None

    @cached_property
    def cont(self) -> np.ndarray:
        # On request only, as on many points it takes longer than the estimate.
        if self.cont_from_r is not None:
            return self.cont_from_r
        return self.contour_levels(np.arange(1, 100), approx=True)

    @property
    def H(self) -> np.ndarray:
        return self.estimate.H

    def contour_levels(self, percent: Any = _USUAL_CONTOURS, *, approx: bool = False) -> Any:
        """The heights above which `percent` of the points, by weight, lie.

        `approx` is the default of R's ``contourLevels(cont=percent)``: it reads the heights at
        the points from the grid, and ignores their weights.
        """
        below = 1 - floats("percent", percent, ndim=None).reshape(np.shape(percent)) / 100
        if not np.all((below >= 0) & (below <= 1)):
            raise InputError(f"percent must be from 0 to 100, got {percent!r}")
        xy, weights = self.estimate.xy, self.estimate.weights
        if approx:
            return np.quantile(self.estimate.interpolated(self.values, xy), below)
        heights = self._evaluate(*xy.T)
        if np.ptp(weights) == 0:
            return np.quantile(heights, below)
        return weighted_quantile(heights, below, weights)

    def plot_contours(self, percent: Any = _USUAL_CONTOURS, *, ax: Axes | None = None) -> Axes:
        """Draw the probability contours over the points."""
        from pykit.spatial.ks.figures import draw_contours

        percents = np.unique(percent)[::-1]
        heights = dict(zip(percents, self.contour_levels(percents), strict=True))
        return draw_contours(ax, self, self.estimate.xy, heights)

    def _evaluate(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        estimate, xy = self.estimate, np.column_stack([x, y])
        return (
            estimate.interpolated(self.values, xy) if estimate.binned else estimate.exactly_at(xy)
        )

    def quantities(self) -> dict[str, Quantity]:
        own = {"H": self.H, "cont": self.cont, "estimates": self.estimates}
        found = super().quantities()
        found.update({name: Quantity(v, "surface") for name, v in own.items() if v is not None})
        if self.bandwidth is None:
            return found
        # Each engine may have searched for its own H, so all else agrees only as well as that.
        tolerance = self.bandwidth.quantities()["H"].tolerance
        return {name: replace(q, tolerance=tolerance) for name, q in found.items()}

    def known_defect(self, theirs: Mapping[str, Quantity]) -> Excuse | None:
        tolerance = self.quantities()["values"].tolerance
        for defect in DEFECTS:
            # R's H has the defect too if R chose it.
            for H in [self.H, *([self.bandwidth.with_defect(defect).H] if self.bandwidth else [])]:
                estimate = replace(self.estimate, H=H)
                copied = replace(self, estimate=estimate, **estimate.natively(defect))
                if (gap := largest_gap(copied.quantities(), theirs)) <= tolerance:
                    return self._confirmed(defect, gap, H is not self.H)
        return None

    def _confirmed(self, defect: str, gap: float, moved_H: bool) -> Excuse | None:
        """The excuse, if direct sums give this very result."""
        from pykit.spatial.ks import direct

        exact, ours = direct.density(self.estimate), self.quantities()
        errors = {name: relative_error(ours[name].values, exact[name]) for name in exact}
        if self.bandwidth and moved_H:
            errors["H"] = self.bandwidth.error() + relative_error(self.H, self.bandwidth.H)
        if not all(error <= ours[name].tolerance for name, error in errors.items()):
            return None
        evidence = {
            "R against native with that defect": gap,
            "native against direct sums": max(errors.values()),
        }
        return Excuse("known-defect", defect, evidence, covers=tuple(errors))

    def headline(self) -> str:
        how = (
            "binned" if self.estimate.binned else "truncated" if self.estimate.support else "exact"
        )
        (xx, xy), (_, yy) = self.H
        return (
            f"{super().headline()}\n{len(self.estimate.xy):,} points, {how}, "
            f"H = [[{xx:.6g}, {xy:.6g}], [{xy:.6g}, {yy:.6g}]]"
        )
