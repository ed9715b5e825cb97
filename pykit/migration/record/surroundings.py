"""The files around a script as they were before it ran, and scratch copies to run its port in.

A copy keeps each file at its whole path below a scratch root, so that ``../`` still works.
"""

from __future__ import annotations

import itertools
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pykit.migration.record.recording import Recording

MOST_FILES = 20_000
# A folder of no more than this is copied whole. Of a larger one, unnamed files are only linked.
_FEW_FILES, _FEW_BYTES = 500, 50 * 2**20
_STRING = re.compile(r""""([^"\n]{1,500})"|'([^'\n]{1,500})'""")
_PROJECT_MARK = ".here"
_TOOLS = ("__pycache__", "node_modules", "renv", "venv")


@dataclass(frozen=True)
class Surroundings:
    """`root` holds the files. `absolute` are the script's strings that are whole paths.

    `changed` are the files that it made, changed or removed, however it came by their paths.
    """

    root: Path
    workdir: Path
    absolute: tuple[str, ...] = ()
    changed: frozenset[str] = frozenset()

    def place(self, path: str | Path) -> Path:
        """Where one of the user's paths is in this copy."""
        whole = Path(os.path.normpath(self.workdir / os.path.expanduser(path)))  # noqa: PTH111
        return self.root / whole.relative_to(whole.anchor)

    def copied_to(self, root: Path) -> Surroundings:
        """A fresh copy, in which no file has been read yet."""
        shutil.rmtree(root, ignore_errors=True)
        shutil.copytree(self.root, root, symlinks=True)
        for path in _files_in(root):
            os.utime(path, (0, path.lstat().st_mtime), follow_symlinks=False)
        return replace(self, root=root)

    def read_files(self) -> list[Path]:
        """The files that have been read since the copy was made, relative to `root`."""
        return [p.relative_to(self.root) for p in _files_in(self.root) if p.lstat().st_atime > 0]

    def named_files(self, code: str) -> list[Path]:
        """The files that `code` names, relative to `root`. Not every disk notes what is read."""
        names = {Path(text).name for text in _strings(code)} | {_PROJECT_MARK}
        return [p.relative_to(self.root) for p in _files_in(self.root) if p.name in names]

    def redirected(self, text: str) -> str:
        """`text`, a path or R code, with the whole paths in it leading into this copy."""
        if not self.absolute:
            return text
        spelled = "|".join(map(re.escape, sorted(self.absolute, key=len, reverse=True)))
        return re.sub(
            rf"""(?:^|(?<=["']))(?:{spelled})""",
            lambda found: f"{self.root}{os.path.expanduser(found[0])}",  # noqa: PTH111
            text,
        )

    def diverted(self, value: Any) -> Any:
        """`value`, unless it is the whole path of a `changed` file: then its place in this copy."""
        if not (isinstance(value, str | Path) and (path := str(value)).startswith(("/", "~/"))):
            return value
        if os.path.normpath(os.path.expanduser(path)) not in self.changed:  # noqa: PTH111
            return value
        self.place(path).parent.mkdir(parents=True, exist_ok=True)
        return type(value)(self.place(path))

    def after(self, recording: Recording) -> Surroundings:
        """With the files that the script turned out to use, as they were before it did."""
        changed = {path for one in recording.statements for path in one.effects.written}
        for file in recording.files:
            place, real = self.place(file.path), Path(file.path)
            if file.changes or file.existed != os.path.exists(real):  # noqa: PTH110
                changed.add(file.path)
            if file.outside and os.path.isdir(real.parent) and not os.path.lexists(place):  # noqa: PTH112
                place.parent.mkdir(parents=True, exist_ok=True)
                if file.before:
                    shutil.copyfile(recording.path(file.before), place)
                elif file.existed:
                    place.symlink_to(real)
        # A port would write through a link.
        for place in filter(Path.is_symlink, map(self.place, changed)):
            place.unlink()
        folders = {one.moves_to for one in recording.statements if one.moves_to}
        for folder in folders:
            self.place(folder).mkdir(parents=True, exist_ok=True)
        # What marks a project's folder may be hidden, or outside the copy.
        for project in map(self.place, recording.projects):
            project.mkdir(parents=True, exist_ok=True)
            if not os.path.lexists(project / _PROJECT_MARK):
                (project / _PROJECT_MARK).touch()
        return replace(self, changed=frozenset(changed | folders))


def take_surroundings(
    code: str, args: Sequence[str], workdir: Path, root: Path
) -> tuple[Surroundings, list[Path]]:
    """Copy what the script may use into `root`. Also gives the places where it may write."""
    strings = [*_strings(code), *args]
    absolute = tuple(text for text in dict.fromkeys(strings) if _is_whole_path(text))
    surroundings = Surroundings(root, workdir, absolute)
    outside = [text for text in strings if text in absolute or text.startswith("..")]
    places = [workdir, *(Path(os.path.normpath(workdir / Path(t).expanduser())) for t in outside)]
    places = [place for place in dict.fromkeys(places) if place.parent.is_dir()]
    found = (
        path
        for place in places
        for path in _files_at(place, surroundings)
        if root not in path.parents
    )
    files = list(dict.fromkeys(itertools.islice(found, MOST_FILES)))
    few = len(files) <= _FEW_FILES and sum(f.stat().st_size for f in files) <= _FEW_BYTES
    stems = {Path(text).stem for text in strings}
    for path in files:
        if (few or path.stem in stems) and os.access(path, os.R_OK):
            shutil.copyfile(path, surroundings.place(path))
        else:
            surroundings.place(path).symlink_to(path)
    return surroundings, places


def _strings(code: str) -> list[str]:
    return [
        double or single for double, single in _STRING.findall(code) if "\0" not in double + single
    ]


def _is_whole_path(text: str) -> bool:
    """A lone ``/data`` is more likely the tail of a path that the script pastes together."""
    if not text.startswith(("/", "~/")) or text.startswith(("/dev/", "/proc/")):
        return False
    path = Path(text).expanduser()
    return len(path.parts) > 2 and os.path.isdir(path.parent)  # noqa: PTH112


def _files_at(place: Path, surroundings: Surroundings) -> Iterator[Path]:
    """Also makes their folders in the copy. A file brings its namesakes, as a shapefile needs."""
    surroundings.place(place.parent).mkdir(parents=True, exist_ok=True)
    if not place.is_dir():
        yield from (p for p in place.parent.iterdir() if p.stem == place.stem and p.is_file())
        return
    for folder, folders, names in os.walk(place):
        folders[:] = [
            name
            for name in sorted(folders)
            if name[0] != "."
            and name not in _TOOLS
            and Path(folder, name) != surroundings.root.parent
        ]
        surroundings.place(folder).mkdir(parents=True, exist_ok=True)
        yield from (path for name in sorted(names) if (path := Path(folder, name)).is_file())
        for linked in (Path(folder, name) for name in folders if Path(folder, name).is_symlink()):
            if not Path(folder).resolve().is_relative_to(linked.resolve()):
                yield from _files_at(linked, surroundings)


def _files_in(root: Path) -> Iterator[Path]:
    return (Path(folder, name) for folder, _, names in os.walk(root) for name in names)
