"""Finding the start and end, time, longitude and latitude among a table's headers."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from pykit.core.errors import InputError
from pykit.core.options import option
from pykit.io.columns import find_column, words

POSITIONAL = ("start_time", "start_lon", "start_lat", "end_time", "end_lon", "end_lat")
ROLES = (*POSITIONAL, "start_date", "end_date", "duration", "start_station", "end_station")

_SIDES = {
    "start": "start started starts starting begin began from origin orig o source src departure "
    "depart dep checkout pickup rent rental unlock 开始 起始 起点 出发 借车",
    "end": "end ended ends ending stop stopped finish finished to destination dest dst d arrival "
    "arrive arr checkin dropoff return returned lock 结束 终点 到达 还车",
}
_KINDS = {
    "lon": "lon lng long longitude x 经度",
    "lat": "lat latitude y 纬度",
    "time": "time datetime timestamp at ts dt 时间",
    "date": "date 日期",
    "duration": "duration 时长",
}
_MEANING = {word: meaning for meaning, text in (_SIDES | _KINDS).items() for word in text.split()}
_FILLER = {"trip", "ride", "station", "location", "loc", "point", "centroid", "local", "utc", "of"}
_STATION_WORDS = {"name", "id", "number", "code"}
_SPLIT_WORDS = re.compile(r"\b(check|pick|drop) (out|in|up|off)\b")
# For headers such as "starttime" and "tripduration", which run two or three words together.
_PIECE = "|".join(sorted((w for w in {*_MEANING, *_FILLER} if len(w) > 1), key=len, reverse=True))
_RUN_TOGETHER = re.compile(f"({_PIECE})({_PIECE})?({_PIECE}|x|y)")


def find_columns(
    headers: Sequence[str], given: Mapping[str, str] | Sequence[str] | str | None = None
) -> dict[str, str]:
    """The header for each role that the table fills. `given` overrides what is recognised."""
    found = {role: find_column(headers, name) for role, name in _parse(given).items()}
    named = set(found)
    free = [header for header in headers if header not in found.values()]
    for role, candidates in _recognise(free).items():
        if role in found or (role == "duration" and {"end_time", "end_date"} & found.keys()):
            continue
        if role == "end_time" and "duration" in named:
            continue
        if len(candidates) > 1 and role != "duration" and not role.endswith("station"):
            raise InputError(
                f"{' and '.join(map(repr, candidates))} could each be {role}; "
                f"choose with {option('columns', {role: candidates[0]})}"
            )
        found[role] = candidates[0]
    for side in _SIDES:
        if f"{side}_time" not in found and f"{side}_date" in found:
            found[f"{side}_time"] = found.pop(f"{side}_date")
    if "duration" in named and "end_time" not in named:
        found.pop("end_time", None)
    if "end_time" in found:
        found.pop("duration", None)
    # One column of dates serves both clock times.
    dates = [header for header in free if _tokens(header) in (["date"], ["trip", "date"], ["日期"])]
    if dates and "start_date" not in found:
        found["start_date"] = dates[0]
    if not {"start_station", "end_station"} <= found.keys():
        if lone := {"start_station", "end_station"} & named:
            raise InputError(f"columns names {lone.pop()}; name the station at the other end too")
        found = {role: name for role, name in found.items() if not role.endswith("station")}
    _require_all(found, headers)
    return found


def _parse(given: Mapping[str, str] | Sequence[str] | str | None) -> dict[str, str]:
    if not isinstance(given, Mapping):
        items = given.split(",") if isinstance(given, str) else list(given or ())
        if all("=" in item for item in items):
            given = dict(item.split("=", 1) for item in items)
        elif len(items) == len(POSITIONAL):
            given = dict(zip(POSITIONAL, items, strict=True))
        else:
            raise InputError(
                f"columns must be ROLE=HEADER pairs, or six headers in the order "
                f"{', '.join(POSITIONAL)}; got {given!r}"
            )
    parsed = {}
    for role, header in given.items():
        if (known := _role(role)[0]) is None:
            raise InputError(f"columns has no role {role!r}; the roles are {', '.join(ROLES)}")
        parsed[known] = str(header).strip()
    return parsed


def _tokens(header: str) -> list[str]:
    tokens: list[str] = []
    for word in _SPLIT_WORDS.sub(r"\1\2", " ".join(words(header))).split():
        pieces = None if word in _MEANING else _RUN_TOGETHER.fullmatch(word)
        tokens += filter(None, pieces.groups()) if pieces else [word]
    return tokens


def _role(header: str) -> tuple[str | None, int]:
    """The role that a header names, if any, and how many of its words say something else."""
    tokens = _tokens(header)
    meanings = {_MEANING[token] for token in tokens if token in _MEANING}
    others = sum(token not in _MEANING and token not in _FILLER for token in tokens)
    sides, kinds = meanings & _SIDES.keys(), meanings & _KINDS.keys()
    if "duration" in kinds:
        return "duration", others
    rest = set(tokens) - _MEANING.keys() - _FILLER
    if len(sides) == 1 and not kinds and "station" in tokens and rest <= _STATION_WORDS:
        return f"{sides.pop()}_station", 0 if rest == {"name"} else 1 + others
    if kinds == {"date", "time"} or not (kinds or others or "station" in tokens):
        kinds, others = {"time"}, others + (not kinds)
    if len(sides) != 1 or len(kinds) != 1:
        return None, others
    return f"{sides.pop()}_{kinds.pop()}", others


def _recognise(headers: Sequence[str]) -> dict[str, list[str]]:
    """For each role, the headers that name it with the fewest other words."""
    scored = {header: _role(header) for header in headers}
    best = {}
    for role in ROLES:
        scores = {header: others for header, (named, others) in scored.items() if named == role}
        if scores:
            best[role] = [header for header in scores if scores[header] == min(scores.values())]
    return best


def _require_all(found: Mapping[str, str], headers: Sequence[str]) -> None:
    present = {*found, *(["end_time"] if "duration" in found else [])}
    if missing := [role for role in POSITIONAL if role not in present]:
        example = option("columns", dict.fromkeys(missing, "HEADER"))
        raise InputError(
            f"no column found for {', '.join(missing)}; name them with {example}. "
            f"The headers are {', '.join(map(repr, headers[:40]))}"
        )
