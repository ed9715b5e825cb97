"""Telling a table's data from its titles, header rows and summary rows, in text or a sheet."""

from __future__ import annotations

import re
import statistics
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from pykit.core.errors import InputError
from pykit.core.notices import warn
from pykit.core.options import option
from pykit.io.cells import GAPS
from pykit.io.values import to_numbers

Row: TypeAlias = Sequence[str]
SAMPLED_ROWS = 100

_NUMBER = re.compile(r"[+-]?[.,]?\d[\d.,]*([eE][+-]?\d+)?")
_MEASUREMENT = re.compile(r"-?\d+[.,]\d{3,}|\d{1,4}[-/.]\d\d?[-/.]\d{1,4}[ T]\d.*")
_UNIT_OR_QUESTION = re.compile(
    r"(?i)[-%°$€£¥]|[(\[{].*[)\]}]|.*\?|(\S+ ){4,}.*|°[a-z]|deg(rees)?( ?[a-z]+)?|k?m|metres|meters"
    r"|s|sec(onds)?|min(utes)?|h|hours|years|kg|count|eur|usd|gbp|cny|度|米|元|岁"
)
# What Qualtrics and LimeSurvey write in their extra header rows, and SurveyMonkey in its second.
_EXPORT_LABEL = re.compile(r"\{.ImportId.*|Response ?I[Dd]|Start Date|Date submitted|submitdate")
_NO_OPTION = ("Response", "Open-Ended Response")
_STATISTICS = {
    "sum": r"(grand |sub)?tota(ls?|le|al)|sum(me|a)?|somme|gesamt|合计|总计|合計|итого",
    "mean": r"mean|average|avg|mittel(wert)?|durchschnitt|moyenne|media|平均值?",
    "median": "median",
    "min": "min(imum)?",
    "max": "max(imum)?",
    "std": r"sd|st(d|andard)?\.? ?(dev(iation)?)?",
    "count": "n|count",
}


def is_blank(row: Row) -> bool:
    return not "".join(row).strip()


def fits_number(cell: str) -> bool:
    return cell.strip() in GAPS or bool(_NUMBER.fullmatch(cell.strip()))


def numeric_places(rows: Sequence[Row]) -> list[int]:
    """The columns that hold only numbers and missing values."""
    return [
        place
        for place, column in enumerate(zip(*rows, strict=False))
        if all(map(fits_number, column)) and not GAPS.issuperset(map(str.strip, column))
    ]


def find_header(rows: Sequence[Row], name: str, skip: int | None) -> tuple[Row, int]:
    """The column names and where the data start, among the first rows that are not blank."""
    if not rows:
        raise InputError(f"{name} is empty" + (f" below {option('skip', skip)}" if skip else ""))
    at = 0 if skip is not None else _below_titles(rows, name)
    if _has_options(rows[at:]):
        names, question = [], ""
        for upper, lower in zip(rows[at], rows[at + 1], strict=True):
            question, choice = upper.strip() or question, lower.strip()
            names.append(f"{question} - {choice}" if choice not in ("", *_NO_OPTION) else upper)
        return names, at + 2
    below = rows[at + 1 :]
    extra = [place for place, row in enumerate(below[:2], 1) if _describes(row, below[2:])]
    if extra and (extra[0] == 1 or any(map(_EXPORT_LABEL.fullmatch, below[1]))):
        for row in below[: extra[-1]]:
            shown = ", ".join(_filled(row))[:60]
            warn(f"{name}: the row under the header ({shown}) is left out as not data")
        return rows[at], at + 1 + extra[-1]
    return rows[at], at + 1


def _below_titles(rows: Sequence[Row], name: str) -> int:
    body = rows[len(rows) // 2 :]
    width = statistics.median_high(len(_filled(row)) for row in body)
    numeric = numeric_places(body)
    for at, row in enumerate(rows):
        if _has_options(rows[at:]):
            return at
        cells = _filled(row)
        unnamed_index = not row[0].strip() and len(cells) == width - 1
        if 2 * len(cells) <= width and not unnamed_index:
            continue
        fuller = next((later for later in rows[at:] if len(_filled(later)) > len(cells)), [])
        is_title = _is_remark(row) or len(row) < len(fuller) or (not row[-1].strip() and numeric)
        if is_title and fuller and _is_words(fuller):
            continue
        values = [cell for cell in cells if _MEASUREMENT.fullmatch(cell)]
        numbers = [row[place].strip() for place in numeric if place < len(row)]
        if numbers and all(map(_NUMBER.fullmatch, numbers)) and not _are_numbered_names(numbers):
            values = numbers
        elif 3 * len(values) <= len(cells):
            return at
        raise InputError(
            f"{name} seems to have no header: its first row holds values such as {values[0]}; add "
            f"a row of column names, or give the number of lines above it with {option('skip')}"
        )
    return 0


def _has_options(rows: Sequence[Row]) -> bool:
    """Whether the rows start with questions above their options, as SurveyMonkey's do."""
    if len(rows) < 3 or len(rows[0]) != len(rows[1]) or len(_filled(rows[0])) < 2:
        return False
    upper, lower, *data = rows
    if not upper[0].strip() or _is_remark(upper) or not _is_words(upper):
        return False
    no_id = not lower[0].strip() and all(row[0].strip() for row in data)
    if plain := sum(cell.strip() in _NO_OPTION for cell in lower):
        return (no_id or plain > 1) and not any(set(_NO_OPTION) & set(row) for row in data)
    options = [b for a, b in zip(upper, lower, strict=True) if not a.strip()]
    return no_id and bool(_filled(options)) and _is_words(lower)


def _describes(row: Row, data: Sequence[Row]) -> bool:
    """Whether a row under the header holds units, questions or an export's own names."""
    cells = _filled(row)
    if labels := set(filter(_EXPORT_LABEL.fullmatch, cells)):
        return not any(labels & set(later) for later in data)
    above_numbers = [row[place].strip() for place in numeric_places(data) if place < len(row)]
    described = sum(bool(_UNIT_OR_QUESTION.fullmatch(cell)) for cell in above_numbers)
    return described > 1 and _is_words(row) and not any(set(cells) & set(later) for later in data)


def count_summary_rows(cells: pa.Table, typed: pd.DataFrame) -> int:
    """How many rows at the end hold the sums, means and so on of the rows above them."""
    tail = cells[-len(_STATISTICS) - 1 :].to_pylist()[::-1]
    rows = [["" if cell is None else str(cell) for cell in row.values()] for row in tail]
    numbered = len(cells) > 1 and bool(_NUMBER.fullmatch(str(cells[0][0]).strip()))
    claims = []
    for row in rows[: max(0, len(cells) - 2)]:
        label = _filled(row)[0].rstrip(":：") if _filled(row) else ""
        named = [key for key, word in _STATISTICS.items() if re.fullmatch(word, label.casefold())]
        if not named and not (numbered and (not row[0] or not fits_number(row[0]))):
            break
        claims.append(named or (["sum", "mean"] if row[0] else ["sum"]))
    numbers = typed.select_dtypes("number", exclude="timedelta").astype(float)
    if claims:
        numbers = pd.DataFrame({name: to_numbers(typed[name]) for name in typed})
    # With no label to go by, only several exact sums are proof.
    trials = [(claims[:size], 1) for size in range(len(claims), 0, -1)]
    for claimed, least in trials or [([["sum"]], 2)] * (len(cells) > 5):
        body = numbers[: -len(claimed)]
        if all(
            any(_is_statistic(numbers.iloc[-back], body.agg(key), key, least) for key in keys)
            for back, keys in enumerate(claimed, 1)
        ):
            labels = ", ".join(_filled(row)[0] for row in rows[: len(claimed)][::-1])
            warn(f"the last rows ({labels}) are left out: they are totals or means of the others")
            return len(claimed)
    if claims and numbered and rows[0][0] and len(claims[0]) == 1:
        warn(f"the last row ({_filled(rows[0])[0]}) is kept: it is no {claims[0][0]} of the others")
    return 0


def _is_statistic(row: pd.Series, exact: pd.Series, key: str, least: int) -> bool:
    """Whether at least half of a row's numbers are the exact ones, to the digits written."""
    row = row[np.isfinite(row)]
    digits = [len(np.format_float_positional(value).partition(".")[2]) for value in row]
    slack = 0.1 ** np.array(digits) * (0.51 if key == "sum" else 0.99)
    hits = (abs(row - exact[row.index]) <= slack + 1e-9 * abs(row)) & (abs(row) >= 10 * (least > 1))
    return bool(hits.sum() >= max(least, len(row) / 2))


def _filled(row: Row) -> list[str]:
    return [cell.strip() for cell in row if cell.strip()]


def _is_remark(row: Row) -> bool:
    return _filled(row)[0].startswith("#") or _filled(row)[0].endswith((":", "："))


def _is_words(row: Row) -> bool:
    return not any(_NUMBER.fullmatch(cell) or _MEASUREMENT.fullmatch(cell) for cell in _filled(row))


def _are_numbered_names(cells: list[str]) -> bool:
    """Years, or questions 1, 2, 3."""
    counted = len(cells) > 2 and cells == [str(number + 1) for number in range(len(cells))]
    return counted or all(re.fullmatch(r"(19|20)\d\d", cell) for cell in cells)
