"""Points and lines on given axes, with R's recycling of colours and symbols."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array

from pykit.base.styles.colors import coded, colors
from pykit.base.styles.symbols import FIRST_BORDERED, FIRST_SOLID, line_styles, marker_of
from pykit.base.text.elements import texts_of
from pykit.base.vectors.factors import factor
from pykit.core.arguments import one_of
from pykit.core.errors import InputError

KINDS = ("points", "line", "both", "spikes", "steps", "steps-pre", "none")
_STEPS = {"steps": "steps-post", "steps-pre": "steps-pre"}
_UNFILLED = ("+", "x", "_", "|")


def numbers(values: Any) -> np.ndarray:
    """A vector as positions: floats, or datetimes. A factor gives the numbers of its levels."""
    if values is None:
        return np.empty(0)
    if (
        isinstance(values, pd.Timestamp)
        or getattr(getattr(values, "dtype", None), "kind", "") == "M"
    ):
        return pd.DatetimeIndex(np.ravel(values)).tz_localize(None).to_numpy()
    found = coded(values)
    if found.dtype.kind in "OUT":
        return np.asarray(pd.to_numeric(pd.Series(found), errors="coerce").astype("Float64"), float)
    return found.astype(float)


def table_of(values: Any) -> np.ndarray:
    """A matrix or a frame as floats, with text numbered as a factor. A vector is one column."""
    if isinstance(values, pd.DataFrame):
        columns = [numbers(as_groups(column)) for _, column in values.items()]
        days = [
            (c - np.datetime64(0, "D")) / np.timedelta64(1, "D") if c.dtype.kind == "M" else c
            for c in columns
        ]
        return np.column_stack(days)
    return np.asarray(values, float) if np.ndim(values) == 2 else numbers(values)[:, None]


def as_groups(values: Any) -> Any:
    """Text as a factor; anything else as it is."""
    is_coded = isinstance(getattr(values, "dtype", None), pd.CategoricalDtype)
    return factor(values) if pd.api.types.is_string_dtype(values) and not is_coded else values


def name_of(values: Any) -> str | None:
    name = values.name if isinstance(values, pd.Series) else None
    return name if isinstance(name, str) else None


def names_of(values: Any, axis: int = 0) -> list[str] | None:
    """The names along one axis, where there are any. Row numbers are not names."""
    if not isinstance(values, pd.Series | pd.DataFrame):
        return None
    index = values.axes[axis]
    return None if index.dtype.kind == "i" and index.name is None else list(map(str, index))


def texts(values: Any) -> list[str]:
    """Labels as R writes them. A missing one is empty."""
    return [text or "" for text in texts_of(values)]


def coordinates(x: Any, y: Any = None) -> tuple[np.ndarray, np.ndarray, dict[str, Any]]:
    """Positions and the axes' labels, from two vectors, two columns, or one vector in order."""
    if y is None:
        if isinstance(x, Mapping):
            x, y = x["x"], x["y"]
        elif isinstance(x, pd.DataFrame | np.ndarray) and x.ndim == 2 and x.shape[1] > 1:
            x, y = (column for _, column in pd.DataFrame(x).iloc[:, :2].items())
        elif hasattr(x, "y") and not isinstance(x, pd.DataFrame | pd.Series):
            x, y = x.x, x.y
        else:
            x, y = pd.Series(np.arange(1, len(numbers(x)) + 1), name="Index"), x
    labels = {"xlabel": name_of(x), "ylabel": name_of(y)}
    x, y = numbers(x), numbers(y)
    if len(x) != len(y):
        raise InputError(f"x has {len(x)} values and y has {len(y)}")
    return x, y, labels


def recycled(values: Any, count: int) -> list[Any]:
    """One value, or a vector, repeated or cut to this length."""
    if values is None or np.isscalar(values) or isinstance(values, tuple):
        return [values] * count
    items = values if isinstance(values, list) else coded(values).tolist()
    return [items[at % len(items)] for at in range(count)] if items else [None] * count


def first(values: Any) -> Any:
    return recycled(values, 1)[0]


def line_style(color: Any = None, linestyle: Any = None, linewidth: Any = None) -> dict[str, Any]:
    """The style of one line."""
    color, linestyle, linewidth = map(first, (color, linestyle, linewidth))
    return {
        "color": colors("black" if color is None else color),
        "linestyle": "-" if linestyle is None else line_styles(linestyle),
        "linewidth": 1 if linewidth is None else linewidth,
    }


def draw(
    ax: Axes,
    x: np.ndarray,
    y: np.ndarray,
    kind: str = "points",
    *,
    color: Any = None,
    linestyle: Any = None,
    linewidth: Any = None,
    **marks: Any,
) -> None:
    """One series. `marks` is as for `scatter`."""
    if one_of("kind", kind, KINDS) == "none":
        ax.plot(x, y, linestyle="none")
    elif kind == "spikes":
        shades = colors(recycled("black" if color is None else color, len(x)))
        ax.vlines(x, 0, y, colors=shades or "black", linewidth=first(linewidth) or 1)
    elif kind != "points":
        ax.plot(x, y, drawstyle=_STEPS.get(kind), **line_style(color, linestyle, linewidth))
    if kind in ("points", "both"):
        scatter(ax, x, y, color=color, **marks)


def scatter(
    ax: Axes,
    x: np.ndarray,
    y: np.ndarray,
    *,
    color: Any = None,
    marker: str | None = None,
    fillstyle: str = "full",
    symbol: Any = 1,
    markersize: Any = 6,
    markerfacecolor: Any = "none",
) -> None:
    """Points with one of matplotlib's markers, or with R's `symbol` for each."""
    count = len(x)
    if not count:
        return
    edges, faces = (_rgba("black" if c is None else c, count) for c in (color, markerfacecolor))
    sizes = np.resize(numbers(markersize), count) ** 2
    which, symbols = pd.factorize(coded(symbol), use_na_sentinel=False)
    looks = [(marker, FIRST_SOLID * (fillstyle != "none"))] if marker else map(marker_of, symbols)
    for at, (shape, number) in enumerate(looks):
        part = np.resize(which == at, count)
        if shape == "none" or not part.any():
            continue
        fill = faces[part] if number >= FIRST_BORDERED else edges[part]
        if shape in _UNFILLED:
            style: dict[str, Any] = {"color": edges[part]}
        else:
            style = {
                "facecolors": fill if number >= FIRST_SOLID else "none",
                "edgecolors": edges[part],
            }
        ax.scatter(x[part], y[part], sizes[part], marker=shape, linewidths=0.8, zorder=2, **style)


def _rgba(values: Any, count: int) -> np.ndarray:
    which, distinct = pd.factorize(coded(values), use_na_sentinel=False)
    return to_rgba_array(colors(distinct) or "black")[np.resize(which, count)]
