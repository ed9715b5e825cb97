"""Where a risk is really raised: p-values from shuffling which points are cases."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from pykit.core.arguments import whole
from pykit.core.errors import InputError
from pykit.core.method import Method, native_engine
from pykit.core.progress import track
from pykit.core.random.stream import resolve_seed
from pykit.core.result import Quantity
from pykit.spatial.geometry.patterns import superimpose
from pykit.spatial.kde import in_r
from pykit.spatial.maps.surface import Surface
from pykit.spatial.models.relative_risk import Risk
from pykit.spatial.reference.spatstat import spatstat_engine
from pykit.spatial.simulation.envelope import MAX_SIMULATIONS
from pykit.spatial.simulation.patterns import Seed
from pykit.spatial.smoothing.estimate import Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_TIE = 1e-9

RISK_TEST = Method(
    "risk_test",
    spatstat_engine(
        lambda count, *job: in_r.on_grid(*job),
        steps=lambda count, *job: count * (2e6 + in_r.steps(*job)),
        refuses=lambda _, *job: in_r.refuses(*job),
        may_differ=lambda _, *job: in_r.may_differ(*job),
    ),
    native_engine(lambda _, *job: Estimate.on_grid(*job)),
)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class RiskTest(Surface):
    """A `Surface` of p-values for a raised risk, each for its own cell.

    Attributes
    ----------
    p_value : float
        For the whole map: whether the risk varies at all.
    adjusted : ndarray
        The p-values corrected for looking at every cell, by the largest standardised excess.
    risk : Risk
    """

    p_value: float
    adjusted: np.ndarray
    risk: Risk

    def quantities(self) -> dict[str, Quantity]:
        own = {name: Quantity(getattr(self, name)) for name in ("p_value", "adjusted")}
        return {**super().quantities(), **own}

    def headline(self) -> str:
        cells = np.isfinite(self.values).sum()
        single, overall = ((p <= 0.05).sum() / cells for p in (self.values, self.adjusted))
        return (
            f"Test of a constant risk by {self.settings['simulations']:,} relabellings: "
            f"p = {self.p_value:.4g} (engine {self.engine})\nRaised at the 5% level in "
            f"{single:.1%} of the cells, and in {overall:.1%} after correcting for their number"
        )

    def plot(self, grading: Any = None, *, ax: Any = None, **options: Any) -> Axes:
        """Draw the risk, with contours around where it is raised."""
        from pykit.spatial.geometry.figures import ACCENT

        axes = self.risk.plot(grading, ax=ax, **options)
        for p, style in ((self.values, "dashed"), (self.adjusted, "solid")):
            if (raised := p <= 0.05).any():
                axes.contour(self.x, self.y, raised, [0.5], colors=ACCENT, linestyles=style)
        note = "Raised at 5%: dashed for one cell, solid for the whole map"
        if "title" not in options:
            axes.set_title(note, loc="left", size=9)
        return axes


@RISK_TEST
def risk_test(
    risk: Risk, *, simulations: int = 199, seed: Seed = None, engine: str = "auto"
) -> RiskTest:
    """Test a `relative_risk` against the same points with their kinds shuffled.

    The bandwidth stays as it is. With the same seed the shuffles are those of spatstat's
    ``rlabel`` on the cases followed by the controls.

    References
    ----------
    Kelsall and Diggle (1995), Statistics in Medicine 14; Westfall and Young (1993),
    Resampling-Based Multiple Testing.

    Examples
    --------
    >>> import pykit as pk
    >>> cases = pk.poisson_points(lambda x, y: 400 * x**2, seed=1)
    >>> risk = pk.relative_risk(cases, pk.random_points(200, seed=2), sigma=0.15, shape=16)
    >>> pk.risk_test(risk, simulations=19, seed=3).p_value
    0.05
    """
    if not isinstance(risk, Risk):
        raise InputError(f"risk must come from relative_risk, got {type(risk).__name__}")
    count = whole("simulations", simulations, maximum=MAX_SIMULATIONS)
    stream, recorded = resolve_seed(seed)
    pooled = superimpose(*(kind.points.with_marks(None) for kind in (risk.cases, risk.controls)))
    if pooled.weights is not None:
        raise InputError("risk_test shuffles single points; if the weights are counts, repeat them")
    job, shown = (risk.grid, risk.settings["method"]), np.isfinite(risk.values)
    everyone, cases = replace(risk.cases, points=pooled), len(risk.cases.points)
    ran = RISK_TEST.choose(engine, count, everyone, *job)
    total = ran.run(count, everyone, *job)[shown]
    # Given the locations, an excess varies as the root of the sum of the squared kernels.
    smoother = everyone.smoother
    spread = (
        replace(everyone, smoother=smoother.half_variance) if smoother.is_gaussian else everyone
    )
    scale = np.sqrt(np.maximum(spread.on_grid(*job)[shown], _TIE * total.max()))

    def excess(is_case: np.ndarray) -> np.ndarray:
        part = replace(everyone, points=pooled.select(is_case))
        return (ran.run(count, part, *job)[shown] - total * cases / len(pooled)) / scale

    observed = excess(np.arange(len(pooled)) < cases)
    least = observed - _TIE * np.abs(observed).max()
    cellwise, mapwise, overall = np.ones(len(least)), np.ones(len(least)), 1
    for _ in track(range(count), "Relabelling"):
        shuffled = excess(stream.sample(len(pooled)) < cases)
        cellwise += shuffled >= least
        mapwise += shuffled.max() >= least
        overall += shuffled @ shuffled >= (1 - _TIE) * (observed @ observed)
    values, adjusted = np.full((2, *shown.shape), np.nan)
    values[shown], adjusted[shown] = cellwise / (count + 1), mapwise / (count + 1)
    return RiskTest(
        **ran.record(simulations=count, seed=recorded, **risk.grid.settings()),
        **pooled.place(),
        values=values,
        grid=risk.grid,
        name="p-value",
        per_area=False,
        p_value=float(overall / (count + 1)),
        adjusted=adjusted,
        risk=risk,
    )
