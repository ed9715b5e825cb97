"""A summary function of distance, estimated under one edge correction or several."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pykit.core.arguments import floats, one_of, positive
from pykit.core.errors import InputError
from pykit.core.result import Quantity, Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

DISTANCES = 513
# Best first.
_ESTIMATES = (
    *("isotropic", "translation", "kaplan_meier", "modified_border", "border"),
    *("hanisch", "chiu_stoyan", "uncorrected"),
)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Curves(Result):
    """Estimates of a summary function at the distances `r`.

    Attributes
    ----------
    r, theoretical : ndarray
        The distances, and the function's value there for a Poisson pattern.
    values : ndarray
        The estimate under the best correction that was computed.
    isotropic, translation, kaplan_meier, border, uncorrected, ... : ndarray or None
        The estimate under each correction that was computed; NaN where it has none.
    reliable_to : float
        The distance up to which it is plotted and tested.
    """

    function: str
    r: np.ndarray
    theoretical: np.ndarray
    reliable_to: float = np.inf
    unit: str = ""  # of r, as it follows an axis's name
    isotropic: np.ndarray | None = None
    translation: np.ndarray | None = None
    kaplan_meier: np.ndarray | None = None
    modified_border: np.ndarray | None = None
    border: np.ndarray | None = None
    hanisch: np.ndarray | None = None
    chiu_stoyan: np.ndarray | None = None
    uncorrected: np.ndarray | None = None

    @property
    def estimates(self) -> dict[str, np.ndarray]:
        """Those that were computed, best first."""
        return {name: getattr(self, name) for name in _ESTIMATES if getattr(self, name) is not None}

    @property
    def values(self) -> np.ndarray:
        return next(iter(self.estimates.values()))

    def quantities(self) -> dict[str, Quantity]:
        names = ("r", "theoretical", *self.estimates)
        return {name: Quantity(getattr(self, name), "surface") for name in names}

    @property
    def subject(self) -> str:
        """The function's name, with the types that it is between."""
        types = self.settings.get("types")
        return f"{self.function} ({types[0]} to {types[1]})" if types else self.function

    @property
    def title(self) -> str:
        return f"The function {self.subject}"

    def headline(self) -> str:
        return (
            f"{self.title} at {len(self.r)} distances up to {self.r[-1]:.6g} (engine {self.engine})"
        )

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame({"r": self.r, "theoretical": self.theoretical, **self.estimates})

    def summary(self) -> pd.DataFrame:
        return self.to_frame().iloc[:: max(1, len(self.r) // 8)]

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """Draw each estimate beside the curve of a Poisson pattern."""
        from pykit.report.figures import drawing

        shown = self.r <= self.reliable_to
        with drawing(ax, 6.4, 4.2) as axes:
            self._draw(axes, shown)
            axes.set(
                title=self.title, xlabel=f"distance r{self.unit}", ylabel=f"{self.function}(r)"
            )
            axes.spines[["top", "right"]].set_visible(False)
            axes.legend()
        return axes

    def _draw(self, axes: Axes, shown: np.ndarray) -> None:
        r = self.r[shown]
        for name, values in self.estimates.items():
            axes.plot(r, values[shown], label=name.replace("_", " "), linewidth=1.3)
        axes.plot(r, self.theoretical[shown], color="grey", linestyle="--", label="Poisson")


def distances(r: Any, rmax: Any, usual_rmax: float) -> np.ndarray:
    """`r`, checked; or else evenly spaced distances from 0."""
    if r is None:
        return np.linspace(0, usual_rmax if rmax is None else positive("rmax", rmax), DISTANCES)
    if rmax is not None:
        raise InputError("give r or rmax, not both")
    r = floats("r", r).copy()
    if not len(r) or r[0] < 0 or r[-1] <= 0 or (np.diff(r) <= 0).any():
        raise InputError(f"r must be ascending distances of 0 or more, not only 0; got {r}")
    return r


def corrections_in(given: str | Sequence[str], allowed: Collection[str]) -> tuple[str, ...]:
    listed = given if isinstance(given, list | tuple) and given else [given]
    return tuple(dict.fromkeys(one_of("correction", name, allowed) for name in listed))


def by_field(estimates: dict[str, np.ndarray]) -> dict[str, Any]:
    """Estimates by correction, under the names that `Curves` has for them."""
    return {"uncorrected" if name == "none" else name: v for name, v in estimates.items()}
