"""What the recorder saw while a script ran."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pykit.migration.rvalue import RValue

_MISSING_PACKAGE = re.compile(r"there is no package called [‘'\"]([\w.]+)")


@dataclass(frozen=True)
class Site:
    """Where a call is written, and the variable that its result is assigned to."""

    file: str
    line: int
    column: int
    last_line: int
    text: str
    name: str | None


@dataclass(frozen=True)
class Given:
    """An argument as R matched it: its value, its code and the variable that held it."""

    value: RValue
    code: str
    variable: str | None


@dataclass(frozen=True)
class Call:
    function: str  # such as "stats::kmeans"
    site: Site
    arguments: dict[str, Given]
    definition: RValue  # its attributes are the defaults of the function's logical arguments
    result: RValue
    seconds: float
    random_kind: list[str]
    random_state: RValue
    drew: bool


@dataclass(frozen=True)
class Failure:
    """Why the script did not reach its end."""

    message: str
    file: str
    line: int | None

    def __str__(self) -> str:
        place = f" at line {self.line} of {Path(self.file).name}" if self.line else ""
        return f"The script stopped{place}: {self.message}"


@dataclass(frozen=True)
class Recording:
    script: str
    sources: dict[str, list[str]]
    calls: list[Call]
    versions: dict[str, str]
    failure: Failure | None
    remarks: list[str]


def read_recording(
    folder: Path, *, output: str, ending: str | None, own_r: bool
) -> Recording | None:
    """The events in `folder`, or None if R never started the recorder.

    `ending` says how R ended, where it did not exit with success.
    """
    paths = sorted(folder.glob("*.json"))
    events = [json.loads(path.read_text(encoding="utf-8", errors="replace")) for path in paths]
    by_kind: dict[str, list[dict[str, Any]]] = {}
    for event in events:
        by_kind.setdefault(event["event"], []).append(event)
    if "source" not in by_kind:
        return None

    main = by_kind["source"][0]
    done = max((event["number"] for event in by_kind.get("statement", [])), default=0)
    unfinished = main["statement_lines"][done:]
    line = unfinished[0] if unfinished else None
    remarks = [event["text"] for event in by_kind.get("remark", [])]
    outcomes = [event for event in events if event["event"] in ("statement", "error")]
    remarks += [
        f"The script went on after an error at line {event['line']} of "
        f"{Path(event['file']).name}: {' '.join(event['message'].split())}"
        for event in outcomes[:-1]
        if event.get("skips")
    ]
    failure = None
    if outcomes and (error := outcomes[-1])["event"] == "error":
        missing = {error["package"], *_MISSING_PACKAGE.findall(output)} - {None}
        message = " ".join(error["message"].split()) + _advice(sorted(missing), own_r)
        failure = Failure(message, error["file"], error["line"])
    elif ending:
        failure = Failure(ending, main["file"], line)
    elif len(unfinished) > 1:
        remarks.append(f"The script quit at line {line}, so the lines after it did not run.")

    remarks = list(dict.fromkeys(remarks))
    versions = {"R": by_kind["start"][0]["r"]}
    versions |= {event["package"]: event["version"] for event in by_kind.get("call", [])}
    sources = {event["file"]: event["lines"] for event in by_kind["source"]}
    return Recording(main["file"], sources, _calls(events, folder), versions, failure, remarks)


def _calls(events: list[dict[str, Any]], folder: Path) -> list[Call]:
    calls: list[Call] = []
    for event in events:
        if event["event"] == "call":
            calls.append(
                Call(
                    f"{event['package']}::{event['name']}",
                    Site(**event["site"]),
                    {
                        name: Given(
                            RValue(given["value"], folder), given["code"], given["variable"]
                        )
                        for name, given in event["arguments"].items()
                    },
                    RValue(event["definition"], folder),
                    RValue(event["result"], folder),
                    event["seconds"],
                    event["random_kind"],
                    RValue(event["random_state"], folder),
                    event["drew"],
                )
            )
        elif event.get("result_name") and calls:
            # The script's own function returned this result, and the script named it.
            calls[-1] = replace(calls[-1], site=replace(calls[-1].site, name=event["result_name"]))
    return calls


def _advice(missing: list[str], own_r: bool) -> str:
    if not missing:
        return ""
    if own_r:
        return f". Install {', '.join(missing)} in that R."
    flags = " ".join(f"--r-package {name}" for name in missing)
    return f". Add what is missing with `pykit setup {flags}`."
