"""What one run of a script in R did, statement by statement."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pykit.bridge.values import RValue, read_value
from pykit.migration.record.syntax import Syntax, from_json, is_call

EVENTS, VALUES, OUTPUT, MESSAGES, PLOTS = "events.jsonl", "values", "output", "messages", "plots"
MOST_SHOWN = 100
MOST_CHARACTERS = 200_000


@dataclass(frozen=True)
class Meanings:
    """The package and formal arguments of each function, and the package of each data set."""

    functions: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    data: Mapping[str, str] = field(default_factory=dict)


@dataclass
class Effects:
    """What a statement did. Values and copies of files are named by their number in `VALUES`.

    `texts` has one more item than `shown`: what was printed before, between and after them.
    `printed` is the whole of it, with R's layout of the values.
    A sheet is a page of the default graphics device, or all that goes to one file device.
    """

    assigned: dict[str, int] = field(default_factory=dict)
    shown: list[int] = field(default_factory=list)
    texts: list[str] = field(default_factory=lambda: [""])
    printed: str = ""
    cut_short: bool = False
    written: dict[str, int] = field(default_factory=dict)
    sheets: list[str] = field(default_factory=list)
    marks: int | None = None
    stream: list[int] | None = None


@dataclass(frozen=True)
class Sink:
    """A file that output goes to. The recording has that output, whether or not it is `split`."""

    path: str
    split: bool


@dataclass
class Statement:
    """A top-level statement. `sources` is the file whose statements follow in its place."""

    file: str
    line: int
    last_line: int
    text: str
    syntax: Syntax
    meanings: Meanings
    sources: str | None = None
    effects: Effects = field(default_factory=Effects)
    visible: bool = False
    diverted: bool = False
    sink: Sink | None = None
    moves_to: str | None = None
    # The way from the working folder to the one that the package here starts from.
    project: str | None = None
    attaches: list[str] = field(default_factory=list)
    error: str | None = None
    seconds: float = 0.0


@dataclass(frozen=True)
class UsedFile:
    """A file at its first use, which perhaps `changes` it. One `outside` the copy has `before`."""

    path: str
    changes: bool
    existed: bool
    outside: bool
    before: int | None


@dataclass
class Recording:
    """`statements` end before any `failure`. `stream` is the first random state.

    A notebook has its `text`, and the first and last line of its `chunks`. `projects` are the
    folders that the package here started from.
    """

    folder: Path
    script: str
    statements: list[Statement] = field(default_factory=list)
    comments: dict[str, list[tuple[int, str]]] = field(default_factory=dict)
    data: dict[str, int] = field(default_factory=dict)
    stream: list[int] = field(default_factory=list)
    versions: dict[str, str] = field(default_factory=dict)
    collation: str = "C"
    missing_packages: list[str] = field(default_factory=list)
    files: list[UsedFile] = field(default_factory=list)
    projects: set[str] = field(default_factory=set)
    failure: str | None = None
    text: str = ""
    chunks: list[tuple[int, int]] | None = None

    def path(self, number: int) -> Path:
        return self.folder / VALUES / str(number)


def read_recorded(path: Path) -> RValue:
    """A recorded value. A large table's columns are in files of their own."""
    value = read_value(path)
    if columns := value.attributes.pop("pykit.columns", None):
        value.values = [read_value(path.with_name(str(number))) for number in columns.values]
    return value


def read_recording(folder: Path, script: str, ending: str | None) -> Recording:
    """The recording in `folder`. `ending` says how R ended, if not in the ordinary way."""
    recording, meanings, running = Recording(folder, script), Meanings(), None
    text = (folder / EVENTS).read_text(encoding="utf-8", errors="replace")
    for line in text.split("\n")[:-1]:
        event = json.loads(line, strict=False)
        match event.pop("event"):
            case "start":
                recording.stream, recording.versions = _stream(event["stream"]), {"R": event["r"]}
                recording.collation = event["collation"]
            case "file":
                recording.comments[event["file"]] = [tuple(c) for c in event["comments"]]
                recording.missing_packages += event["missing"]
            case "meanings":
                meanings = Meanings(dict(event["functions"]), dict(event["data"]))
            case "data":
                recording.data |= event["values"]
            case "path":
                recording.files.append(UsedFile(**event))
            case "statement":
                syntax = from_json(event.pop("syntax"))
                running = Statement(**event, syntax=syntax, meanings=meanings)
                if running.sources:
                    recording.statements.append(running)
                    running = None
            case "done" if running:
                _finish(running, event, folder)
                recording.projects.update((event["project"] or [])[:1])
                recording.statements.append(running)
                running = None
            case "error" if running:
                recording.missing_packages += filter(None, [event["package"]])
                if event["goes_on"]:
                    running.error = event["message"]
                    running.diverted = event["diverted"]
                    recording.statements.append(running)
                else:
                    recording.failure = _stopped(running, event["message"])
                running = None
            case "syntax error":
                recording.failure = f"R could not read the rest of the script: {event['message']}"
    if running and (ending or not is_call(running.syntax, "q", "quit")):
        recording.failure = _stopped(running, ending or "it ended R before the script's end")
    recording.missing_packages = list(dict.fromkeys(recording.missing_packages))
    return recording


def _stopped(statement: Statement, why: str) -> str:
    return f"R stopped at line {statement.line} of {Path(statement.file).name}: {why}"


def _stream(state: list[int | None]) -> list[int]:
    return [-(2**31) if word is None else word for word in state]


def _finish(statement: Statement, event: dict[str, Any], folder: Path) -> None:
    statement.seconds, statement.visible = event["seconds"], event["visible"]
    statement.diverted, statement.moves_to = event["diverted"], event["folder"]
    statement.attaches = event["attaches"]
    statement.project = event["project"] and os.path.relpath(*event["project"])
    statement.sink = event["sink"] and Sink(**event["sink"])
    shown, (start, end) = event["shown"], event["output"]
    cut_short = len(shown) > MOST_SHOWN
    edges = [start, *(edge for _, *span in shown for edge in span), end]
    texts = []
    with (folder / OUTPUT).open("rb") as output:
        output.seek(start)
        printed = output.read(min(end - start, MOST_CHARACTERS)).decode(errors="replace")
        for first, last in zip(edges[::2], edges[1::2], strict=True):
            output.seek(first)
            texts.append(output.read(min(last - first, MOST_CHARACTERS)).decode(errors="replace"))
            if last - first > MOST_CHARACTERS or len(texts) > MOST_SHOWN:
                cut_short = True
                break
    statement.effects = Effects(
        assigned=dict(event["assigned"]),
        shown=[number for number, _, _ in shown[: len(texts) - 1]],
        texts=texts,
        printed=printed,
        cut_short=cut_short or end - start > MOST_CHARACTERS,
        written=dict(event["written"] or {}),
        sheets=event["sheets"],
        marks=event["marks"],
        stream=event["stream"] and _stream(event["stream"]),
    )
