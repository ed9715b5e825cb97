"""What is drawn on one pair of axes, in a form that R's marks and matplotlib's artists share."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np

# The kinds of shape, and the axis along which each of a shape's numbers lies ("-" for neither).
SHAPES = {
    "points": "xy",
    "lines": "xyxy",
    "bars": "xyxy",
    "outlines": "xyxy",
    "horizontal lines": "y",
    "vertical lines": "x",
    "sloping lines": "--",
    "rug marks": "-",
    "cells": "xy",
    "contour levels": "-",
    "surface points": "xy-",
    "shares": "--",
}


@dataclass
class Panel:
    """What one statement put on one pair of axes.

    Attributes
    ----------
    texts, ticks
        (x, y, text) and (axis, position, text). The text of a formula is None.
    words
        Texts whose places are layout.
    labels
        The title and the axes' labels. R's are only those that the script gave.
    shades
        For each of the "cells", Python's value or the number of R's colour.
    heights
        Of a contour plot: R's (x, y, z), or rows (x, y, lowest, highest) of Python's vertices.
    makers
        The R functions that drew it, outermost first.
    matrix
        What R's ``corrplot`` was drawing.
    raw
        R's marks as (routine, arguments), or matplotlib's artists.
    """

    texts: list[tuple[float, float, str | None]] = field(default_factory=list)
    ticks: list[tuple[str, float, str]] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    legend: list[str | None] = field(default_factory=list)
    labels: dict[str, str] = field(default_factory=dict)
    limits: dict[str, Any] = field(default_factory=dict)
    log: str | None = None
    dates: str = ""
    makers: list[str] = field(default_factory=list)
    unread: set[str] = field(default_factory=set)
    matrix: Any = None
    raw: list[Any] = field(default_factory=list)
    shades: list[np.ndarray] = field(default_factory=list)
    parts: dict[str, list[np.ndarray]] = field(default_factory=dict)
    styles: dict[tuple[str, str], list[np.ndarray]] = field(default_factory=dict)
    heights: list[Any] = field(default_factory=list)

    def add(self, kind: str, *columns: Any, shown: Any = True, **styles: Any) -> None:
        """Add shapes, with short columns recycled. `styles` are numbers that tell groups apart."""
        columns = tuple(np.ravel(np.asarray(column, float)) for column in columns)
        if not all(map(len, columns)):
            return
        count = max(map(len, columns))
        rows = np.column_stack([np.resize(column, count) for column in columns])
        kept = np.isfinite(rows).all(axis=1) & np.resize(shown, count)
        if not kept.any():
            return
        if kind == "bars":
            corners = rows.reshape(-1, 2, 2)
            rows = np.hstack([corners.min(axis=1), corners.max(axis=1)])
        self.parts.setdefault(kind, []).append(rows[kept])
        for aspect, keys in styles.items():
            self.styles.setdefault((kind, aspect), []).append(np.resize(keys, count)[kept])

    def add_line(self, x: np.ndarray, y: np.ndarray, steps: str = "") -> None:
        """`steps` is "post" to go along and then up, or "pre" to go up first."""
        if steps:
            x, y = np.repeat(x, 2), np.repeat(y, 2)
            x, y = (x[1:], y[:-1]) if steps == "post" else (x[:-1], y[1:])
        self.add("lines", x[:-1], y[:-1], x[1:], y[1:])

    def add_outline(self, x: np.ndarray, y: np.ndarray) -> None:
        """Closed shapes, parted by NaN."""
        corners = np.column_stack([x, y])
        for ring in np.split(corners, np.flatnonzero(~np.isfinite(corners).all(axis=1))):
            ring = ring[np.isfinite(ring).all(axis=1)]
            self.add("outlines", *ring.T, *np.roll(ring, -1, axis=0).T)

    def add_cells(self, x: np.ndarray, y: np.ndarray, shades: np.ndarray) -> None:
        """`x` and `y` are the edges, and `shades` has a row for each interval of `y`."""
        across, up = np.meshgrid((x[1:] + x[:-1]) / 2, (y[1:] + y[:-1]) / 2)
        self.add("cells", across, up, shown=np.isfinite(shades).ravel())
        self.shades.append(shades[np.isfinite(shades)])

    def shapes(self, kind: str) -> np.ndarray:
        return np.concatenate(self.parts.get(kind) or [np.empty((0, len(SHAPES[kind])))])

    def marks(self, routine: str) -> list[Any]:
        """In R's panel, the arguments of each call of this graphics routine."""
        return [arguments for name, arguments in self.raw if name == routine]

    def drop(self, *kinds: str) -> None:
        """Leave these kinds of shape out of the judging."""
        self.parts = {kind: rows for kind, rows in self.parts.items() if kind not in kinds}
        self.styles = {key: rows for key, rows in self.styles.items() if key[0] not in kinds}

    def unplace_texts(self) -> None:
        """Judge its texts by their wording alone."""
        self.words += [text for *_, text in [*self.texts, *self.ticks] if text]
        self.texts, self.ticks = [], []

    @property
    def has_data(self) -> bool:
        return bool(self.parts or self.texts or self.unread)
