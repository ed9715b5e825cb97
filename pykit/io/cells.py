"""Typing written cells, alike for a whole file. Arrow parses the numbers."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pykit.core.errors import InputError
from pykit.core.notices import warn
from pykit.core.options import option
from pykit.io.values import (
    all_match,
    count,
    joined,
    matches,
    normalise,
    relabel,
    stripped,
    to_texts,
)


def _in_any_case(*words: str) -> frozenset[str]:
    return frozenset(case(word) for word in words for case in (str, str.lower, str.upper))


MARKS = {".": ".", "point": ".", "dot": ".", ",": ",", "comma": ","}
_MISSING = _in_any_case(
    *("", "NA", "N/A", "N.A.", "<NA>", "NaN", "NaT", "Null", "(null)", r"\N", ".", "..", "?"),
    *("#N/A", "#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!"),
)
# These can be answers too, so they are never missing without a warning.
_DASHES = frozenset(("-", "--", "–", "—"))
_NONE = _in_any_case("None", "Nil")
GAPS = _MISSING | _DASHES | _NONE | _in_any_case("Missing")

_SAMPLED_CELLS = 1000
_OTHER_MARK = {".": ",", ",": "."}
_UNITS = "$€£¥₹₩₽元%"
_NUMBER = {
    mark: rf"(?i)^[+-]?(((\d+|[1-9]\d{{0,2}}([{group} '’]\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)"
    r"(e[+-]?\d+)?|inf(inity)?)$"
    for mark, group in _OTHER_MARK.items()
}
_TRUTH = "(?i)^(true|false)$"
_EITHER_WAY = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"
_TICKS = r"^[1-9]\d?(, ?[1-9]\d?)*$"


class CellReader:
    """Types the blocks of one table. A column's first cells settle how all of it is read."""

    def __init__(self, decimal: str | None, delimiter: str | None) -> None:
        self._stated, self._delimiter = decimal, delimiter
        self._proven: dict[str, str] = {}  # the decimal marks that columns show by themselves
        self._writes_na = False  # whether NA stands for a missing number somewhere
        self._plans: dict[str, tuple[str | None, frozenset[str]]] = {}  # mark, missing words
        self._said: dict[str, str] = {}

    def read(self, table: pa.Table, wanted: list[str]) -> pd.DataFrame:
        """The wanted columns, typed. The other columns only serve as evidence."""
        if not self._plans:
            self._survey(table)
        said = len(self._said)
        with ThreadPoolExecutor(min(pa.cpu_count(), 1 + len(table) // 20_000)) as pool:
            columns = list(pool.map(lambda name: self._column(name, table[name]), wanted))
        for message in list(self._said.values())[said:]:
            warn(message)
        return pd.DataFrame(dict(zip(wanted, columns, strict=True)), copy=False)

    def _survey(self, table: pa.Table) -> None:
        for name, column in zip(table.column_names, _sample(table).columns, strict=True):
            if column.type == pa.large_string():
                texts = pc.unique(pc.utf8_trim_whitespace(column))
                bare = _bare(_without(texts, GAPS).drop_null())
                if len(bare) and all_match(bare, "|".join(_NUMBER.values())):
                    self._writes_na |= "NA" in _found(texts, GAPS)
                    if len(mark := _shown_marks(bare)) == 1 and not self._may_be_ticks(bare):
                        self._proven[name] = mark

    def _column(self, name: str, cells: pa.ChunkedArray) -> pd.Series:
        if cells.type != pa.large_string():
            return _series(cells)
        # Most columns are plain numbers, which need no closer look.
        if (numbers := self._plainly(name, cells)) is not None:
            return _series(numbers)
        texts = stripped(cells)
        gaps = _found(texts, GAPS)
        present = _without(texts, gaps)
        # Under a stated mark, the closer look still has to tell whether None is an answer.
        settled = not self._stated or name in self._plans
        if settled and gaps <= _MISSING and (numbers := self._plainly(name, present)) is not None:
            return _series(numbers)
        if present.null_count == len(texts):
            texts = _without(texts, _MISSING)
            return _series(texts if texts.null_count < len(texts) else texts.cast(pa.float64()))
        mark, missing = plan = self._plans.get(name) or self._plan(name, gaps, present)
        if mark != "":  # whole numbers leave the mark open
            self._plans[name] = plan
        if doubtful := gaps & (missing - _MISSING):
            self._said[name] = (
                f"{min(doubtful)!r} in column {name!r} is read as missing, not as an answer"
            )
        texts = present if gaps <= missing else _without(texts, gaps & missing)
        if mark is not None:
            return _series(self._numbers(name, texts, mark or "."))
        truths = all_match(texts[:100], _TRUTH) and all_match(texts, _TRUTH)
        return _series(texts.cast(pa.bool_()) if truths else normalise(texts, "NFC"))

    def _plainly(self, name: str, cells: pa.ChunkedArray) -> pa.ChunkedArray | None:
        """The numbers, if Arrow's reading of them is beyond doubt."""
        mark = self._plans.get(name, (self._stated or self._proven.get(name) or "",))[0]
        numbers = None if mark is None else _plain_numbers(cells, mark == ".")
        if mark and numbers is not None:
            self._plans.setdefault(name, (mark, GAPS))
        return numbers

    def _plan(
        self, name: str, gaps: frozenset[str], present: pa.Array
    ) -> tuple[str | None, frozenset[str]]:
        """The column's decimal mark (None if it holds labels) and its words for missing."""
        sample = _sample(present.drop_null())
        signs = count(matches(sample, r"^(\++|\+/?-|-/?\+|±)$")) or len(gaps & _DASHES) > 1
        if 2 * count(matches(_bare(sample), "|".join(_NUMBER.values()))) <= len(sample):
            missing = _MISSING if signs else _MISSING | _DASHES
            # Among codes of places, NA is North America or Namibia.
            places = count(matches(sample, r"^[A-Z]{2}$|^(APAC|EMEA|LATAM)$"))
            places = (
                places
                and all_match(sample, r"^[A-Z]{2,5}$")
                and not _found(sample, frozenset(("YES", "MALE")))
            )
            return None, missing - {"NA"} if places and not self._writes_na else missing
        distinct = pc.unique(present).drop_null()
        if all_match(distinct, r"^\d+$") and count(matches(distinct, r"^0\d|\d{20}")):
            return None, GAPS  # identifiers
        mark = self._mark(name, distinct)
        if mark is None or signs:
            return None, _MISSING
        # Among counts that start near one, None is the answer for zero.
        counts = count(matches(distinct, "^[1-5]$")) and not count(matches(distinct, "^[-0]|[.,]"))
        return mark, GAPS - _NONE if counts else GAPS

    def _mark(self, name: str, texts: pa.Array) -> str | None:
        """The decimal mark; "" if the numbers show none; None if the cells are ticked answers."""
        bare = _bare(texts)
        elsewhere = "".join({mark for other, mark in self._proven.items() if other != name})
        if count(pc.and_not(matches(bare, _TICKS), matches(bare, "|".join(_NUMBER.values())))):
            return None
        if self._stated != "," and self._may_be_ticks(bare):
            example = bare.filter(matches(bare, ","))[0].as_py()
            if self._stated or elsewhere == ".":
                return None
            doubt = _two_readings(name, example, example.replace(",", "."), "two ticked answers")
            if self._delimiter != "," and not elsewhere:
                raise InputError(doubt)
            self._said[name] = f"{doubt}. It is read as {'a number' if elsewhere else 'answers'}"
            return "," if elsewhere else None
        if self._stated:
            return self._stated
        doubtful, shown = bare.filter(matches(bare, _EITHER_WAY)), _shown_marks(bare)
        if len(shown) == 1 or not len(doubtful):
            return shown[:1]
        example = doubtful[0].as_py()
        seen = example[-4]
        whole = example.replace(seen, "")
        doubt = _two_readings(name, example, f"{float(example.replace(',', '.')):g}", whole)
        if shown:  # other cells use both marks
            raise InputError(doubt)
        if len(elsewhere) == 1 or count(matches(texts, r"[$£¥] ?\d+,")):
            return elsewhere if len(elsewhere) == 1 else "."
        # Fractions are written either all to one length or with no closing zeros.
        uneven = count(matches(bare, r"^[+-]?[1-9]\d{0,2}$")) and count(matches(doubtful, "0$"))
        rounded = len(doubtful) * all_match(doubtful, "00$")
        if seen == "." and self._delimiter != ";":
            if not (uneven and rounded):
                return "."
            thousands = False
        elif seen == "," and self._delimiter == ";":
            thousands = bool(uneven and rounded) or rounded >= 10
        else:
            thousands = bool(uneven) or rounded >= 3
        if not thousands:
            raise InputError(doubt)
        self._said[name] = f"{doubt}. It is read as {whole}"
        return _OTHER_MARK[seen]

    def _may_be_ticks(self, texts: pa.Array) -> bool:
        """Whether every cell such as 1,3 could be the numbers of two different options."""
        if not count(matches(texts, ",")) or not all_match(texts, _TICKS):
            return False
        ticks = [list(map(int, text.split(","))) for text in texts.to_pylist()]
        later = {tick for row in ticks for tick in row[1:]}
        known = 2 * len(later & {row[0] for row in ticks}) >= len(later)
        rising = all(row == sorted(row) for row in ticks) and (known or max(later) <= 20)
        fits = (rising or known) if self._delimiter == "," else (rising and known)
        return fits and all(len(set(row)) == len(row) for row in ticks)

    def _numbers(self, name: str, texts: pa.Array, mark: str) -> pa.Array:
        """Numbers; or text with the numbers spelled plainly, where some cells are none."""
        if (numbers := _plain_numbers(texts, mark == ".")) is not None:
            return numbers
        bare = _bare(texts)
        readable = matches(bare, _NUMBER[mark])
        if bare is not texts:
            written = "".join(normalise(pc.unique(texts.filter(readable)), "NFKC").to_pylist())
            if len(units := set(written.replace("元", "¥")) & set(_UNITS)) > 1:
                self._said[name] = (
                    f"column {name!r} mixes {', '.join(sorted(units))}, so it is read as text, "
                    "not as numbers; convert it to one unit"
                )
                return texts
        plain = pc.replace_substring_regex(bare, rf"[{_OTHER_MARK[mark]} '’]|^\+", "")
        plain = pc.if_else(readable, pc.replace_substring(plain, ",", "."), texts)
        return plain if (numbers := _plain_numbers(plain, True)) is None else numbers


def from_declared(frame: pd.DataFrame) -> pd.DataFrame:
    """A table from a file that states its types. Text stays text, stripped; blank is missing."""
    columns = {}
    for name, column in frame.items():
        kind = pd.api.types.infer_dtype(column) if column.dtype == object else ""
        if isinstance(column.dtype, pd.CategoricalDtype):
            levels = column.cat.categories
            column = relabel(
                column, [(x.strip() or None) if isinstance(x, str) else x for x in levels]
            )
        elif kind in ("decimal", "integer", "floating", "mixed-integer-float", "empty"):
            column = pd.to_numeric(column)
        elif column.dtype.kind == "O":
            column = _series(_without(to_texts(column), frozenset([""])))
        elif not isinstance(column.dtype, np.dtype) and column.dtype.kind in "bi":
            column = _series(pa.array(column))
        columns[name] = column
    return pd.DataFrame(columns, copy=False)


def _two_readings(name: str, example: str, one: str, other: str) -> str:
    return (
        f"{example} in column {name!r} could be {one} or {other}; name the decimal mark with "
        f"{option('decimal', 'point')} or {option('decimal', 'comma')}"
    )


def _shown_marks(texts: pa.Array) -> str:
    """The decimal marks that some cell needs, the commoner first."""
    point, comma = (matches(texts, _NUMBER[mark]) for mark in ".,")
    needs = {".": count(pc.and_not(point, comma)), ",": count(pc.and_not(comma, point))}
    return "".join(mark for mark in sorted(needs, key=lambda mark: -needs[mark]) if needs[mark])


def _plain_numbers(texts: pa.Array, point: bool) -> pa.Array | None:
    """Arrow's reading, unless it fails or loses digits. Fractions need the `point`."""
    for kind in (pa.int64(), pa.float64())[: 1 + point]:
        with suppress(pa.ArrowInvalid):
            texts[:100].cast(kind)  # Arrow is slow to fail on many cells
            numbers = texts.cast(kind)
            if kind == pa.int64():
                padded = texts.filter(pc.starts_with(texts, "0"))
                return None if count(pc.not_equal(padded, "0")) else numbers
            whole = all_match(texts[:100], r"^-?\d+$") and all_match(texts, r"^-?\d+$")
            return None if whole and count(pc.greater(pc.abs(numbers), 2.0**62)) else numbers
    return None


def _series(values: pa.Array) -> pd.Series:
    """The plainest pandas type that keeps the values."""
    if values.null_count and values.type == pa.bool_():
        return values.to_pandas(types_mapper=lambda _: pd.BooleanDtype())
    if values.null_count and values.type == pa.int64():
        limits = pc.min_max(values).as_py().values()
        if any(abs(limit or 0) > 2**53 for limit in limits):
            return values.to_pandas(types_mapper=lambda _: pd.Int64Dtype())
    if values.type in (pa.int64(), pa.float64()) and len(values):
        chunks = getattr(values, "chunks", [values])
        return pd.Series(np.hstack([c.to_numpy(zero_copy_only=False) for c in chunks]), copy=False)
    return values.to_pandas().copy().rename(None)  # Arrow's own memory is read-only


def _bare(texts: pa.Array) -> pa.Array:
    """Without signs of currency or per cent, and with plain digits and minus signs."""
    if not count(matches(texts, r"[^\w .,+-]|-$")):
        return texts
    texts = pc.replace_substring(normalise(texts, "NFKC"), "−", "-")
    texts = pc.replace_substring_regex(texts, rf"^([+(-]?)[{_UNITS}] ?| ?[{_UNITS}]$", r"\1")
    negative = r"^\((\d+[.,][\d.,]+)\)$|^(\d+[.,][\d.,]+)-$"  # to an accountant
    return pc.replace_substring_regex(texts, negative, r"-\1\2")


def _sample(cells: pa.Array | pa.Table) -> pa.Array | pa.Table:
    if len(cells) <= _SAMPLED_CELLS:
        return cells
    starts = range(0, len(cells), len(cells) // 10)
    pieces = [cells.slice(start, _SAMPLED_CELLS // 10) for start in starts]
    if isinstance(cells, pa.Table):
        return pa.concat_tables(pieces).combine_chunks()
    return pa.concat_arrays(list(map(joined, pieces)))


def _without(texts: pa.Array, words: frozenset[str]) -> pa.Array:
    if not words:
        return texts
    unwanted = pc.is_in(texts, pa.array(words, texts.type))
    return pc.if_else(unwanted, None, texts) if count(unwanted) else texts


def _found(texts: pa.Array, words: frozenset[str]) -> frozenset[str]:
    """Those of the words that some cell holds."""
    shortest = pc.min(pc.binary_length(texts)).as_py() or 0
    if shortest > max(len(word.encode()) for word in words):
        return frozenset()
    hits = texts.filter(pc.is_in(texts, pa.array(words, texts.type)))
    return frozenset(pc.unique(hits).to_pylist())
