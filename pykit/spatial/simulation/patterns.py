"""Random point patterns: with the same seed, those of spatstat."""

from __future__ import annotations

import numbers
from typing import Any

import numpy as np

from pykit.bridge.worker.client import RScript
from pykit.core.arguments import positive, read_only, whole
from pykit.core.errors import InputError
from pykit.core.method import Method, native_engine
from pykit.core.notices import warn
from pykit.core.random.stream import RandomStream, resolve_seed
from pykit.core.resources import require_memory
from pykit.spatial.geometry.marks import marks_at
from pykit.spatial.geometry.points import Points
from pykit.spatial.geometry.window import Window
from pykit.spatial.maps.surface import Surface, values_at
from pykit.spatial.reference.spatstat import image_for_r, spatstat_engine
from pykit.spatial.simulation.draw_kernels import in_rectangle

Seed = int | RandomStream | None
Locations = tuple[np.ndarray, np.ndarray]
MAX_POINTS = 100_000_000
_BYTES_A_POINT = 32
_MOST_ROUNDS = 1000
_HEADROOM = 0.05  # of a function's range, above its highest pixel


def random_points(
    n: int,
    window: Any = None,
    *,
    density: Any = None,
    highest: float | None = None,
    seed: Seed = None,
    engine: str = "auto",
) -> Points:
    """`n` independent points, as spatstat's ``runifpoint`` and ``rpoint``.

    Parameters
    ----------
    n : int
    window : Window, bounds, polygon or Points, optional
        By default the unit square, or the surface's own. Points also give their CRS.
    density : Surface, or function of arrays x and y, optional
        Points fall in proportion to it. By default they are uniform.
    highest : float, optional
        A bound on the function. By default a little above its highest value on a grid.
    seed : int or RandomStream, optional
        ``seed=1`` is R's ``set.seed(1)``.
    engine : {"auto", "native", "r"}
        R takes no Python function.

    Examples
    --------
    >>> import pykit as pk
    >>> pk.random_points(3, seed=1).x  # set.seed(1); runifpoint(3)$x
    array([0.26550866, 0.3721239 , 0.57285336])
    """
    n = whole("n", n, minimum=0, maximum=MAX_POINTS)
    if not (density is None or callable(density) or isinstance(density, Surface)):
        raise InputError(f"density must be a Surface or a function, got {type(density).__name__}")
    return _drawn(_RANDOM, engine, n, density, highest, window, seed)


def poisson_points(
    intensity: Any,
    window: Any = None,
    *,
    highest: float | None = None,
    seed: Seed = None,
    engine: str = "auto",
) -> Points:
    """A Poisson pattern, as spatstat's ``rpoispp``.

    Parameters
    ----------
    intensity : float, Surface, or function of arrays x and y
        Points per unit area.
    window, highest, seed, engine
        As for `random_points`.

    Examples
    --------
    >>> import pykit as pk
    >>> len(pk.poisson_points(2, (1, 2, 3, 7), seed=1))
    17
    """
    if callable(intensity) or isinstance(intensity, Surface):
        return _drawn(_POISSON, engine, 0, intensity, highest, window, seed)
    level = positive("intensity", _plain(intensity), or_zero=True)
    return _drawn(_POISSON, engine, level, None, highest, window, seed)


def relabel(points: Points, *, seed: Seed = None, engine: str = "auto") -> Points:
    """The same locations with their marks shuffled, as spatstat's ``rlabel``.

    Examples
    --------
    >>> import pykit as pk
    >>> pk.relabel(pk.Points([1, 2, 3], [1, 3, 2], marks=[7, 8, 9]), seed=4).marks
    array([9, 7, 8])
    """
    if points.marks is None:
        raise InputError("relabel needs points with marks")
    if not len(points):
        return points
    rows = _RELABEL.run(engine, points, resolve_seed(seed)[0])[0]
    return points.with_marks(marks_at(points.marks, rows))


def _drawn(
    method: Method, engine: str, amount: Any, field: Any, highest: Any, window: Any, seed: Seed
) -> Points:
    if isinstance(field, Surface) and (field.values < 0).any():
        raise InputError(
            f"the surface must be 0 or more, but falls to {np.nanmin(field.values):.4g}"
        )
    blank = _blank(field, window) if isinstance(field, Surface) else _blank(window)
    return blank.with_locations(
        *method.run(engine, amount, field, highest, blank, resolve_seed(seed)[0])[0]
    )


def _so_many(n: int, field: Any, highest: Any, blank: Points, stream: RandomStream) -> Locations:
    _require_room(n)
    if callable(field):
        return _accepted(n, field, highest, blank.window, stream)
    return uniform(n, blank.window, stream) if field is None else _in_pixels(n, field, stream)


def _so_dense(
    level: float, field: Any, highest: Any, blank: Points, stream: RandomStream
) -> Locations:
    if field is None:
        return poisson(level, blank.window, stream)
    if not callable(field):
        return _in_pixels(_count(field.mass, stream), field, stream)
    highest = _bound(field, highest, blank.window)
    return _thinned(*poisson(highest, blank.window, stream), field, highest, stream)


def in_r(function: str, stream: RandomStream, **arguments: Any) -> Any:
    """Call a function of envelopes.R, which draws from the stream."""
    answer = RScript("core/random", "spatial/patterns", "spatial/envelopes").call(
        function, state=stream.for_r(), **arguments
    )
    stream.state = answer["state"]
    return answer["value"]


def _drawing(name: str, what: str, natively: Any) -> Method:
    def drawn(amount: Any, field: Any, _: Any, blank: Points, stream: RandomStream) -> Locations:
        image = None if field is None else image_for_r(field)
        return in_r(
            "draw_points", stream, what=what, amount=amount, image=image, pattern=blank.for_r()
        )

    def refuses(_: Any, field: Any, *__: Any) -> str | None:
        return "R cannot call a Python function; give a Surface" if callable(field) else None

    return Method(name, native_engine(natively), spatstat_engine(drawn, refuses=refuses))


_RANDOM = _drawing("random_points", "count", _so_many)
_POISSON = _drawing("poisson_points", "intensity", _so_dense)
_RELABEL = Method(
    "relabel",
    native_engine(lambda points, stream: stream.sample(len(points))),
    spatstat_engine(
        lambda points, stream: in_r("shuffle_marks", stream, pattern=points.for_r()),
    ),
)


def uniform(n: int, window: Window, stream: RandomStream) -> Locations:
    """Rounds of `n` points in the bounding box, until enough of them are in the window."""
    x = y = np.empty(0)
    for _ in range(_MOST_ROUNDS):
        more = _in_window(n, window, stream)
        x, y = (np.append(x, more[0]), np.append(y, more[1])) if len(x) else more
        if len(x) >= n:
            return x[:n], y[:n]
    raise InputError("the window fills too little of its bounding box to draw points in")


def poisson(intensity: float, window: Window, stream: RandomStream) -> Locations:
    width, height = window.sides
    return _in_window(_count(intensity * (width * height), stream), window, stream)


def many_in_rectangle(
    count: int, n: int, exactly: bool, window: Window, marks: int, stream: RandomStream
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The x, y and ends of `count` patterns by `uniform`, or by `poisson` with a mean of `n`."""
    left, bottom, width, height = map(float, (*window.bounds[:2], *window.sides))
    size = float(n) if exactly else n / window.area * (width * height)
    frame = left, bottom, width, height
    x, y, ends = in_rectangle(stream._for_kernel(), count, size, exactly, frame, marks)
    return read_only(x), read_only(y), ends


def _bound(function: Any, highest: float | None, window: Window) -> float:
    if highest is None:
        values = Surface.of(function, window).values
        highest = np.nanmax(values) + _HEADROOM * (np.nanmax(values) - np.nanmin(values))
    return positive("highest", highest)


def _thinned(
    x: np.ndarray, y: np.ndarray, function: Any, highest: float, stream: RandomStream
) -> Locations:
    values = values_at(function, x, y)
    if not (values >= 0).all():
        raise InputError("the function must be 0 or more all over the window")
    if (values > highest).any():
        warn(f"the function reaches {values.max():.4g}, so its peak is too thin; give highest")
    kept = stream.runif(len(x)) <= values / highest
    return x[kept], y[kept]


def _accepted(
    n: int, function: Any, highest: Any, window: Window, stream: RandomStream
) -> Locations:
    """Rounds of proposals, each as large as the share that was accepted so far calls for."""
    x = y = np.empty(0)
    highest, proposed = _bound(function, highest, window), 0.0
    for _ in range(_MOST_ROUNDS):
        if len(x) >= n:
            return x[:n], y[:n]
        wanted = (n - len(x)) / (len(x) / proposed if len(x) else 1) + 10
        more = _thinned(*_in_window(int(wanted), window, stream), function, highest, stream)
        x, y, proposed = np.append(x, more[0]), np.append(y, more[1]), proposed + wanted
    raise InputError("density is so far below highest that hardly a point is accepted")


def _plain(number: Any) -> Any:
    return (
        number if isinstance(number, numbers.Real) or np.size(number) != 1 else np.ravel(number)[0]
    )


def _count(mean: float, stream: RandomStream) -> int:
    if mean > MAX_POINTS:
        raise InputError(f"that would be about {mean:,.0f} points; the limit is {MAX_POINTS:,}")
    _require_room(mean)
    return int(stream.rpois(None, mean))


def _require_room(count: float) -> None:
    require_memory(_BYTES_A_POINT * count, f"{count:,.0f} points", "draw fewer")


def _in_window(n: int, window: Window, stream: RandomStream) -> Locations:
    (xmin, ymin, *_), (width, height) = window.bounds, window.sides
    shares = stream.runif(2 * n)
    x, y = xmin + width * shares[:n], ymin + height * shares[n:]
    inside = slice(None) if window.is_rectangle else window.contains(x, y)
    return x[inside], y[inside]


def _in_pixels(n: int, surface: Surface, stream: RandomStream) -> Locations:
    if not n:
        return np.empty(0), np.empty(0)
    column, row = np.nonzero(~np.isnan(surface.values.T))
    chosen = stream.sample(len(row), n, replace=True, prob=surface.values[row, column])
    dx, dy = surface.grid.dx / 2, surface.grid.dy / 2
    x = surface.x[column[chosen]] + stream.runif(n, -dx, dx)
    return x, surface.y[row[chosen]] + stream.runif(n, -dy, dy)


def _blank(place: Any, window: Any = None) -> Points:
    """A pattern with no points, in this window or where this pattern or surface lies."""
    if isinstance(place, Points):
        return place.with_locations(np.empty(0), np.empty(0))
    if not isinstance(place, Surface):
        return Points([], [], window=(0, 0, 1, 1) if place is None else place, planar=True)
    if window is not None:
        raise InputError("a surface brings its own window; give one or the other")
    blank = Points([], [], window=_covered(place), crs=place.crs, planar=True)
    vars(blank)["projection"] = place.projection
    return blank


def _covered(surface: Surface) -> Window:
    """The pixels that have values, which may overhang the surface's window."""
    import shapely

    grid, known = surface.grid, ~np.isnan(surface.values)
    frame = surface.window.frame_of(grid)
    if known.all():
        return Window(frame, unit=surface.window.unit)
    row, column = np.nonzero(np.diff(known, axis=1, prepend=False, append=False))
    x, y = np.linspace(*frame[::2], len(grid.x) + 1), np.linspace(*frame[1::2], len(grid.y) + 1)
    runs = shapely.box(x[column[::2]], y[row[::2]], x[column[1::2]], y[row[::2] + 1])
    return Window(frame, Window.from_shapes(runs).geometry, surface.window.unit)
