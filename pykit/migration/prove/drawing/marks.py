"""Panels from the marks that ``r_scripts/recorder/plots.R`` kept of R's display list."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pykit.bridge.values import RValue
from pykit.migration.prove.drawing.panel import Panel

# What these draw is layout, apart from a legend's wording and a rug's positions.
_FURNITURE = ("legend", "grid", "rug", "axis.Date", "axis.POSIXct")
_LABELS = {"main": "title", "sub": "subtitle", "xlab": "xlabel", "ylab": "ylabel"}
# Symbols that differ only in size or in having a border.
_ALIKE = {19: 16, 20: 16}
_WITH_BORDER = {21: (1, 16), 22: (0, 15), 23: (5, 18), 24: (2, 17), 25: (6, 25)}


@dataclass
class Marks:
    """`cut_short` says that R drew more than was kept, and `grid` that it used grid graphics."""

    panels: list[Panel] = field(default_factory=list)
    cut_short: bool = False
    grid: bool = False


def read_marks(recorded: RValue | None) -> Marks:
    marks, within, given = Marks(), list[tuple[str, bool]](), set[str]()
    for mark in recorded.values if recorded else ():
        routine, arguments = mark.values[0].values[0], _plain(mark.values[1])
        if routine in ("other", "more"):
            marks.grid |= routine == "other"
            marks.cut_short |= routine == "more"
            continue
        if routine in ("begin", "end"):
            within = (
                [*within, (arguments[0][0], arguments[1][0])] if routine == "begin" else within[:-1]
            )
            continue
        if routine == "panel" or not marks.panels:
            marks.panels.append(Panel())
        panel = marks.panels[-1]
        panel.makers += [name for name, _ in within if name not in panel.makers]
        furniture = next((name for name, _ in within if name in _FURNITURE), None)
        if routine == "panel":
            panel.makers, given = list(arguments[0]), set(arguments[1])
            if len(arguments[3]):
                panel.matrix = arguments[2].reshape(arguments[3].astype(int), order="F")
        elif routine == "C_segments" and within and within[-1][0] == "polygon":
            pass  # hatching
        elif routine == "C_polygon" and "rect" in dict(within) and not furniture:
            x, y = arguments[:2]  # four corners and a gap for each
            panel.add("bars", x[::5], y[::5], x[2::5], y[2::5])
        elif furniture:
            _furniture(panel, furniture, routine, arguments)
        elif routine == "C_title":
            _title(panel, arguments, set(_LABELS) if ("title", True) in within else given)
        elif routine == "C_plot_window":
            panel.log = "".join(sorted(arguments[2][0]))
            panel.limits = {a: arguments[i] for i, a in enumerate("xy") if f"{a}lim" in given}
        else:
            panel.raw.append((routine, arguments))
            if routine in _READERS:
                _READERS[routine](panel, *arguments)
            else:
                panel.unread.add(routine)
    return marks


def _plain(value: RValue) -> Any:
    """Numbers as floats, and text as an array of objects. NULL is an empty array."""
    if value.type == "list":
        return [_plain(item) for item in value.values]
    if value.type == "character":
        return np.array(value.values, object)
    if value.type in ("double", "integer", "logical"):
        return np.where(value.missing, np.nan, value.values.astype(float))
    return np.empty(0)


def _texts(labels: Any) -> list[str | None]:
    """None stands for a formula, and "" for NA."""
    if isinstance(labels, list):
        return [text for item in labels for text in _texts(item)]
    return [text or "" for text in labels] if labels.dtype == object else [None] * len(labels)


def _furniture(panel: Panel, name: str, routine: str, arguments: list[Any]) -> None:
    if name == "legend" and routine == "C_text":
        panel.legend += _texts(arguments[1])
    elif name == "rug" and routine == "C_axis":
        panel.add("rug marks", arguments[1])


def _title(panel: Panel, arguments: list[Any], given: set[str]) -> None:
    for (name, label), argument in zip(_LABELS.items(), arguments, strict=False):
        lines = _texts(argument[:1] if isinstance(argument, list) else argument)
        if name in given and any(lines) and None not in lines:
            text = "\n".join(map(str, lines))
            if arguments[5][0]:  # over the whole page
                panel.words.append(text)
            else:
                panel.labels[label] = text


def _is_drawn(line_type: np.ndarray) -> np.ndarray:
    return np.array([kind not in ("blank", 0) for kind in line_type] or [True])


def _symbols(pch: np.ndarray, filled: np.ndarray) -> np.ndarray:
    if pch.dtype == object:
        pch = np.array([ord(text[0]) if text else np.nan for text in pch])
    pch = np.resize(pch if len(pch) else 1, len(filled)).astype(float)
    for number, (hollow, solid) in _WITH_BORDER.items():
        pch = np.where(pch == number, np.where(filled, solid, hollow) + 0.5 * filled, pch)
    for number, alike in _ALIKE.items():
        pch[pch == number] = alike
    return pch


def _series(
    panel: Panel, xy: Any, kind: Any, pch: Any, lty: Any, col: Any, bg: Any, *_: Any
) -> None:
    x, y, kind = xy[0], xy[1], kind[0][0]
    col, bg = np.resize(col, len(x)), np.resize(bg, len(x))
    if kind in "pbo":
        symbols = _symbols(pch, np.isfinite(bg))
        colours = np.where(symbols % 1 > 0, bg, col)
        shown = np.isfinite(symbols) & np.isfinite(colours)
        panel.add("points", x, y, shown=shown, colour=colours, symbol=np.floor(symbols))
    if kind == "h" and _is_drawn(lty)[0]:
        panel.add("lines", x, 0, x, y, shown=np.isfinite(col))
    elif kind in "lbocsS" and _is_drawn(lty)[0] and np.isfinite(col[:1]).any():
        panel.add_line(x, y, {"s": "post", "S": "pre"}.get(kind, ""))


def _straight(panel: Panel, a: Any, b: Any, h: Any, v: Any, *_: Any) -> None:
    panel.add("horizontal lines", h)
    panel.add("vertical lines", v)
    b = a[1:] if len(a) > 1 and not len(b) else b
    if len(b) and b[0] == 0:
        panel.add("horizontal lines", a[:1])
    else:
        panel.add("sloping lines", a[:1], b[:1])


def _segments(panel: Panel, *arguments: Any) -> None:
    count = max(map(len, arguments[:4]))
    shown = np.resize(np.isfinite(arguments[4]), count) & np.resize(_is_drawn(arguments[5]), count)
    panel.add("lines", *arguments[:4], shown=shown)


def _arrows(panel: Panel, *arguments: Any) -> None:
    _segments(panel, *arguments[:4], *arguments[7:])


def _rectangles(panel: Panel, *arguments: Any) -> None:
    panel.add("bars", *arguments[:4], colour=np.nan_to_num(arguments[4], nan=-1))


def _path(panel: Panel, x: Any, y: Any, sizes: Any, *_: Any) -> None:
    """Closed rings, of which each may repeat its first corner at its end."""
    for ring in np.split(np.column_stack([x, y]), np.cumsum(sizes[:-1]).astype(int)):
        panel.add_outline(*ring[: -1 if (ring[0] == ring[-1]).all() else None].T)


def _text(panel: Panel, xy: Any, labels: Any, *rest: Any) -> None:
    texts = _texts(labels)
    count = max(len(xy[0]), len(texts)) if texts and len(xy[0]) else 0
    columns = [np.resize(column, count) for column in (xy[0], xy[1], rest[5])]
    for at in np.flatnonzero(np.isfinite(columns).all(axis=0)):
        if (text := texts[at % len(texts)]) != "":
            panel.texts.append((columns[0][at], columns[1][at], text))


def _margin_text(panel: Panel, labels: Any, *_: Any) -> None:
    panel.words += filter(None, _texts(labels))


def _axis(panel: Panel, side: Any, at: Any, labels: Any, *_: Any) -> None:
    axis = "x" if side[0] % 2 else "y"
    pairs = zip(at, _texts(labels), strict=False)
    panel.ticks += [(axis, place, text) for place, text in pairs if text and np.isfinite(place)]


def _image(panel: Panel, x: Any, y: Any, z: Any, colours: Any, *_: Any) -> None:
    panel.add_cells(x, y, z.reshape(len(y) - 1, len(x) - 1))


def _contour(panel: Panel, x: Any, y: Any, z: Any, levels: Any, *_: Any) -> None:
    panel.add("contour levels", levels)
    panel.heights.append((x, y, z.reshape(len(y), len(x)).T))


def _surface(panel: Panel, x: Any, y: Any, z: Any, *_: Any) -> None:
    panel.add("surface points", *np.meshgrid(x, y), z)


_READERS: dict[str, Callable[..., None]] = {
    "C_plotXY": _series,
    "C_abline": _straight,
    "C_segments": _segments,
    "C_arrows": _arrows,
    "C_rect": _rectangles,
    "C_polygon": lambda panel, x, y, *_: panel.add_outline(x, y),
    "C_path": _path,
    "C_text": _text,
    "C_mtext": _margin_text,
    "C_axis": _axis,
    "C_image": _image,
    "C_contour": _contour,
    "C_filledcontour": _contour,
    "C_persp": _surface,
}
