"""Running a script in a scratch copy of its folder."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pykit.bridge.processes import guarded
from pykit.core.errors import InputError

_MOST_BYTES = 4 * 2**30
# Tools' folders, which are large and hold no data, are linked and not copied.
_LINKED = {".git", ".venv", "venv", "renv", "node_modules"}
_UPWARD_PATH = re.compile(r"""["'](\.\./[^"'\n]{1,200})["']""")
_SHOWN_OUTPUT = 20_000


@dataclass(frozen=True)
class Ending:
    """What a script printed last, and why it failed if it did."""

    output: str
    failure: str | None

    @property
    def reason(self) -> str:
        last = self.output.strip().splitlines()[-1:]
        return "; its last words were: ".join([self.failure or "it left nothing to read", *last])


class Copies:
    """Copies under `root`, each at its whole path, so that relative paths lead where they did."""

    def __init__(self, root: Path, scratch: Path) -> None:
        self.root, self._scratch, self._bytes = root, scratch, 0

    def place(self, path: Path) -> Path:
        return self.root / path.relative_to(path.anchor)

    def add_for(self, script: Path, folder: Path) -> None:
        """The working folder, the script, and what the script names above that folder."""
        self.add(folder)
        self.add(script)
        for name in _UPWARD_PATH.findall(script.read_text("utf-8", "replace")):
            path = Path(os.path.normpath(folder / name))
            if path.exists() and not folder.is_relative_to(path):
                self.add(path)
            elif path.parent.is_dir():
                self.place(path.parent).mkdir(parents=True, exist_ok=True)

    def add(self, path: Path) -> None:
        copy = self.place(path)
        if path == self._scratch or path.name == "__pycache__" or copy.is_symlink():
            return
        copy.parent.mkdir(parents=True, exist_ok=True)
        if path.is_file() and not copy.exists():
            self._bytes += path.stat().st_size
            if self._bytes > _MOST_BYTES:
                raise InputError(
                    f"each script runs in a copy of its folder, which with {path} holds over "
                    "4 GB; put the scripts and their data in a folder of their own"
                )
            shutil.copy2(path, copy)
        elif path.is_dir() and path.name in _LINKED and not copy.exists():
            copy.symlink_to(path)
        elif path.is_dir() and not (
            path.is_symlink() and path.parent.resolve().is_relative_to(path.resolve())
        ):
            copy.mkdir(exist_ok=True)
            for entry in path.iterdir():
                self.add(entry)


def states(root: Path) -> dict[Path, tuple[int, int]]:
    files = ((path, path.stat()) for path in root.rglob("*") if path.is_file())
    return {path: (state.st_size, state.st_mtime_ns) for path, state in files}


def written(root: Path, before: dict[Path, tuple[int, int]], *folders: Path) -> dict[str, Path]:
    """The files that have changed since `states`, each named from the nearest of `folders`."""
    changed = sorted(path for path, _ in states(root).items() - before.items())
    return {min((os.path.relpath(path, x) for x in folders), key=len): path for path in changed}


def run(
    command: Sequence[str | Path],
    folder: Path,
    variables: Mapping[str, str],
    log: Path,
    timeout: float | None,
    *,
    timed_until: Path | None = None,
) -> Ending:
    """The time limit lapses once the file `timed_until` exists."""
    status: int | None
    with (
        log.open("wb") as output,
        guarded(
            command, variables, cwd=folder, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        ) as process,
    ):
        try:
            status = process.wait(timeout)
        except subprocess.TimeoutExpired:
            status = process.wait() if timed_until and timed_until.exists() else None
    failure = f"it ended with exit status {status}" if status else None
    if status is None:
        failure = f"it was still running after {timeout:g} s"
    with log.open("rb") as printed:
        printed.seek(max(0, log.stat().st_size - _SHOWN_OUTPUT))
        return Ending(printed.read().decode(errors="replace"), failure)
