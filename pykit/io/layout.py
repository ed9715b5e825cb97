"""Telling a table's data from its title, header, units and total, in a text file or a sheet."""

from __future__ import annotations

import re
import statistics
from collections.abc import Sequence
from typing import TypeAlias

from pykit.core.errors import InputError
from pykit.core.notices import warn
from pykit.io.cells import MISSING

Row: TypeAlias = Sequence[str]
SAMPLED_ROWS = 100

_MOST_SUBHEADERS = 2  # Qualtrics writes the questions and their identifiers under the names
_NUMBER = re.compile(r"[+-]?[.,]?\d[\d.,]*([eE][+-]?\d+)?")
_MEASUREMENT = re.compile(r"-?\d+[.,]\d{3,}|\d{1,4}[-/.]\d\d?[-/.]\d{1,4}[ T]\d.*")
_DESCRIPTION = re.compile(
    r"(?i)[-%°$€£¥]|[(\[{].*[)\]}]|.*\?|(\S+ ){4,}.*|°[a-z]|deg(rees)?( ?[a-z]+)?|k?m|metres|meters"
    r"|s|sec(onds)?|min(utes)?|h|hours|years|kg|count|eur|usd|gbp|cny|度|米|元|岁"
)
_TOTAL = re.compile(r"(?i)((grand )?totals?|sum|summe|gesamt|合计|总计)[:：]?")


def is_blank(row: Row) -> bool:
    return not "".join(row).strip()


def find_header(rows: Sequence[Row], name: str) -> int:
    """The position of the header among the first rows, below any title, notes and blank rows."""
    places = [position for position, row in enumerate(rows) if not is_blank(row)]
    if not places:
        raise InputError(f"{name} is empty")
    body = [rows[position] for position in places[len(places) // 2 :]]
    width = statistics.median_high(len(_filled(row)) for row in body)
    for position in places:
        row = rows[position]
        cells = _filled(row)
        unnamed_index = not row[0].strip() and len(cells) == width - 1
        if 2 * len(cells) <= width and not unnamed_index:
            continue
        fuller = next((later for later in rows[position:] if len(_filled(later)) > len(cells)), [])
        is_remark = cells[0][0] == "#" or cells[0][-1] in ":：" or len(row) < len(fuller)
        is_padded = not row[-1].strip() and bool(numeric_places(body))
        if (is_remark or is_padded) and fuller and _is_words(fuller):
            continue
        _require_names(row, body, position, name)
        return position
    return places[0]


def count_subheaders(rows: Sequence[Row], name: str) -> int:
    """How many of the rows under the header hold units or questions, not data."""
    data = rows[_MOST_SUBHEADERS:]
    numeric = numeric_places(data)
    found = 0
    for row in rows[:_MOST_SUBHEADERS]:
        cells = _filled(row)
        described = sum(
            bool(_DESCRIPTION.fullmatch(row[place].strip()))
            for place in numeric
            if place < len(row)
        )
        if described < 2 or not _is_words(row) or any(set(cells) & set(later) for later in data):
            break
        found += 1
        _warn(f"{name}: the row under the header ({', '.join(cells)[:60]}) is left out as not data")
    return found


def is_total(row: Row, times_labelled: int, name: str) -> bool:
    """Whether the last row is a total. `times_labelled` counts its first cell in its column."""
    label, *others = _filled(row) or [""]
    total = bool(_TOTAL.fullmatch(label)) and times_labelled == 1 and all(map(fits_number, others))
    if total:
        _warn(f"{name}: the last row ({label}) is left out as a total")
    return total


def numeric_places(rows: Sequence[Row]) -> list[int]:
    """The columns that hold only numbers and missing values."""
    return [
        place
        for place, column in enumerate(zip(*rows, strict=False))
        if all(map(fits_number, column)) and not MISSING.issuperset(map(str.strip, column))
    ]


def fits_number(cell: str) -> bool:
    return cell.strip() in MISSING or bool(_NUMBER.fullmatch(cell.strip()))


def _filled(row: Row) -> list[str]:
    return [cell.strip() for cell in row if cell.strip()]


def _is_words(row: Row) -> bool:
    return not any(_NUMBER.fullmatch(cell) or _MEASUREMENT.fullmatch(cell) for cell in _filled(row))


def _require_names(row: Row, body: Sequence[Row], position: int, name: str) -> None:
    """Refuse a first row of data, which would be lost as a header."""
    cells = _filled(row)
    values = [cell for cell in cells if _MEASUREMENT.fullmatch(cell)]
    numbers = [row[place].strip() for place in numeric_places(body) if place < len(row)]
    if numbers and all(map(_NUMBER.fullmatch, numbers)) and not _are_numbered_names(numbers):
        values = numbers
    elif 3 * len(values) <= len(cells):
        return
    raise InputError(
        f"{name} seems to have no header: line {position + 1} holds values such as {values[0]}; "
        "add a row of column names, or give the number of lines above it with --skip"
    )


def _are_numbered_names(cells: list[str]) -> bool:
    """Years, or questions 1, 2, 3."""
    counted = len(cells) > 2 and cells == [str(number + 1) for number in range(len(cells))]
    return counted or all(re.fullmatch(r"(19|20)\d\d", cell) for cell in cells)


def _warn(message: str) -> None:
    warn(message)
