"""Judging a plot by the data that it shows, not by its styling or layout."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from pykit.bridge.values import RValue
from pykit.migration.prove.drawing import cluster_charts, spatial_charts  # noqa: F401
from pykit.migration.prove.drawing.charts import CHARTS, is_margin
from pykit.migration.prove.drawing.easel import Drawn
from pykit.migration.prove.drawing.marks import read_marks
from pykit.migration.prove.drawing.panel import SHAPES, Panel
from pykit.migration.prove.drawing.shapes import shape_differences, steps_of, unmatched
from pykit.parity.findings import Finding, mismatch

_SECONDS_A_DAY = 86400
# R counts a date in days and a time in seconds. No date is this many days from 1970.
_MOST_DAYS = 1e6
_PADDING = 0.06


def judge_drawing(drawn: Drawn | None, marks: RValue | None) -> list[Finding]:
    """`marks` is what ``r_scripts/recorder/plots.R`` kept of the same statement."""
    if note := next(_differences(drawn or Drawn(), marks), None):
        return [mismatch("the plot", note)]
    return [] if marks is None else [Finding("the plot", "identical", 0.0, 0.0)]


def _differences(drawn: Drawn, recorded: RValue | None) -> Iterator[str]:
    marks = read_marks(recorded)
    if marks.grid:
        # Grid graphics, as of ggplot2, are judged as the value that is shown.
        if not drawn.new_figures:
            yield "R drew something and Python did not"
        return
    marks.panels = [panel for panel in marks.panels if not is_margin(panel)]
    ours, theirs = ([p for p in side if p.has_data] for side in (drawn.panels, marks.panels))
    if len(drawn.panels) == len(marks.panels):
        ours, theirs = drawn.panels, marks.panels
    elif not (ours or theirs):
        ours, theirs = drawn.panels[-1:] or [Panel()], marks.panels[-1:] or [Panel()]
    if len(ours) < len(theirs) or (len(ours) > len(theirs) and not marks.cut_short):
        yield f"R drew on {len(theirs)} panels and Python on {len(ours)}"
    for at, (mine, yours) in enumerate(zip(ours, theirs, strict=False), 1):
        whole = not marks.cut_short or at < len(theirs)
        for note in _panel_differences(mine, yours, whole):
            yield note if len(theirs) == 1 else f"in panel {at}, {note}"


def _panel_differences(ours: Panel, theirs: Panel, whole: bool) -> Iterator[str]:
    _times_in_days(theirs, ours.dates)
    for adjust in dict.fromkeys(CHARTS[maker] for maker in theirs.makers if maker in CHARTS):
        if note := adjust(ours, theirs):
            yield note
    for side, panel in (("R", theirs), ("Python", ours)):
        if panel.unread:
            yield f"what {side} drew with {min(panel.unread)} cannot be judged"
    yield from shape_differences(ours, theirs, whole=whole)
    yield from _placed(theirs.texts, ours.texts, "R's text")
    if whole and len(ours.texts) > len(theirs.texts):
        yield f"R placed {len(theirs.texts)} texts and Python {len(ours.texts)}"
    ticks = [[(at, axis == "y", text) for axis, at, text in p.ticks] for p in (theirs, ours)]
    yield from _placed(ticks[0], ticks[1], "R's tick")
    yield from _wording(ours, theirs)
    if theirs.log is not None and theirs.log != (ours.log or ""):
        yield "the same axes are not logarithmic"
    for axis, given in theirs.limits.items():
        scale = np.log if axis in (theirs.log or "") else np.asarray
        mine, yours = scale(ours.limits[axis]), scale(given)
        if np.ptp(yours) and np.abs(mine - yours).max() > _PADDING * np.ptp(yours):
            yield f"the limits of {axis} are not those that the script gives"


def _times_in_days(panel: Panel, axes: str) -> None:
    def in_days(numbers: np.ndarray) -> np.ndarray:
        return np.where(np.abs(numbers) > _MOST_DAYS, numbers / _SECONDS_A_DAY, numbers)

    if not axes:
        return
    for kind, parts in panel.parts.items():
        along = [axis in axes for axis in SHAPES[kind]]
        for rows in parts:
            rows[:, along] = in_days(rows[:, along])
    panel.limits |= {a: in_days(ends) for a, ends in panel.limits.items() if a in axes}


def _placed(wanted: list, found: list, what: str) -> Iterator[str]:
    """Each item is (x, y, text), where a text of None fits any."""
    if not wanted:
        return
    steps = steps_of(np.array([item[:2] for item in [*wanted, *found]], float))
    places: list[dict[str | None, list[tuple[float, float]]]] = [defaultdict(list) for _ in "ab"]
    for side, items in zip(places, (wanted, found), strict=True):
        for x, y, text in items:
            side[text and text.strip()].append((x, y))
    places[1][None] = [item[:2] for item in found]
    for text, at in places[0].items():
        if unmatched(np.array(at) / steps, np.reshape(places[1][text], (-1, 2)) / steps).any():
            yield f"{what} {text!r} is missing or misplaced"


def _wording(ours: Panel, theirs: Panel) -> Iterator[str]:
    everything = [*ours.words, *ours.legend, *(text for *_, text in [*ours.texts, *ours.ticks])]
    said = {text.strip() for text in everything if text}
    for label, text in theirs.labels.items():
        if text.strip() != ours.labels.get(label, "").strip() and (
            ours.labels.get(label) or text.strip() not in said
        ):
            yield f"R's {label} is {text!r} and Python's {ours.labels.get(label, '')!r}"
    for text in theirs.words:
        if text.strip() and text.strip() not in said:
            yield f"R's text {text!r} is missing"
    # In the same order, though perhaps among the entries of an earlier legend.
    entries = iter(ours.legend)
    for entry in filter(None, theirs.legend):
        if entry not in entries:
            yield f"R's legend has {entry!r} where Python's has not"
