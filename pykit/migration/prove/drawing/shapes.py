"""Whether two panels hold the same shapes, in the same groups."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from pykit.migration.prove.drawing.panel import SHAPES, Panel

# As a share of the range of the numbers: far less than can be seen.
TOLERANCE = 1e-6
_UNDIRECTED = ("lines", "outlines")
_COUNTED = ("points", "bars", "cells")


def steps_of(*sides: np.ndarray) -> np.ndarray:
    """For each column, the gap below which two numbers are the same."""
    rows = np.concatenate(sides)
    size, spread = np.abs(rows).max(axis=0, initial=0), np.ptp(rows, axis=0) if len(rows) else 0
    return TOLERANCE * np.where(spread > 1e-7 * size, spread, size) + 1e-10 * size + 1e-12


def unmatched(rows: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Which `rows` are further than one from every row of `among`."""
    if rows.shape == among.shape and (np.abs(rows - among) <= 1).all():
        return np.zeros(len(rows), bool)
    if not (len(rows) and len(among)):
        return np.ones(len(rows), bool)
    from scipy.spatial import KDTree

    return KDTree(np.unique(among, axis=0)).query(rows, p=np.inf, distance_upper_bound=1)[0] > 1


def shape_differences(ours: Panel, theirs: Panel, *, whole: bool = True) -> Iterator[str]:
    """Unless `whole`, R drew more than `theirs` holds."""
    for kind in SHAPES:
        if kind not in ours.parts and kind not in theirs.parts:
            continue
        mine, yours = ours.shapes(kind), theirs.shapes(kind)
        steps = steps_of(mine, yours)
        if len(SHAPES[kind]) == 4:
            steps = np.tile(steps_of(mine.reshape(-1, 2), yours.reshape(-1, 2)), 2)
        mine, yours = _with_length(kind, mine / steps), _with_length(kind, yours / steps)
        if note := _missing(kind, yours, mine, steps, "R's") or (
            whole and _missing(kind, mine, yours, steps, "Python's")
        ):
            yield note
        elif whole and kind in _COUNTED and len(mine) != len(yours):
            yield f"R drew {len(yours)} {kind} and Python {len(mine)}"
        elif whole:
            yield from _group_differences(kind, ours, theirs, mine, yours)
    if ours.shades and theirs.shades and not _shaded_alike(ours, theirs):
        yield "the cells are not shaded as R's are"
    for vertices, surface in zip(ours.heights, theirs.heights, strict=False):
        if not _follows(vertices, *surface):
            yield "the contours are not those of R's surface"


def _with_length(kind: str, rows: np.ndarray) -> np.ndarray:
    if kind not in _UNDIRECTED:
        return rows
    return rows[np.abs(rows[:, :2] - rows[:, 2:]).max(axis=1, initial=0) > 0.01]


def _missing(kind: str, rows: np.ndarray, among: np.ndarray, steps: np.ndarray, whose: str) -> str:
    lost = unmatched(rows, among)
    if lost.any() and kind in _UNDIRECTED:
        lost &= unmatched(rows[:, [2, 3, 0, 1]], among)
    if not lost.any():
        return ""
    first = ", ".join(f"{number:.6g}" for number in rows[lost][0] * steps)
    return f"{lost.sum()} of {whose} {len(rows)} {kind} have no match, first at ({first})"


def _group_differences(
    kind: str, ours: Panel, theirs: Panel, mine: np.ndarray, yours: np.ndarray
) -> Iterator[str]:
    """Any colours and symbols will do, so long as they tell the same shapes apart."""
    for key in ours.styles.keys() & theirs.styles.keys():
        if key[0] == kind:
            centre = yours.mean(axis=0)
            a = _signatures(mine - centre, np.concatenate(ours.styles[key]))
            b = _signatures(yours - centre, np.concatenate(theirs.styles[key]))
            if len(a) != len(b) or unmatched(a, b).any() or unmatched(b, a).any():
                yield f"the {kind} are not grouped by {key[1]} as R's are"


def _signatures(rows: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """For each group, its size and moments, on a scale on which rounding is less than one."""
    groups = np.unique(keys, return_inverse=True)[1]
    sizes = np.bincount(groups)
    moments = [*rows.T, *(rows**2 * TOLERANCE).T, rows[:, 0] * rows[:, -1] * TOLERANCE]
    return np.column_stack([2 * sizes, *(np.bincount(groups, m) / sizes / 4 for m in moments)])


def _shaded_alike(ours: Panel, theirs: Panel) -> bool:
    """Whether R's colours, in the order of their scale, rise with Python's values."""
    values, classes = (
        np.concatenate(panel.shades)[np.lexsort(panel.shapes("cells").T)]
        for panel in (ours, theirs)
    )
    if len(values) != len(classes) or not len(values):
        return True  # reported with the cells themselves
    order = np.lexsort((classes, values))
    rise, gain = np.diff(classes[order]), np.diff(values[order])
    level = gain <= 1e-9 * np.ptp(values)
    # A value on the edge of two classes may fall either way.
    return bool(np.where(level, np.abs(rise) <= (np.ptp(values) > 0), rise >= 0).all())


def _follows(vertices: np.ndarray, x: np.ndarray, y: np.ndarray, z: np.ndarray) -> bool:
    from scipy.interpolate import RegularGridInterpolator

    places = np.clip(vertices[:, :2], [x.min(), y.min()], [x.max(), y.max()])
    found, slack = RegularGridInterpolator((x, y), z)(places), TOLERANCE * np.nanmax(np.abs(z))
    astray = (found < vertices[:, 2] - slack) | (found > vertices[:, 3] + slack)
    return not astray.any()
