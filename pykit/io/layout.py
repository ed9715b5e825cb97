"""Telling a table's data from its titles, header rows and summary rows, in text or a sheet."""

from __future__ import annotations

import itertools
import re
import statistics
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pykit.core.errors import InputError
from pykit.core.notices import warn
from pykit.core.options import option
from pykit.io.cells import GAPS
from pykit.io.values import to_numbers

Row: TypeAlias = Sequence[str]
SAMPLED_ROWS = 100
_MOST_SUMMARY_ROWS = 12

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
_LABEL = r"(overall )?(%s)( score| values?| of .*| ?\(.*\))?[:：]?"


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
    options = [b.strip() for a, b in zip(upper, lower, strict=True) if not a.strip()]
    if plain := sum(cell.strip() in _NO_OPTION for cell in lower):
        recurs = any(set(_NO_OPTION) & set(row) for row in data)
        return (no_id or plain > 1 or any(options)) and not recurs
    return no_id and any(options) and (_is_words(lower) or all(options))


def _describes(row: Row, data: Sequence[Row]) -> bool:
    """Whether a row under the header holds units, questions or an export's own names."""
    cells = _filled(row)
    if labels := set(filter(_EXPORT_LABEL.fullmatch, cells)):
        return not any(labels & set(later) for later in data)
    above_numbers = [row[place].strip() for place in numeric_places(data) if place < len(row)]
    described = sum(bool(_UNIT_OR_QUESTION.fullmatch(cell)) for cell in above_numbers)
    # An export's labels all differ, as a respondent's words for "no answer" seldom do.
    labelled = len(set(cells) - GAPS) == len(row) > 2 and (described or len(above_numbers) > 1)
    recurs = any(set(cells) & set(later) for later in data)
    return bool(described > 1 or labelled) and _is_words(row) and not recurs


def count_summary_rows(cells: pa.Table, typed: pd.DataFrame) -> int:
    """How many rows at the end hold the sums and means of the rows above, and notes on those."""
    if len(cells) < 3:
        return 0
    tail = cells[-min(_MOST_SUMMARY_ROWS, len(cells) - 2) :].to_pylist()
    rows = [["" if cell is None else str(cell).strip() for cell in row.values()] for row in tail]
    labels = [next(filter(None, row), "") for row in rows]
    claims = [_claims(row, bool(_NUMBER.fullmatch(str(cells[0][0]).strip()))) for row in rows]
    numbers = typed if any(claims) else typed.select_dtypes("number", exclude="timedelta")
    columns = [to_numbers(numbers[name]) for name in numbers]
    for size in range(len(rows), 0, -1):
        if claims[-size]:
            above = pc.unique(cells[rows[-size].index(labels[-size])][:-size]).to_pylist()
            if labels[-size] in above:
                continue  # an answer, such as Average on a scale
        elif size > 2 or len(cells) <= 5:
            continue
        last = np.array([column[-size:] for column in columns]).reshape(-1, size).T
        body = [column[:-size] for column in columns]
        if not np.isfinite(last[0]).any() or not (
            first := _statistic(last[0], body, claims[-size])
        ):
            continue
        later = zip(last[1:], claims[-size:][1:], strict=True)
        found = {first} | {
            _statistic(row, body, keys or ["mean"]) for row, keys in later if np.isfinite(row).any()
        }
        if None not in found and found & {"sum", "mean"}:
            shown = ", ".join(label[:30] for label in labels[-size:])
            warn(f"the last rows ({shown}) are left out: they are totals or means of the others")
            return size
    if claims[-1] in (["sum"], ["mean"]) and _NUMBER.fullmatch(str(cells[0][0])) and rows[-1][0]:
        warn(f"the last row ({labels[-1]}) is kept: it is no {claims[-1][0]} of the others")
    return 0


def _claims(row: Row, numbered: bool) -> list[str]:
    """The statistics that a row's label stands for, or may do in a table of `numbered` rows."""
    label = next(filter(None, row), "").casefold()
    named = [key for key, words in _STATISTICS.items() if re.fullmatch(_LABEL % words, label)]
    if named or not row[0]:
        return named or ["sum"]
    return ["sum", "mean"] if numbered and not _NUMBER.fullmatch(row[0]) else []


def _statistic(row: np.ndarray, body: list[np.ndarray], claims: list[str]) -> str | None:
    """The claim that most of a row's numbers bear out, to the digits written."""
    body = list(itertools.compress(body, np.isfinite(row)))
    row = row[np.isfinite(row)]
    digits = np.array([len(np.format_float_positional(x).partition(".")[2]) for x in row])
    for key in claims or ["sum"]:
        with np.errstate(over="ignore", invalid="ignore"):
            gaps = abs(row - [_aggregate(column, key) for column in body])
        hits = gaps <= 0.1**digits * (0.51 if key == "sum" else 0.99) + 1e-9 * abs(row)
        # A row of totals may hold other figures too. With no label, it takes two exact sums.
        # A small whole number is near the mean by chance too often.
        telling = hits & ((row != 0) if key != "mean" else (digits > 0) | (abs(row) >= 10))
        enough = telling.any() if claims else sum(row[hits] >= 10) > 1
        if enough and hits.mean() >= (0.5 if key == "sum" else 0.75):
            return key
    return None


def _aggregate(column: np.ndarray, key: str) -> float:
    # Every table's last rows are tried as sums, and NumPy's is the quick one.
    if key == "sum" and not np.isnan(total := column.sum()):
        return total
    return pd.Series(column, copy=False).agg(key)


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
