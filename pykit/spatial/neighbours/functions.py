"""The distributions of distance to the nearest point: spatstat's ``Gest``, ``Fest`` and ``Jest``.

See Baddeley and Gill (1997), Annals of Statistics 25; Hanisch (1984), Statistics 15; and van
Lieshout and Baddeley (1996), Statistica Neerlandica 50.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from pykit.core.arguments import read_only
from pykit.core.errors import InputError
from pykit.core.method import Method, native_engine
from pykit.spatial.geometry.batch import Batch
from pykit.spatial.geometry.checks import as_points, refuse_degrees, unweighted
from pykit.spatial.geometry.grid import Grid
from pykit.spatial.geometry.points import Points
from pykit.spatial.neighbours import rasters
from pykit.spatial.neighbours.distances import NEIGHBOURS_R
from pykit.spatial.neighbours.tally_kernels import swept_tallies, tallies
from pykit.spatial.reference.spatstat import spatstat_engine
from pykit.spatial.summaries.curves import Curves, by_field, corrections_in, distances

Estimates = dict[str, np.ndarray]
_IN_R = {
    "kaplan_meier": "km",
    "border": "rs",
    "hanisch": "han",
    "chiu_stoyan": "cs",
    "none": "none",
}
_WEIGHTED = {"G": "hanisch", "F": "chiu_stoyan", "J": "hanisch"}
# The distances end where a Poisson pattern leaves this share beyond them.
_LEFT_BEYOND = 1e-5
_RELIABLE_SHARE = 0.9


def _censored(counts: np.ndarray, areas: np.ndarray, names: Collection[str]) -> Estimates:
    """From `tallies`, the distribution of the distances by each estimator."""
    counts = counts.swapaxes(0, 1)
    found, bins = {}, counts[..., :-1]

    def from_here(row: int) -> np.ndarray:
        return counts[row, :, ::-1].cumsum(1)[:, :0:-1]

    for name in names:
        if name == "kaplan_meier":
            found[name] = 1 - np.cumprod(1 - bins[0] / np.maximum(from_here(1), 1), 1)
        elif name == "border":
            found[name] = ((bins[0] - bins[2]).cumsum(1) + bins[2]) / from_here(3)
        elif name == "none":
            found[name] = bins[5].cumsum(1) / counts[5].sum(1, keepdims=True)
        else:
            weighted = np.cumsum(bins[4] / areas, 1)
            peak = weighted.max(1, keepdims=True, initial=0, where=np.isfinite(weighted))
            found[name] = weighted / peak
    return found


def _from_pixels(batch: Batch, r: np.ndarray, grid: Grid, swept: bool) -> np.ndarray:
    window = batch.like.window
    inside, margins = rasters.to_edge(window, grid, swept)
    if swept:
        centres = rasters.overhanging(window, grid)
        return swept_tallies((batch.x, batch.y, batch.ends), centres, inside, margins, r)
    pixels, ends = np.array(grid.centres()).take(inside, 1), np.array([0, len(inside)])
    return np.concatenate([tallies(rasters.to_nearest(p, pixels), margins, ends, r) for p in batch])


def distributions(
    batch: Batch,
    function: str,
    r: np.ndarray,
    corrections: Collection[str],
    grid: Grid,
    swept: bool,
) -> Estimates:
    """By correction, a row for each pattern; as "reach", the Kaplan-Meier G, or else F, if any."""
    window, r = batch.like.window, read_only(r)
    weighted = _WEIGHTED[function] in corrections
    areas = rasters.eroded_areas(window, r, swept) if weighted else r
    with np.errstate(divide="ignore", invalid="ignore"):
        if function != "F":
            gaps, margins = rasters.to_nearest_in_each(batch), window.to_edge(batch.x, batch.y)
            counts = tallies(gaps, read_only(margins), batch.ends, r)
            found = g = _censored(counts, areas, corrections)
        if function != "G":
            found = f = _censored(_from_pixels(batch, r, grid, swept), areas, corrections)
    if function == "J":
        found = {name: (1 - g[name]) / np.where(f[name] < 1, 1 - f[name], np.nan) for name in g}
    return found | {"reach": (g if function == "G" else f).get("kaplan_meier", r)}


def _estimate(
    points: Points, function: str, r: np.ndarray, corrections: Sequence[str], *pixels: Any
) -> Estimates:
    found = distributions(Batch.of(points), function, r, {*corrections, "kaplan_meier"}, *pixels)
    return {name: found[name][0] for name in (*corrections, "reach")}


def _in_r(
    points: Points,
    function: str,
    r: np.ndarray,
    corrections: Sequence[str],
    grid: Grid,
    swept: bool,
) -> Estimates:
    names = tuple(_IN_R[name] for name in corrections)
    arguments = {"pattern": points.for_r(), "r": r, "shape": grid.shape, "corrections": names}
    columns = NEIGHBOURS_R.call("distance_function", name=function, **arguments)
    return dict(zip((*corrections, "reach"), columns, strict=True))


def _beyond_r(points: Points, function: str, _: Any, corrections: Any, __: Any, swept: bool) -> Any:
    by_pixels = function != "G" or ("hanisch" in corrections and not points.window.is_rectangle)
    if by_pixels and not swept:
        return "spatstat sweeps the pixels for their distances; to compare with R, give swept=True"
    return None


_ENGINES = (
    spatstat_engine(
        _in_r,
        refuses=_beyond_r,
        may_differ=lambda points, *_: not points.window.is_rectangle,
        steps=lambda points, *_: len(points) ** 1.5,
    ),
    native_engine(_estimate),
)
_METHODS = {name: Method(f"{name.lower()}_function", *_ENGINES) for name in "GFJ"}


@_METHODS["G"]
def g_function(
    points: Points,
    *,
    r: Any = None,
    rmax: float | None = None,
    correction: Any = None,
    swept: bool = False,
    engine: str = "auto",
) -> Curves:
    """Estimate G, the share of points whose nearest neighbour is within r.

    G above its Poisson curve suggests clustering.

    Parameters
    ----------
    points : Points
    r : array_like, optional
        Finely spaced distances from 0. By default 513, up to `rmax`.
    rmax : float, optional
        By default where nearly every point of a Poisson pattern has a neighbour.
    correction : str or sequence of str, optional
        Any of "kaplan_meier", "border", "hanisch" and "none". By default the first three.
    swept : bool
        For "hanisch" on a polygon, count its inner area in spatstat's pixels, a few percent off.
    engine : {"auto", "r", "native"}

    Examples
    --------
    >>> import pykit as pk
    >>> points = pk.Points([4, 5, 5], [5, 5, 7], window=(0, 0, 10, 10))
    >>> pk.g_function(points, r=[0, 1.5, 2.5]).values.round(2)
    array([0.  , 0.67, 1.  ])
    """
    return _curves("G", points, r, rmax, correction, None, swept, engine)


@_METHODS["F"]
def f_function(
    points: Points,
    *,
    r: Any = None,
    rmax: float | None = None,
    correction: Any = None,
    shape: Any = None,
    swept: bool = False,
    engine: str = "auto",
) -> Curves:
    """Estimate F, the share of the window that is within r of a point.

    F below its Poisson curve suggests clustering.

    Parameters
    ----------
    points, r, rmax, correction, engine
        As for `g_function`, with "chiu_stoyan" for "hanisch". `r` steps by a quarter of a pixel.
    shape : int or (rows, columns), optional
        The pixels from which distances are taken, 128 by 128 by default.
    swept : bool
        Find those distances by spatstat's sweeps, as for `distance_map`.

    Examples
    --------
    >>> import pykit as pk
    >>> empty = pk.f_function(pk.random_points(200, seed=1))
    >>> bool(abs(empty.values - empty.theoretical).max() < 0.1)
    True
    """
    return _curves("F", points, r, rmax, correction, shape, swept, engine)


@_METHODS["J"]
def j_function(
    points: Points,
    *,
    r: Any = None,
    rmax: float | None = None,
    correction: Any = None,
    shape: Any = None,
    swept: bool = False,
    engine: str = "auto",
) -> Curves:
    """Estimate J = (1 − G) / (1 − F): below 1 for clustering, and above it for regularity.

    The arguments are those of `g_function` and `f_function`.

    Examples
    --------
    >>> import pykit as pk
    >>> float(pk.j_function(pk.random_points(200, seed=1)).values[0])
    1.0
    """
    return _curves("J", points, r, rmax, correction, shape, swept, engine)


def _curves(
    function: str,
    points: Any,
    r: Any,
    rmax: Any,
    correction: Any,
    shape: Any,
    swept: bool,
    engine: str,
) -> Curves:
    method = _METHODS[function]
    points = unweighted(as_points(points), method.name, at_least=1)
    window, intensity = points.window, len(points) / points.window.area
    rate = np.max(points.intensity) if function == "J" else intensity  # as Jest: the commonest type
    usual = min(
        math.hypot(*window.sides) / 2, math.sqrt(-math.log(_LEFT_BEYOND) / (math.pi * rate))
    )
    grid, asked = Grid.over(window.bounds, shape=shape), distances(r, rmax, usual)
    refuse_degrees(points, None if r is None and rmax is None else asked[-1])
    if function == "F" and r is None:
        step = min(grid.dx, grid.dy) / 4
        asked = step * np.arange(math.ceil(asked[-1] / step) + 1)
    if asked[0]:
        raise InputError(f"r must start at 0, since {function} is built up step by step")
    usual_ones = ["kaplan_meier", "border", _WEIGHTED[function]]
    corrections = corrections_in(correction or usual_ones, [*usual_ones, "none"])
    found, ran = method.run(engine, points, function, asked, corrections, grid, bool(swept))
    poisson = -np.expm1(-intensity * np.pi * asked**2)
    pixels = {"swept": bool(swept)} | ({} if function == "G" else {"shape": grid.shape})
    return Curves(
        **ran.record(correction=corrections, rmax=float(asked[-1]), distances=len(asked), **pixels),
        function=function,
        unit=window.unit.on_axis(points.crs),
        r=asked,
        theoretical=np.ones(len(asked)) if function == "J" else poisson,
        reliable_to=float(asked[found.pop("reach") <= _RELIABLE_SHARE].max()),
        **by_field(found),
    )
