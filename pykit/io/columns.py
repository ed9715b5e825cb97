"""Names of columns and sheets, however they are spelled."""

from __future__ import annotations

import difflib
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from pykit.core.errors import InputError
from pykit.core.options import option

_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")


def words(header: object) -> list[str]:
    """A header's words in lower case, split at punctuation, digits and changes of case.

    >>> words(" Start_Station-Latitude "), words("endLng2"), words("GPSTime")
    (['start', 'station', 'latitude'], ['end', 'lng', '2'], ['gps', 'time'])
    """
    spaced = _WORD_BREAK.sub(" ", unicodedata.normalize("NFKC", str(header)))
    return re.findall(r"\d+|[^\W\d_]+", spaced.casefold())


def find_column(headers: Iterable[str], name: str) -> str:
    """The header that `name` means, whatever its case, spaces and punctuation.

    >>> find_column(["ID", "Start Time"], "start_time")
    'Start Time'
    """
    headers = list(headers)
    for fold in (str, _without_case, _letters):
        matches = [header for header in headers if fold(header) == fold(name) != ""]
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise InputError(f"column {name!r} could be any of {listed(matches)}; spell it exactly")
    near = difflib.get_close_matches(str(name), list(map(str, headers)), n=1, cutoff=0.75)
    hint = f" (did you mean {near[0]!r}?)" if near else ""
    raise InputError(f"there is no column {name!r}{hint}; the columns are {listed(headers)}")


def choose(names: Iterable[str], wanted: str | None, kind: str, path: Path) -> str:
    """The one table of a file that is meant: by name, by number from 1, or the only one."""
    names, flag = list(names), option("sheet")
    if not names:
        raise InputError(f"{path.name} holds no {kind} with data")
    if wanted is None and names[1:]:
        raise InputError(f"{path.name} holds {listed(names)}; choose a {kind} with {flag}")
    known = {str(number): name for number, name in enumerate(names, 1)}
    known |= {_without_case(name): name for name in names}
    if found := (wanted if wanted in names else known.get(_without_case(wanted or names[0]))):
        return found
    raise InputError(f"{path.name} has no {kind} {wanted!r}; {flag} can be {listed(names)}")


def listed(names: Iterable[object], most: int = 30) -> str:
    """Names for a one-line message."""
    quoted = [repr(str(name)) for name in names]
    more = len(quoted) - most
    return ", ".join(quoted[:most]) + (f" and {more:,} more" if more > 0 else "")


def tidy_headers(cells: Iterable[object]) -> list[str]:
    """Stripped, unique headers. A blank one is named for its place, and a repeat is numbered.

    >>> tidy_headers(["", " age ", "age"])
    ['column 1', 'age', 'age (2)']
    """
    stems = [
        " ".join(unicodedata.normalize("NFC", str(cell)).replace("\ufeff", "").split())
        or f"column {place}"
        for place, cell in enumerate(cells, 1)
    ]
    given = set(stems)
    headers: dict[str, None] = {}
    for stem in stems:
        header, copy = stem, 1
        while header in headers or (copy > 1 and header in given):
            copy += 1
            header = f"{stem} ({copy})"
        headers[header] = None
    return list(headers)


def _without_case(header: str) -> str:
    return str(header).strip().casefold()


def _letters(header: str) -> str:
    # The point of 1.1 must keep it apart from 11.
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(words(header)))
