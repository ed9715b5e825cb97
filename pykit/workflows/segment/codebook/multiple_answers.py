"""Questions whose cells list the ticked options, such as "bus;tram"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from pykit.workflows.segment.codebook.doubts import in_doubt
from pykit.workflows.segment.codebook.privacy import is_private
from pykit.workflows.segment.codebook.spec import TICKS, Variable, folded, merged_spellings

_MOST_OPTIONS = 50


def options_in(label: str, separator: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, label.split(separator)))))


def option_counts(counts: pd.Series, separator: str) -> pd.Series:
    """How many ticked each option, from how many gave each cell."""
    listed = pd.DataFrame({"n": counts, "option": [options_in(x, separator) for x in counts.index]})
    return merged_spellings(listed.explode("option").dropna().set_index("option")["n"])


def as_multiple(name: str, counts: pd.Series, rows: int) -> Variable | None:
    """The column as a list of options, if the same few recur in lists of different lengths."""
    labels = counts.index[:2_000]
    for separator in ";|,；，、":
        cells = [label.split(separator) for label in labels]
        lengths = {len(cell) for cell in cells}
        if len(lengths) < 2 or (separator == "," and labels.str.contains(r"\d,\d{3}\b").any()):
            continue
        ticked = option_counts(counts[labels], separator)
        common = ticked[~is_private(ticked, rows)]
        shortest = {part.strip() for cell in cells if len(cell) == min(lengths) for part in cell}
        longer = {part.strip() for cell in cells if len(cell) > min(lengths) for part in cell}
        if (
            len(shortest & longer) < 2
            or len(common) > min(len(labels), _MOST_OPTIONS)
            or common.sum() < 0.9 * ticked.sum()
        ):
            continue
        if separator == "," and all(re.fullmatch(r"\d+(,\d+)?", label) for label in labels):
            pairs = [(int(cell[0]), int(cell[1])) for cell in cells if len(cell) == 2]
            rising = all(first < second for first, second in pairs)
            if not (rising and longer <= shortest and len({last for _, last in pairs}) > 1):
                return in_doubt(
                    name,
                    "its commas may part ticked options or be decimal marks",
                    ('separator = ","', "if they part options"),
                    ('role = "ignore"', "if not, until the file is read with that decimal mark"),
                )
        return Variable(name, "multiple", separator=separator, reason="lists of ticked options")
    return None


def option_variables(question: Variable, counts: pd.Series, rows: int) -> Iterator[Variable]:
    """A variable for each option that is not rare. They share the question's say."""
    ticked = option_counts(counts, question.separator)
    ticked = ticked[~is_private(ticked, rows)]
    for option in sorted(ticked.index, key=folded):
        found = Variable(f"{question.name}: {option}", "nominal", levels=TICKS)
        yield replace(found, source=question.name, option=option, reason="an option to tick")
