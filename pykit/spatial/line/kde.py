"""ks's ``kde`` and ``hpi`` on a vector."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pykit.bridge.engines import r_engine
from pykit.core.arguments import floats, positive, whole
from pykit.core.errors import InputError
from pykit.core.method import Method, native_engine
from pykit.core.result import DEFAULT_TOLERANCE, Excuse, Quantity, Result
from pykit.spatial.ks.binning import KS_R, SHIFT
from pykit.spatial.line.sums import linear_counts, normal, smoothed, sum_at
from pykit.spatial.reference.gaps import relative_error

if TYPE_CHECKING:
    from matplotlib.axes import Axes

NODES, MAX_NODES = 401, 1_000_000
_MARGIN = 3.7  # bandwidths


def _middle_half(data: np.ndarray) -> float:
    return float(np.ptp(np.quantile(data, [0.25, 0.75])))


def _plug_in(data: np.ndarray) -> float:
    """Wand and Jones's two-stage rule, from binned data."""
    # In R's precision, since the last bit decides whether the largest value is binned.
    mean = float(data.mean(dtype=np.longdouble))
    deviation = math.sqrt(float(((data.astype(np.longdouble) - mean) ** 2).sum() / (len(data) - 1)))
    scale = min(deviation, _middle_half(data) / 1.349)
    z = (data - mean) / scale
    step = np.ptp(z) / (NODES - 1)
    kept = z[(z - z.min()) / step + 1 < NODES]
    counts = linear_counts(kept, z.min(), z.max(), NODES)[:NODES]

    def functional(order: int, pilot: float) -> float:
        u = np.arange(min(int((4 + order) * pilot / step), NODES) + 1) * step / pilot
        taps = np.polynomial.HermiteE.basis(order)(u) * normal(u) / pilot ** (order + 1)
        return counts @ smoothed(counts, taps) / counts.sum() ** 2

    sixth = functional(6, (2 * 2**4.5 / (7 * len(z))) ** (1 / 9))
    fourth = functional(4, (-3 * math.sqrt(2 / math.pi) / (sixth * len(z))) ** (1 / 7))
    return scale * (2 * math.sqrt(math.pi) * fourth * len(z)) ** -0.2


def _natively(data: np.ndarray, h: float | None, nodes: int, binned: bool) -> dict[str, Any]:
    h = h or _plug_in(data)
    x, step = np.linspace(data.min() - _MARGIN * h, data.max() + _MARGIN * h, nodes, retstep=True)
    if not binned:
        return {"x": x, "values": sum_at(data, h, x), "h": h}
    taps = normal(np.arange(min(math.ceil(4 * h / step), nodes - 1)) * step / h) / h
    counts = linear_counts(data, x[0], x[-1], nodes)[:nodes]
    return {"x": x, "values": smoothed(counts, taps) / len(data), "h": h}


KS_KDE_1D = Method(
    "ks_kde_1d",
    r_engine(
        lambda data, h, nodes, binned: KS_R.call(
            "ks_line", x=data, h=h, nodes=nodes, binned=binned
        ),
        "ks",
        may_differ=lambda *job: job[-1],
        steps=lambda data, _, nodes, binned: 20 * len(data) * (1 if binned else nodes),
    ),
    native_engine(_natively),
)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class LineDensity(Result):
    """The density's `values` at `x`, from the `data` and the bandwidth `h`."""

    x: np.ndarray
    values: np.ndarray
    h: float
    data: np.ndarray

    def at(self, x: Any) -> np.ndarray:
        """The exact kernel sum anywhere."""
        return sum_at(self.data, self.h, floats("x", x))

    def quantities(self) -> dict[str, Quantity]:
        curve = {name: Quantity(getattr(self, name), "surface") for name in ("values", "x")}
        return {**curve, "h": Quantity(self.h)}

    def known_defect(self, theirs: Mapping[str, Quantity]) -> Excuse | None:
        if not self.settings["binned"] or "values" not in theirs:
            return None
        step, moved = self.x[1] - self.x[0], np.ravel(theirs["values"].values)
        # The binned sum again, node by node.
        counts = np.array([np.maximum(1 - np.abs(self.data - x) / step, 0).mean() for x in self.x])
        apart = np.abs(np.arange(len(self.x)) - np.arange(len(self.x))[:, None])
        near = apart < min(math.ceil(4 * self.h / step), len(self.x) - 1)
        direct = (normal(apart * step / self.h) * near) @ counts / self.h
        evidence = {
            "R against native moved by a node": relative_error(self.values[:-1], moved[1:]),
            "native against direct sums": relative_error(self.values, direct),
        }
        proven = max(evidence.values()) <= DEFAULT_TOLERANCE
        return Excuse("known-defect", SHIFT, evidence, covers=("values",)) if proven else None

    def headline(self) -> str:
        return f"Density of {len(self.data):,} values, h = {self.h:.6g} (engine {self.engine})"

    def summary(self) -> None:
        return None

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame({"x": self.x, "density": self.values})

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """Draw the curve."""
        from pykit.report.figures import drawing

        with drawing(ax, 6.4, 4.2) as axes:
            axes.plot(self.x, self.values)
            axes.set(ylabel="density", ylim=(0, None))
        return axes


@KS_KDE_1D
def ks_kde_1d(
    values: Any,
    h: float | None = None,
    *,
    nodes: int = NODES,
    binned: bool = False,
    engine: str = "auto",
) -> LineDensity:
    """Estimate the probability density of one variable with a Gaussian kernel.

    Parameters
    ----------
    values : array_like of shape (n,)
    h : float, optional
        The kernel's standard deviation. By default the plug-in choice of ``hpi``.
    nodes : int
        R's ``gridsize``.
    binned : bool
        Bin the values onto the nodes first, as R does by default. ks 1.15.1 may then shift the
        curve by a node; the native engine does not.
    engine : {"auto", "r", "native"}

    References
    ----------
    Wand and Jones (1995), Kernel Smoothing.

    Examples
    --------
    >>> import pykit as pk
    >>> pk.ks_kde_1d([0, 2], h=1).at([1]).round(4)
    array([0.242])
    """
    data = floats("values", values).copy()
    if len(data) < (2 if h is None else 1):
        raise InputError(f"values must number two or more, or one with h; got {len(data)}")
    if h is None and not _middle_half(data):
        which = "the middle half of the values" if np.ptp(data) else "the values"
        raise InputError(
            f"{which} are all {np.median(data):g}, so no bandwidth can be chosen from them; give h"
        )
    h = None if h is None else positive("h", h)
    nodes = whole("nodes", nodes, minimum=2, maximum=MAX_NODES)
    found, ran = KS_KDE_1D.run(engine, data, h, nodes, bool(binned))
    found["h"] = np.asarray(found["h"]).item()
    return LineDensity(
        **ran.record(h=found["h"], nodes=nodes, binned=bool(binned)), **found, data=data
    )
