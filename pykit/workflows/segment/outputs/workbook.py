"""segments.xlsx: the tables that a researcher hands over."""

from __future__ import annotations

import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name

from pykit.workflows.segment.fitting.design import Means
from pykit.workflows.segment.outputs.estimates import LEAST_BASE, LEVEL, Estimates
from pykit.workflows.segment.outputs.tables import Tables

MOST_RESPONDENTS = 100_000
# A spreadsheet keeps 15 digits of a number.
_LONGEST_NUMBER = 10**15
_WHOLE, _NUMBER = (int, np.integer), (int, float, np.number)
_STYLES: dict[str, dict[str, Any]] = {
    "plain": {},
    "wrapped": {"text_wrap": True, "valign": "top"},
    "head": {"bold": True, "text_wrap": True, "bg_color": "#DDE8F0", "valign": "top"},
    "question": {"bold": True, "text_wrap": True, "top": 1},
    "base": {"italic": True, "font_color": "#5B6675", "num_format": "#,##0"},
    "share": {"num_format": "0.0%"},
    "mean": {"num_format": "#,##0.00"},
    "small": {"num_format": "0.00E+00"},
    "letters": {"bold": True, "font_color": "#0072B2", "align": "right"},
}
_NOTES = (
    "Shares and means are weighted, and count only those who answered. A base is their number, "
    "and an effective base is that number less what unequal weights cost (Kish).",
    "The 95% intervals follow the weights, strata, clusters and raking. They take each "
    "respondent's segment as given.",
    f"A letter under a figure names a column whose figure is lower, at the {LEVEL:.0%} level after "
    f"Holm's correction for all the pairs in its row. Bases under {LEAST_BASE} are not tested.",
    "Questions that made the segments are not tested: segments always differ on those.",
)


class _Sheet:
    """Takes rows from the top down. Text is always written as text, never as a formula or link."""

    def __init__(self, book: Workbook, name: str, widths: Iterable[int]) -> None:
        self.sheet, self.at = book.add_worksheet(name), 0
        self.styles = {name: book.add_format(style) for name, style in _STYLES.items()}
        for column, width in enumerate(widths):
            self.sheet.set_column(column, column, width)

    def add(self, cells: Iterable[Any], style: str = "plain") -> None:
        form = self.styles[style]
        for column, cell in enumerate(cells):
            place = self.at, column
            if isinstance(cell, _WHOLE) and abs(int(cell)) >= _LONGEST_NUMBER:
                cell = str(cell)
            if isinstance(cell, _NUMBER):
                if math.isfinite(cell):
                    self.sheet.write_number(*place, cell, form)
            elif pd.isna(cell) or cell == "":
                self.sheet.write_blank(*place, None, form)
            elif (text := str(cell)).startswith("<r>") and text.endswith("</r>"):
                # XlsxWriter would take this for its own markup.
                self.sheet.write_rich_string(*place, text[0], text[1], text[2:], form)
            else:
                self.sheet.write_string(*place, text, form)
        self.at += 1


def write_workbook(result: Tables, people: pd.DataFrame, notes: Iterable[str], path: Path) -> None:
    with Workbook(path, {"in_memory": True}) as book:
        for name, intervals in {"Segments": False, "Intervals": True}.items():
            _banner(_Sheet(book, name, [52, *[18] * (len(result.segments) + 1)]), result, intervals)
        sheet = _Sheet(book, "Respondents", [40 if name == "name" else 14 for name in people])
        if len(people) > MOST_RESPONDENTS:
            sheet.add([f"The {len(people):,} respondents are in segments.csv."])
        else:
            sheet.add(people.columns, "head")
            sheet.sheet.freeze_panes(1, 0)
            for row in people.itertuples(index=False):
                sheet.add(row)
        sheet = _Sheet(book, "Notes", [120])
        for note in [*["Synthetic data."] * result.synthetic, *_NOTES, *notes]:
            sheet.add([note], "wrapped")


def _banner(sheet: _Sheet, result: Tables, intervals: bool) -> None:
    sizes = result.segments
    letters = np.array([xl_col_to_name(at) for at in range(len(sizes))])
    sheet.add(["Synthetic data" * result.synthetic, "All", *sizes["name"]], "head")
    columns = zip(letters, sizes["segment"], strict=True)
    sheet.add(["", "", *(f"{letter} (segment {number})" for letter, number in columns)], "head")
    sheet.sheet.freeze_panes(2, 1)
    sheet.add(["Respondents", sizes["rows"].sum(), *sizes["rows"]], "base")
    sheet.add(["Share of the whole", 1, *sizes["share"]], "share")
    if intervals:
        sheet.add(["    95% from", "", *sizes["low"]], "share")
        sheet.add(["    95% to", "", *sizes["high"]], "share")
    for one in result._estimates:
        sheet.add([])
        remark = "Made the segments" if one.higher is None else ""
        sheet.add([one.variable.name, remark, *[""] * len(sizes)], "question")
        _question(sheet, one, letters, intervals)


def _question(sheet: _Sheet, one: Estimates, letters: np.ndarray, intervals: bool) -> None:
    both: tuple[Means, Means] = one.whole, one.parts
    values, (low, high) = np.hstack([x.values for x in both]), np.dstack([x.limits() for x in both])
    style = "share" if one.parts.are_shares else "mean"
    if style == "mean" and 0 < np.nanmax(np.abs(values)) < 0.1:
        style = "small"
    sheet.add(["Base", *one.whole.bases, *one.parts.bases], "base")
    sheet.add(["Effective base", *one.whole.sizes, *one.parts.sizes], "base")
    for row, answer in enumerate(one.answers):
        sheet.add([answer or "Mean", *values[row]], style)
        if intervals:
            sheet.add(["    95% from", *low[row]], style)
            sheet.add(["    95% to", *high[row]], style)
        elif one.higher is not None:
            sheet.add(["", "", *(" ".join(letters[lower]) for lower in one.higher[row])], "letters")
