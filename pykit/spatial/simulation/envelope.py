"""Simulation envelopes and their tests, as spatstat's ``envelope``, ``mad.test``, ``dclf.test``."""

from __future__ import annotations

import inspect
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pykit.core.arguments import floats, one_of, whole
from pykit.core.errors import InputError
from pykit.core.method import Method, native_engine
from pykit.core.notices import warn
from pykit.core.random.stream import resolve_seed
from pykit.core.result import Excuse, Quantity, Result
from pykit.core.spelling import original, refuse_unknown
from pykit.spatial.geometry.checks import as_points, unweighted
from pykit.spatial.geometry.points import Points
from pykit.spatial.reference.spatstat import spatstat_engine
from pykit.spatial.simulation.patterns import Seed
from pykit.spatial.simulation.replay import Replay
from pykit.spatial.simulation.trials import NULLS, Trials, ignores_marks
from pykit.spatial.summaries.curves import Curves
from pykit.spatial.summaries.ripley import ripley_k

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_SIMULATIONS = 100_000
_BANDS = ("r", "observed", "theoretical", "lower", "upper")
_SCORES = ("statistic", "p_value")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Envelope(Curves):
    """The `observed` function, with the band from `lower` to `upper` that chance gives.

    `theoretical` is the Poisson curve, or under any other null the mean of the simulations.
    """

    observed: np.ndarray
    lower: np.ndarray
    upper: np.ndarray
    replay: Replay | None = None

    @property
    def estimates(self) -> dict[str, np.ndarray]:
        return {name: getattr(self, name) for name in ("observed", "lower", "upper")}

    @property
    def level(self) -> float:
        """The chance of leaving the band: anywhere if it is global, and else at one distance."""
        sides = 1 if self.settings["simultaneous"] else 2
        return sides * self.settings["rank"] / (self.settings["simulations"] + 1)

    @property
    def title(self) -> str:
        kind = "Global" if self.settings["simultaneous"] else "Pointwise"
        return (
            f"{kind} envelope of {self.subject} from {self.settings['simulations']:,} simulations"
        )

    def known_defect(self, theirs: Mapping[str, Quantity]) -> Excuse | None:
        return self.replay.excuse(self, theirs) if self.replay else None

    def headline(self) -> str:
        above, below = (self.observed > self.upper).sum(), (self.observed < self.lower).sum()
        chance = "anywhere" if self.settings["simultaneous"] else "at a distance chosen beforehand"
        return (
            f"{super().headline()}\nAbove it at {above} distances and below it at {below}; "
            f"the chance of leaving it {chance} is {self.level:.3g}"
        )

    def _draw(self, axes: Axes, shown: np.ndarray) -> None:
        r = self.r[shown]
        axes.fill_between(r, self.lower[shown], self.upper[shown], color="0.85", label="envelope")
        axes.plot(r, self.observed[shown], linewidth=1.3, label="observed")
        axes.plot(r, self.theoretical[shown], color="grey", linestyle="--", label="expected")


def _of_rank(curves: np.ndarray, rank: int) -> tuple[np.ndarray, np.ndarray]:
    """As in spatstat, a missing value leaves no extremes, and otherwise ranks as the highest."""
    if rank == 1:
        return curves.min(axis=0), curves.max(axis=0)
    ordered = np.sort(curves, axis=0)
    return ordered[rank - 1], ordered[-rank]


def _band(trials: Trials, rank: int, simultaneous: bool) -> dict[str, np.ndarray]:
    observed, count = trials.observed, trials.count
    # A global band about a mean takes that from simulations of its own.
    rounds = 2 if simultaneous and not trials.is_of_randomness else 1
    curves = trials.simulated(count * rounds, copies=4 if simultaneous else 2)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # of empty columns
        centre = observed.theoretical if trials.is_of_randomness else np.nanmean(curves[-count:], 0)
        is_cut = simultaneous and trials.options.get("r") is None
        kept = observed.r <= (observed.reliable_to if is_cut else np.inf)
        if simultaneous:
            widths = np.nanmax(np.abs(curves[:count] - centre)[:, kept], axis=1)
            lower, upper = centre + np.sort(-widths)[rank - 1], centre - np.sort(-widths)[rank - 1]
        else:
            lower, upper = _of_rank(curves, rank)
    if np.isnan(upper).all():
        warn(
            "there is no band, since some simulated patterns have too few points for the "
            'function. null="uniform" gives each as many as the data'
        )
    columns = observed.r, observed.values, centre, lower, upper
    return {name: column[kept] for name, column in zip(_BANDS, columns, strict=True)}


def _deviations(trials: Trials, statistic: str, interval: np.ndarray) -> tuple[float, float]:
    observed, count = trials.observed, trials.count
    used = (observed.r >= interval[0]) & (observed.r <= interval[1])
    curves = np.vstack([observed.values, trials.simulated(count, copies=5)])[:, used]
    curves[np.isinf(curves)] = np.nan
    if np.isnan(curves[0]).all():
        raise InputError("the function has no value at any distance in the interval")
    # Each curve is scored where it has values, as J has only until F reaches 1.
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        if trials.is_of_randomness:
            gaps = curves - observed.theoretical[used]
        else:  # each from the mean of all the others
            gaps = (curves - np.nanmean(curves, axis=0)) * (count + 1) / count
        if statistic == "mad":
            scores = np.nanmax(np.abs(gaps), axis=1)
        else:
            scores = np.ptp(interval) * np.nanmean(gaps**2, axis=1)
    beaten, tied = (scores[1:] > scores[0]).sum(), int((scores[1:] == scores[0]).sum())
    place = 1 + beaten + (1 + trials.stream.sample(tied, 1)[0] if tied else 0)  # as spatstat
    return scores[0], place / (count + 1)


def _method(name: str, in_r: Callable[..., Any], natively: Callable[..., Any]) -> Method:
    limits = {"refuses": Trials.beyond_r, "steps": Trials.steps}
    at_risk = {"may_differ": lambda trials, *_: not trials.points.window.is_rectangle}
    return Method(name, spatstat_engine(in_r, **limits, **at_risk), native_engine(natively))


ENVELOPE = _method(
    "envelope",
    lambda trials, rank, both: trials.in_r("envelope", **{"nrank": rank, "global": both}),
    _band,
)
DEVIATION_TEST = _method(
    "deviation_test",
    lambda trials, statistic, interval: trials.in_r(f"{statistic}.test", rinterval=interval),
    _deviations,
)


@ENVELOPE
def envelope(
    points: Points,
    function: Callable[..., Curves] = ripley_k,
    *,
    simulations: int = 99,
    rank: int = 1,
    simultaneous: bool = False,
    null: Any = "poisson",
    seed: Seed = None,
    engine: str = "auto",
    **options: Any,
) -> Envelope:
    """The band in which a summary function lies by chance.

    Parameters
    ----------
    points : Points
    function : callable
        `ripley_k`, `ripley_l`, `pair_correlation`, `g_function` or one of their kin.
    simulations : int
    rank : int
        The band runs between the simulated values of this rank from each end.
    simultaneous : bool
        A global band of constant width: to leave it at any distance is a valid test.
    null : {"poisson", "uniform", "relabel"} or callable
        Complete randomness; that with the data's number of points; the marks shuffled; a
        fitted model; or a function that takes ``seed=`` and gives Points.
    seed : int or RandomStream, optional
        With the same seed the patterns are R's own.
    engine : {"auto", "r", "native"}
    **options
        For `function`. The correction is by default its best.

    Notes
    -----
    spatstat's ``nsim``, ``global=TRUE`` and ``fix.n=TRUE`` are `simulations`, `simultaneous` and
    ``null="uniform"``. The R engine takes no model or Python function as the null or the
    intensity. The band is NaN where a simulated curve is, and a pattern that lacks a type which the
    function needs is drawn again.

    References
    ----------
    Baddeley and others (2014), On tests of spatial pattern based on simulation envelopes,
    Ecological Monographs 84.

    Examples
    --------
    >>> import pykit as pk
    >>> points = pk.random_points(60, seed=1)
    >>> pk.envelope(points, pk.ripley_l, simulations=19, simultaneous=True, seed=2).level
    0.05
    """
    trials, settings = _trials(envelope, points, function, options, null, simulations, seed)
    rank = whole("rank", rank, maximum=max((trials.count - 1) // 2, 1))
    replay = Replay.of(trials, partial(_band, rank=rank, simultaneous=bool(simultaneous)))
    band, ran = ENVELOPE.run(engine, trials, rank, bool(simultaneous))
    record = ran.record(**settings, rank=rank, simultaneous=bool(simultaneous))
    observed = trials.observed
    about: dict[str, Any] = {"function": observed.function, "reliable_to": observed.reliable_to}
    about["unit"] = observed.unit
    return Envelope(**record, **band, **about, replay=replay)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class DeviationTest(Result):
    """The `statistic` of the `observed` function, and its Monte Carlo `p_value`."""

    statistic: float
    p_value: float
    observed: Curves
    replay: Replay | None = None

    def known_defect(self, theirs: Mapping[str, Quantity]) -> Excuse | None:
        return self.replay.excuse(self, theirs) if self.replay else None

    def quantities(self) -> dict[str, Quantity]:
        return {name: Quantity(getattr(self, name)) for name in _SCORES}

    def headline(self) -> str:
        name, (low, high) = self.settings["statistic"].upper(), self.settings["interval"]
        return (
            f"{name} test of {self.observed.subject} from r = {low:.4g} to {high:.4g}: statistic "
            f"{self.statistic:.5g}, p = {self.p_value:.4g} from "
            f"{self.settings['simulations']:,} simulations (engine {self.engine})"
        )

    def summary(self) -> None:
        return None

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame({"statistic": [self.statistic], "p_value": self.p_value})

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """Draw the function that was tested."""
        return self.observed.plot(ax=ax)


@DEVIATION_TEST
def deviation_test(
    points: Points,
    function: Callable[..., Curves] = ripley_k,
    *,
    statistic: str = "dclf",
    interval: Any = None,
    simulations: int = 99,
    null: Any = "poisson",
    seed: Seed = None,
    engine: str = "auto",
    **options: Any,
) -> DeviationTest:
    """Test whether a summary function strays further than it does by chance.

    Parameters
    ----------
    points, function, simulations, null, seed, engine, **options
        As for `envelope`.
    statistic : {"dclf", "mad"}
        The integral of the squared deviation, or the largest absolute one.
    interval : (low, high), optional
        The distances to test; by default all.

    Examples
    --------
    >>> import numpy as np, pykit as pk
    >>> crowded = pk.Points(*np.random.default_rng(1).normal(size=(2, 100)))
    >>> pk.deviation_test(crowded, pk.ripley_l, simulations=19, seed=1).p_value
    0.05
    """
    trials, settings = _trials(deviation_test, points, function, options, null, simulations, seed)
    one_of("statistic", statistic, ("dclf", "mad"))
    r = trials.observed.r
    first = np.isfinite(trials.observed.values).argmax()
    ends = r[[first, -1]] if interval is None else floats("interval", interval)
    if len(ends) != 2 or not 0 <= ends[0] < ends[1]:
        raise InputError(f"interval must be two ascending distances, got {ends}")
    if ends[0] >= r[-1]:
        raise InputError(
            f"interval starts at {ends[0]:g}, but the distances end at {r[-1]:g}; raise rmax"
        )
    ends = np.minimum(ends, r[-1])
    replay = Replay.of(
        trials, lambda again: dict(zip(_SCORES, _deviations(again, statistic, ends), strict=True))
    )
    (score, p), ran = DEVIATION_TEST.run(engine, trials, statistic, ends)
    record = ran.record(**settings, statistic=statistic, interval=tuple(ends.tolist()))
    return DeviationTest(
        **record, statistic=float(score), p_value=float(p), observed=trials.observed, replay=replay
    )


_arguments_of = lru_cache(maxsize=16)(inspect.getfullargspec)


def _trials(
    caller: Any,
    points: Any,
    function: Any,
    options: dict[str, Any],
    null: Any,
    count: Any,
    seed: Seed,
) -> tuple[Trials, dict[str, Any]]:
    points = unweighted(as_points(points), "a simulation", at_least=2)
    if not callable(function):
        raise InputError(f"function must be one such as pykit.ripley_k, got {function!r}")
    function = original(function)
    if inspect.isfunction(function) and not (takes := _arguments_of(function)).varkw:
        own = _arguments_of(caller).kwonlyargs
        refuse_unknown(caller.__name__, options, [*own, *takes.args[1:], *takes.kwonlyargs])
    if getattr(null, "points", points).window != points.window:
        raise InputError(
            f"the null model is of the {null.points.window}, but the points lie in the "
            f"{points.window}"
        )
    null = getattr(null, "simulate", null)
    name = "given" if callable(null) else one_of("null", null, NULLS)
    if name == "relabel" and points.marks is None:
        raise InputError('null="relabel" needs points with marks')
    if name == "relabel" and ignores_marks(function):
        raise InputError(
            f"{function.__name__} ignores the marks, so shuffling them tests nothing; "
            "use cross_k or cross_l"
        )
    if isinstance(options.get("intensity"), np.ndarray | pd.Series | list):
        raise InputError("intensity must be a Surface or a function, to serve the simulated points")
    count, (stream, recorded) = (
        whole("simulations", count, maximum=MAX_SIMULATIONS),
        resolve_seed(seed),
    )
    trials = Trials(points, function, options, null, count, stream)
    types = {key: value for key, value in trials.observed.settings.items() if key == "types"}
    return trials, {**types, "null": name, "simulations": count, "seed": recorded}
