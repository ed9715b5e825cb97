"""The scripts of a folder, parsed by R and not run."""

from __future__ import annotations

import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from pykit.bridge.environment import R_SCRIPTS
from pykit.core.errors import EngineError, InputError
from pykit.migration.migrate import code_of
from pykit.migration.record.syntax import Call, Syntax, from_json, walk, words_in
from pykit.parity.scripts.notebook import NOTEBOOK_SUFFIXES
from pykit.parity.scripts.r_side import find_r

_LIBRARIES = {"renv", "packrat", "node_modules"}


@dataclass(frozen=True)
class Parsed:
    """`missing` are those of its `packages` that this R lacks."""

    path: Path
    statements: list[Syntax]
    packages: list[str]
    missing: list[str]
    error: str | None

    def sources(self, other: Parsed) -> bool:
        calls = (p for one in self.statements for p in walk(one) if isinstance(p, Call))
        given = {text for call in calls if call.name == "source" for text in words_in(call)}
        return other is not self and any(Path(text).name == other.path.name for text in given)


def read_scripts(place: Path, encoding: str | None, rscript: str | None) -> list[Parsed]:
    """One script, or all below a folder in the order of their names."""
    if not place.exists():
        raise InputError(f"there is no script or folder at {place}")
    paths = [place] if place.is_file() else sorted(filter(_is_script, place.rglob("*")))
    paths = [path for path in paths if not _is_hidden(path.relative_to(place))]
    if not paths:
        raise InputError(f"{place} holds no .R, .Rmd or .qmd file")
    program, variables = find_r(rscript)
    with tempfile.TemporaryDirectory() as scratch:
        for number, path in enumerate(paths):
            Path(scratch, str(number)).write_text(code_of(path, encoding, rscript)[1], "utf-8")
        command = [program, str(R_SCRIPTS / "recorder" / "read.R"), *map(str, range(len(paths)))]
        done = subprocess.run(command, cwd=scratch, env=variables, capture_output=True)
    if done.returncode:
        raise EngineError(f"R could not read the scripts: {done.stderr.decode(errors='replace')}")
    lines = done.stdout.decode(errors="replace").split("\n")[-len(paths) - 1 : -1]
    found = [json.loads(line, strict=False) for line in lines]
    return [
        Parsed(path, **one | {"statements": list(map(from_json, one["statements"]))})
        for path, one in zip(paths, found, strict=True)
    ]


def _is_script(path: Path) -> bool:
    return path.suffix.lower() in (".r", *NOTEBOOK_SUFFIXES) and path.is_file()


def _is_hidden(path: Path) -> bool:
    return any(part[0] == "." or part in _LIBRARIES for part in path.parts)
