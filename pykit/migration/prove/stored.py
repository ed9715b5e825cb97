"""The folder ``recorded`` of a port: what R did at each statement, and the files that it read."""

from __future__ import annotations

import ast
import hashlib
import json
import os
import shutil
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from pykit.bridge.values import write_value
from pykit.migration.piece import DROPPED, Piece
from pykit.migration.prove.judge.judging import PICTURES
from pykit.migration.prove.judge.sketches import MOST_BYTES, sketched
from pykit.migration.record.recording import Effects, Recording, read_recorded
from pykit.migration.record.surroundings import Surroundings
from pykit.migration.released.inputs import read_versioned

FORMAT = 2
RECORDED, INDEX = "recorded", "statements.json"


@dataclass(frozen=True)
class Expected:
    """One statement. `python` is its code as it was written, by which it is found after edits."""

    label: str
    state: str
    python: list[str]
    effects: Effects
    varies: bool


@dataclass(frozen=True)
class Expectations:
    """`base` is the user's folder that ``recorded/inputs`` is a copy of."""

    statements: list[Expected]
    names: dict[str, str]
    args: list[str]
    workdir: str
    absolute: list[str]
    versions: dict[str, str]
    base: str = ""
    folders: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)


def expectations_of(
    pieces: Sequence[Piece],
    names: Callable[[str], str],
    recording: Recording,
    surroundings: Surroundings,
    args: Sequence[str],
) -> Expectations:
    statements = []
    for piece in pieces:
        one = piece.statement
        file = "" if one.file == recording.script else f"{Path(one.file).name} "
        python = [ast.unparse(node) for node in ast.parse(piece.code).body]
        label = f"{file}line {one.line}"
        effects = Effects() if piece.state == DROPPED else piece.expected
        statements.append(Expected(label, piece.state, python, effects, piece.varies))
    used = {name: names(name) for piece in pieces for name in sorted(piece.expected.assigned)}
    workdir, absolute = str(surroundings.workdir), list(surroundings.absolute)
    changed, versions = sorted(surroundings.changed), recording.versions
    return Expectations(statements, used, list(args), workdir, absolute, versions, changed=changed)


def save(
    expectations: Expectations,
    recording: Recording,
    surroundings: Surroundings,
    inputs: Sequence[Path],
    folder: Path,
) -> None:
    """`inputs` are the files that the port reads, relative to the root of `surroundings`."""
    (folder / "values").mkdir(parents=True)
    numbers: dict[bytes, int] = {}

    def kept(number: int, is_value: bool = True) -> int:
        source = recording.path(number)
        with source.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").digest()
        if digest not in numbers:
            numbers[digest] = len(numbers) + 1
            target = folder / "values" / str(len(numbers))
            if not is_value:
                shutil.copyfile(source, target)
                return len(numbers)
            write_value(value := read_recorded(source), target)
            if target.stat().st_size > MOST_BYTES and (short := sketched(value)):
                write_value(short, target)
        return numbers[digest]

    def renumbered(effects: Effects, in_python: bool) -> Effects:
        files = {p: n for p, n in effects.written.items() if Path(p).suffix.lower() not in PICTURES}
        return replace(
            effects,
            assigned={name: kept(number) for name, number in effects.assigned.items()},
            shown=[kept(number) for number in effects.shown] if in_python else [],
            texts=effects.texts if in_python else [effects.printed],
            written={path: kept(number, False) for path, number in files.items()},
            marks=kept(effects.marks, False) if effects.marks and in_python else None,
        )

    statements = [
        replace(one, effects=renumbered(one.effects, one.state == "python"))
        for one in expectations.statements
    ]
    written = [path for one in recording.statements for path in one.effects.written]
    places = [expectations.workdir, *(os.path.dirname(f"/{path}") for path in inputs)]  # noqa: PTH120
    base = Path(os.path.commonpath(places))
    for path in inputs:
        target = folder / "inputs" / Path("/", path).relative_to(base)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(surroundings.root / path, target)
    folders = {str(Path(p).parent) for p in written if surroundings.place(p).parent.is_dir()}
    folders |= {one.moves_to for one in recording.statements if one.moves_to}
    whole = replace(expectations, statements=statements, base=str(base), folders=sorted(folders))
    content = asdict(whole)
    # A line for each statement keeps the file's changes easy to review.
    lines = ",\n".join(json.dumps(one) for one in content.pop("statements"))
    head = json.dumps({"format": FORMAT, **content})[:-1]
    (folder / INDEX).write_text(f'{head}, "statements": [\n{lines}\n]}}\n', encoding="utf-8")


def load(folder: Path, root: Path) -> tuple[Expectations, Surroundings]:
    """The expectations in `folder`, with their input files laid out below `root`."""
    content = read_versioned(folder / INDEX, FORMAT)
    del content["format"]
    content["statements"] = [
        Expected(**one | {"effects": Effects(**one["effects"])}) for one in content["statements"]
    ]
    expectations = Expectations(**content)
    absolute, changed = tuple(expectations.absolute), frozenset(expectations.changed)
    surroundings = Surroundings(root, Path(expectations.workdir), absolute, changed)
    if (folder / "inputs").is_dir():
        shutil.copytree(folder / "inputs", surroundings.place(expectations.base))
    for place in (".", *expectations.folders):
        surroundings.place(place).mkdir(parents=True, exist_ok=True)
    return expectations, surroundings
