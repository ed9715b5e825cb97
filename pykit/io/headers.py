"""Finding the header among the first rows of a text file or a sheet."""

from __future__ import annotations

import re
import statistics
from collections.abc import Sequence

from pykit.errors import InputError

SAMPLED_ROWS = 100
_MEASUREMENT = re.compile(r"-?\d+[.,]\d{2,}|\d{1,4}[-/.]\d\d?[-/.]\d{2,4}[ T]\d.*")
_NUMBER = re.compile(r"-?\d+([.,]\d+)?")


def find_header(rows: Sequence[Sequence[str]], name: str) -> int:
    """The position of the header, below any title, notes and blank rows."""
    used = {
        position: [place for place, cell in enumerate(row) if cell.strip()]
        for position, row in enumerate(rows)
        if any(cell.strip() for cell in row)
    }
    if not used:
        raise InputError(f"{name} is empty")
    lower = list(used)[len(used) // 2 :]
    width = statistics.median_high(len(used[position]) for position in lower)
    length = statistics.median_high(len(rows[position]) for position in lower)
    for position, places in used.items():
        cells = [rows[position][place].strip() for place in places]
        unnamed_index = places[0] == 1 and len(places) == width - 1
        is_note = len(cells) < width and (cells[0][0] == "#" or cells[0][-1] in ":：")
        is_short = len(rows[position]) < length and _names_more(rows, used, position)
        if is_note or is_short or not (2 * len(cells) > width or unnamed_index):
            continue
        _require_names(cells, position, name)
        return position
    return next(iter(used))


def _names_more(rows: Sequence[Sequence[str]], used: dict[int, list[int]], position: int) -> bool:
    """Whether the next full row is all words, and so the header rather than this shorter row."""
    longer = (
        row for later in used if later > position and len(row := rows[later]) > len(rows[position])
    )
    return all(cell.strip() and not _NUMBER.fullmatch(cell.strip()) for cell in next(longer, [""]))


def _require_names(cells: list[str], position: int, name: str) -> None:
    values = [cell for cell in cells if _MEASUREMENT.fullmatch(cell)]
    numbers = [cell for cell in cells if _NUMBER.fullmatch(cell)]
    if 3 * len(values) > len(cells) or len(set(numbers)) < len(numbers):
        raise InputError(
            f"{name} seems to have no header: row {position + 1} holds values such as "
            f"{(values or numbers)[0]}; add a row of column names, or give the number of lines "
            "above it with --skip"
        )
