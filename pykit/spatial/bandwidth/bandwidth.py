"""Choosing the bandwidth of `kde`, as spatstat's ``bw.*`` functions do."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pykit.core.arguments import floats, one_of, positive, whole
from pykit.core.errors import InputError
from pykit.core.method import Engine
from pykit.core.notices import warn
from pykit.core.result import Excuse, Quantity, Result
from pykit.spatial.bandwidth import criteria
from pykit.spatial.bandwidth.duplicates import without_duplicates
from pykit.spatial.geometry.checks import as_points, refuse_degrees, unweighted
from pykit.spatial.geometry.points import Points
from pykit.spatial.smoothing.exact import nearest_distances
from pykit.spatial.summaries.close_pairs import CORRECTIONS, default_rmax, good_correction
from pykit.spatial.summaries.missed_crossings import Rerun, k_from_arcs

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SELECTORS = {
    "scott": "Scott's rule",
    "diggle": "Diggle's mean square error",
    "ppl": "Likelihood cross-validation",
    "cvl": "Cronie and van Lieshout's criterion",
}
MAX_STEPS = 8192
_OPTIONS = {
    "scott": ("isotropic",),
    "diggle": ("sigma_max", "steps", "correction"),
    "ppl": ("sigma_min", "sigma_max", "steps", "sigmas", "shortcut"),
    "cvl": ("sigma_min", "sigma_max", "steps", "sigmas"),
}
_ZOOMS, _STEPS_A_ZOOM = 3, 4

Curve = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Bandwidth(Result):
    """A selected bandwidth. Pass it, or its `sigma`, to `kde`.

    Attributes
    ----------
    sigma : float or (float, float)
        A standard deviation; Scott's rule gives one for each axis.
    sigmas, criterion : ndarray
        The values that were tried and their criterion; empty for Scott's rule.
    at_limit : {"lower", "upper", None}
        The end of the search at which the best value lies, if it lies at one.
    sigma_without_duplicates : float or None
        The choice for one point a place, if it is a quarter larger or smaller.
    """

    method: str
    sigma: float | tuple[float, float]
    sigmas: np.ndarray
    criterion: np.ndarray
    at_limit: str | None
    sigma_without_duplicates: float | None = None
    rerun: Rerun | None = None

    def quantities(self) -> dict[str, Quantity]:
        curve = {"sigmas": Quantity(self.sigmas), "criterion": Quantity(self.criterion, "surface")}
        return {"sigma": Quantity(self.sigma), **(curve if len(self.sigmas) else {})}

    def known_defect(self, theirs: Mapping[str, Quantity]) -> Excuse | None:
        if self.rerun is None:
            return None
        points, r = self.rerun.points, np.linspace(0, self.settings["rmax"], self.settings["steps"])
        exact = criteria.mean_square_error(points, r, k_from_arcs(points, r))
        best = r[_least(exact)[0]] / 2
        return self.rerun.excuse(self, theirs, {"criterion": exact, "sigma": best})

    def headline(self) -> str:
        sigma = " by ".join(f"{value:.6g}" for value in np.atleast_1d(self.sigma))
        limit = f", at the {self.at_limit} limit of the search" if self.at_limit else ""
        if self.sigma_without_duplicates:
            limit += f", but {self.sigma_without_duplicates:.6g} without duplicates"
        return f"{SELECTORS[self.method]}: sigma {sigma}{limit} (engine {self.engine})"

    def summary(self) -> None:
        return None

    def to_frame(self) -> pd.DataFrame:
        """The criterion's curve, or Scott's sigma for each axis."""
        if not len(self.sigmas):
            return pd.DataFrame({"axis": ["x", "y"], "sigma": np.broadcast_to(self.sigma, 2)})
        return pd.DataFrame({"sigma": self.sigmas, "criterion": self.criterion})

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """Draw the criterion against sigma, with the choice marked."""
        from pykit.spatial.bandwidth.figures import draw_criterion

        if not len(self.sigmas):
            raise InputError("Scott's rule is a formula and has no criterion to plot")
        curve, chosen = (self.sigmas, self.criterion), float(np.mean(self.sigma))
        return draw_criterion(
            ax, SELECTORS[self.method], self.method, *curve, chosen, self.at_limit
        )


@criteria.DIGGLE  # every selector has the same engines
def bandwidth(
    points: Points,
    method: str = "diggle",
    *,
    refine: bool = False,
    isotropic: bool = False,
    sigma_min: float | None = None,
    sigma_max: float | None = None,
    steps: int | None = None,
    sigmas: Any = None,
    shortcut: bool = True,
    correction: str | None = None,
    engine: str = "auto",
) -> Bandwidth:
    """Select the standard deviation of a Gaussian kernel for `kde`.

    Parameters
    ----------
    points : Points
        In two or more places. Only "ppl" uses their weights.
    method : {"diggle", "scott", "ppl", "cvl"}
        The twins of ``bw.diggle``, ``bw.scott``, ``bw.ppl`` and ``bw.CvL``.
    refine : bool
        Search further than spatstat does: past a limit, and between its steps.
    isotropic : bool
        For "scott": one sigma, the geometric mean of the two.
    sigma_min, sigma_max : float, optional
        The ends of the search. For "ppl" and "cvl", by default the least distance between
        neighbours and half the window's diameter. "diggle" starts from 0.
    steps : int, optional
        How many sigmas "ppl" and "cvl" try (16), or at how many distances "diggle" takes K (512).
    sigmas : array_like, optional
        For "ppl" and "cvl": the very values to try.
    shortcut : bool
        For "ppl": leave out the likelihood's integral, which is nearly constant.
    correction : str, optional
        For "diggle": that of `ripley_k`. By default it depends on the number of points.
    engine : {"auto", "r", "native"}

    Returns
    -------
    Bandwidth
        A search warns if it ends at one of its limits, or if duplicates drive its result.

    Notes
    -----
    "ppl" and "cvl" take time about linear in the points, and "diggle" in their close pairs. See
    Scott (1992), Multivariate Density Estimation; Berman and Diggle (1989), Journal of the Royal
    Statistical Society B 51; Loader (1999), Local Regression and Likelihood; Cronie and van
    Lieshout (2018), Biometrika 105.

    "ppl" and "cvl" take geometric steps, and "diggle" 256 even ones up to a quarter of K's default
    `rmax`. `refine` looks up to eight times past a limit and 125 times more finely between steps;
    for "diggle" it takes eight times the steps and, if need be, twice the range. "diggle" corrects
    K isotropically below 1,000 points, by translation below 3,000, by the border method below
    100,000, and then not at all. If points share places, the search is repeated with one point a
    place.

    Examples
    --------
    >>> import numpy as np, pykit as pk
    >>> points = pk.Points(*np.random.default_rng(1).normal(size=(2, 200)))
    >>> round(pk.bandwidth(points, "scott", isotropic=True).sigma, 2)
    0.38
    >>> round(pk.bandwidth(points, "ppl").sigma, 2)
    0.47
    """
    points = as_points(points)
    one_of("method", method, SELECTORS)
    options = {"isotropic": isotropic or None, "shortcut": None if shortcut else False}
    ranged = {"sigma_min": sigma_min, "sigma_max": sigma_max, "steps": steps, "sigmas": sigmas}
    for name, value in {**options, **ranged, "correction": correction}.items():
        if value is not None and name not in _OPTIONS[method]:
            raise InputError(f'method "{method}" takes {", ".join(_OPTIONS[method])}; got {name}')
    if not len(points) or not (np.ptp(points.x) or np.ptp(points.y)):
        raise InputError("points must lie in two or more places to select a bandwidth; give sigma")
    refuse_degrees(points, sigma_max and positive("sigma_max", sigma_max))
    if method != "ppl":
        points = unweighted(points, f'method "{method}"')
    if method == "scott":
        return _scott(points, bool(isotropic), engine)
    search = partial(_search, method, ranged, correction, bool(shortcut), bool(refine))
    found = search(points, engine=engine)
    sigma, name = float(np.mean(found.sigma)), f'method "{method}"'
    warn_at_limit(name, sigma, found.at_limit)

    def select(rows: np.ndarray) -> float:
        weights = None if points.weights is None else points.weights[rows]
        distinct = points.with_locations(points.x[rows], points.y[rows], weights)
        return float(np.mean(search(distinct, engine="native").sigma))

    at_risk = found.settings.get("correction") == "isotropic" and not points.window.is_rectangle
    return replace(
        found,
        sigma_without_duplicates=without_duplicates(name, sigma, points.x, points.y, select),
        rerun=Rerun(search, points) if at_risk else None,
    )


def _search(
    method: str,
    ranged: dict[str, Any],
    correction: Any,
    shortcut: bool,
    refine: bool,
    points: Points,
    *,
    engine: str,
) -> Bandwidth:
    if method == "diggle":
        ran, (tried, scores), settings = _diggle(
            points, ranged["sigma_max"], ranged["steps"], correction, refine, engine
        )
    else:
        tried = _candidates(points, *ranged.values())
        options = {"shortcut": shortcut} if method == "ppl" else {}
        settings = {"steps": len(tried), **options}
        ran, (tried, scores) = _cross_validate(points, method, tried, options, refine, engine)
    sigma, limit = read_curve(tried, -scores if method == "ppl" else scores, f'"{method}"')
    searched = {"sigma_min": float(tried[0]), "sigma_max": float(tried[-1])}
    return Bandwidth(
        **ran.record(method=method, refine=refine, **searched, **settings),
        method=method,
        sigma=sigma,
        sigmas=tried,
        criterion=scores,
        at_limit=limit,
    )


def read_curve(sigmas: np.ndarray, losses: np.ndarray, name: str) -> tuple[float, str | None]:
    """The sigma of least loss and the limit at which it lies."""
    if not np.isfinite(losses).any():
        raise InputError(f"the criterion of {name} is not finite at any sigma tried; give sigma")
    best, limit = _least(losses)
    return float(sigmas[best]), limit


def warn_at_limit(name: str, sigma: float, limit: str | None) -> None:
    if limit:
        cause = "Coincident points can cause this" if limit == "lower" else "The trend may be flat"
        warn(f"{name} ended at the {limit} limit of its search, sigma {sigma:.6g}. {cause}")


def _least(losses: np.ndarray) -> tuple[int, str | None]:
    defined = np.flatnonzero(~np.isnan(losses))
    if not len(defined):
        return 0, None
    best = int(np.nanargmin(losses))
    return best, "lower" if best == defined[0] else "upper" if best == defined[-1] else None


def _scott(points: Points, isotropic: bool, engine: str) -> Bandwidth:
    if not (np.ptp(points.x) and np.ptp(points.y)):
        raise InputError("Scott's rule needs points that vary in both x and y; give sigma")
    (sx, sy), ran = criteria.SCOTT.run(engine, points)
    return Bandwidth(
        **ran.record(method="scott", isotropic=isotropic),
        method="scott",
        sigma=math.sqrt(sx * sy) if isotropic else (float(sx), float(sy)),
        sigmas=np.empty(0),
        criterion=np.empty(0),
        at_limit=None,
    )


def _diggle(
    points: Points, sigma_max: Any, steps: Any, correction: Any, refine: bool, engine: str
) -> tuple[Engine, Curve, dict[str, Any]]:
    rmax = default_rmax(points) if sigma_max is None else 4 * positive("sigma_max", sigma_max)
    steps = (4096 if refine else 512) if steps is None else steps
    steps = whole("steps", steps, minimum=8, maximum=MAX_STEPS)
    if correction is None:
        correction = good_correction(len(points))
    one_of("correction", correction, CORRECTIONS)
    r = np.linspace(0, rmax, steps)
    ran = criteria.DIGGLE.choose(engine, points, r * (2 if refine else 1), [correction])
    scores = ran.run(points, r, [correction])
    if refine and sigma_max is None and _least(scores)[0] > 0.9 * len(scores):
        scores = ran.run(points, r := 2 * r, [correction])
    settings = {"steps": steps, "correction": correction, "rmax": float(r[-1])}
    return ran, (r[: len(scores)] / 2, scores), settings


def _candidates(points: Points, low: Any, high: Any, steps: Any, sigmas: Any) -> np.ndarray:
    if sigmas is not None:
        if any(value is not None for value in (low, high, steps)):
            raise InputError("give sigmas, or sigma_min, sigma_max and steps, not both")
        tried = np.unique(floats("sigmas", sigmas))
        if len(tried) < 2 or tried[0] <= 0:
            raise InputError(f"sigmas must be two or more different numbers above 0, got {tried}")
        return tried
    steps = 16 if steps is None else whole("steps", steps, minimum=2, maximum=MAX_STEPS)
    top = points.window.diameter / 2 if high is None else positive("sigma_max", high)
    bottom = _least_gap(points) if low is None else positive("sigma_min", low)
    if bottom >= top and (low is not None or high is not None):
        raise InputError(f"sigma_min must be below sigma_max, got {bottom:g} and {top:g}")
    return np.geomspace(min(bottom, top), max(bottom, top), steps)


def _least_gap(points: Points) -> float:
    """The least positive distance to a nearest neighbour, or between places if all are shared."""
    gaps = nearest_distances(points.x, points.y)
    if not gaps.any():
        places = np.unique(points.x + 1j * points.y)
        gaps = nearest_distances(places.real, places.imag)
    return float(gaps[gaps > 0].min())


def _cross_validate(
    points: Points,
    method: str,
    sigmas: np.ndarray,
    options: dict[str, Any],
    refine: bool,
    engine: str,
) -> tuple[Engine, Curve]:
    selector = criteria.PPL if method == "ppl" else criteria.CVL
    ran = selector.choose(engine, points, sigmas, *options.values())

    def score(sigmas: np.ndarray) -> np.ndarray:
        return ran.run(points, sigmas, *options.values())

    def with_more(extra: np.ndarray) -> Curve:
        both = np.append(sigmas, extra)
        order = np.argsort(both)
        return both[order], np.append(scores, score(extra))[order]

    scores, sign = score(sigmas), -1 if method == "ppl" else 1
    if refine:
        if limit := _least(sign * scores)[1]:
            factors = 2.0 ** np.arange(1, 4)
            sigmas, scores = with_more(
                sigmas[0] / factors if limit == "lower" else sigmas[-1] * factors
            )
        for _ in range(_ZOOMS):
            best, limit = _least(sign * scores)
            if limit or not np.isfinite(scores[best]):
                break
            sides = [
                np.geomspace(sigmas[i], sigmas[i + 1], _STEPS_A_ZOOM + 2)[1:-1]
                for i in (best - 1, best)
            ]
            sigmas, scores = with_more(np.concatenate(sides))
    return ran, (sigmas, scores)
