"""Results that appear whole or not at all, and never at the cost of someone else's file."""

from __future__ import annotations

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from pykit.core.errors import InputError
from pykit.core.resources import naming_full_disk

# A hidden folder beside the results: the list of files that pykit wrote, a lock and work in hand.
LEDGER = ".pykit-results"
_MANIFEST = f"{LEDGER}/manifest.json"
_VERSION = 1
# Manifests of release 0.1.0 name no command, but each command wrote a file that no other did.
_COMMAND_BY_FILE = {
    "model.json": "segment",
    "shares.csv": "assign",
    "zones.csv": "kde",
    "incentives.csv": "flow",
}
_FILE_ENDING = re.compile(
    r"\.(csv|tsv|txt|xls[xmb]?|ods|parquet|feather|(geo)?json|toml|html?|md|pdf|docx|pptx|png|svg"
    r"|jpe?g|tiff?|gpkg|shp|rds|rda(ta)?|sav|dta|pkl|pickle|zip|gz|py|ipynb)",
    re.IGNORECASE,
)

Inputs = Iterable[str | PathLike[str]]


class _Manifest(NamedTuple):
    """The command that last wrote in a folder, and the fingerprint of each of its files."""

    command: str | None
    files: dict[str, str]


@contextmanager
def result_folder(
    path: str | PathLike[str], *, command: str, inputs: Inputs = ()
) -> Iterator[Path]:
    """Yield an empty folder to write in; on success its contents replace `command`'s in `path`.

    Only files that this command wrote there, and that nobody has edited since, are removed. If
    the results would replace any other file or one of the run's `inputs`, or if the folder holds
    another command's results, nothing changes and `InputError` says why. Two runs into one
    folder take turns.

    >>> with result_folder("out", command="example") as staging:
    ...     _ = (staging / "note.txt").write_text("whole")
    >>> Path("out/note.txt").read_text()
    'whole'
    """
    from filelock import FileLock

    check_folder(path, [], command=command)
    folder = Path(path).expanduser().resolve()
    work = folder / LEDGER / "work"
    with naming_full_disk(folder):
        work.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(work.with_name("lock")):
        shutil.rmtree(work, ignore_errors=True)  # left by a run that was killed
        try:
            with naming_full_disk(folder):
                (work / "new").mkdir(parents=True)
                yield work / "new"
                _publish(folder, work, command, inputs)
        finally:
            shutil.rmtree(work, ignore_errors=True)


def check_folder(
    path: str | PathLike[str], names: Iterable[str], *, command: str, inputs: Inputs = ()
) -> None:
    """Refuse now, before long work, if results with these names could not go in `path`.

    Leave a file that will be written back unchanged, such as a spec, out of `names` and `inputs`.
    """
    folder = Path(path).expanduser().absolute()
    if _FILE_ENDING.fullmatch(folder.suffix) and not folder.is_dir():
        raise InputError(
            f"results are saved in a folder, but {folder.name} is a file's name; "
            f"give a name such as {folder.stem}"
        )
    nearest = next(place for place in (folder, *folder.parents) if os.path.lexists(place))
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, so results cannot go in it; choose another folder")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise InputError(f"no permission to write in {nearest}; choose another folder")
    ours = _replaceable(folder, command)
    _refuse_inputs(folder, ours, inputs)
    _refuse(folder, [name for name in names if name not in ours and _is_taken(folder, name)])


@contextmanager
def whole_file(path: str | PathLike[str]) -> Iterator[Path]:
    """Yield a path to write to, with the same ending; on success it replaces the file `path`."""
    target = Path(path).expanduser().resolve()
    if target.is_dir():
        raise InputError(f"{path} is a folder; give a file's name")
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".pykit-{secrets.token_hex(4)}{target.suffix}")
    try:
        with naming_full_disk(target):
            yield draft
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _publish(folder: Path, work: Path, command: str, inputs: Inputs) -> None:
    new, old = work / "new", work / "old"
    written = {
        file.relative_to(new).as_posix(): _fingerprint(file)
        for file in sorted(new.rglob("*"))
        if file.is_file()
    }
    ours = _replaceable(folder, command)
    _refuse_inputs(folder, [name for name in ours if written.get(name) != ours[name]], inputs)
    theirs = [name for name in written if name not in ours and _is_taken(folder, name)]
    _refuse(folder, [name for name in theirs if _fingerprint(folder / name) != written[name]])
    # A file of theirs that already has the right content stays theirs.
    files = {name: mark for name, mark in written.items() if name not in theirs}
    (new / LEDGER).mkdir()
    manifest = {"version": _VERSION, "command": command, "files": files}
    (new / _MANIFEST).write_text(json.dumps(manifest, indent=1))

    # In this order even a power cut mixes no two runs, and leaves every file in its manifest.
    leaving = [*ours, _MANIFEST] if (folder / _MANIFEST).exists() else list(ours)
    moves = [(folder / name, old / name) for name in leaving]
    moves += [(new / name, folder / name) for name in (_MANIFEST, *files)]
    _rename_all(moves, work / "moves.json")
    for name in ours:
        for emptied in Path(name).parents[:-1]:
            with suppress(OSError):
                (folder / emptied).rmdir()


def _rename_all(moves: list[tuple[Path, Path]], plan: Path) -> None:
    plan.write_text(json.dumps(moves, default=str))
    command = [sys.executable, "-I", "-S", str(Path(__file__).with_name("swap.py")), str(plan)]
    mover = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True)
    try:
        _, complaint = mover.communicate()
    finally:
        mover.wait()  # also after Ctrl-C, or its files would be cleared from under it
    if mover.returncode:
        raise OSError(f"could not put the results in place: {complaint.strip()}")


def _read_manifest(folder: Path) -> _Manifest:
    try:
        manifest = json.loads((folder / _MANIFEST).read_bytes())
        version, files = manifest["version"], dict(manifest.get("files", {}))
    except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
        return _Manifest(None, {})  # with no record, every file counts as someone else's
    if version != _VERSION:
        raise InputError(f"another version of pykit wrote {folder}; choose another folder")
    inside = {
        name: mark
        for name, mark in files.items()
        if not Path(name).anchor and ".." not in Path(name).parts
    }
    by_file = (command for name, command in _COMMAND_BY_FILE.items() if name in files)
    return _Manifest(manifest.get("command") or next(by_file, "migrate"), inside)


def _replaceable(folder: Path, command: str) -> dict[str, str]:
    """The files of the folder's last run that are as it left them, with their fingerprints."""
    earlier, files = _read_manifest(folder)
    intact = {name: mark for name, mark in files.items() if _fingerprint(folder / name) == mark}
    if intact and earlier != command:
        raise InputError(
            f"{folder} holds the results of `pykit {earlier}`, which those of `pykit {command}` "
            "would replace; choose another folder"
        )
    return intact


def _fingerprint(file: Path) -> str | None:
    """Size and checksum, which survive a copy as dates do not. None for all but a plain file."""
    if file.is_symlink() or not file.is_file():
        return None
    checksum = 0
    with file.open("rb") as stream:
        while block := stream.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
        return f"{stream.tell()}:{checksum:08x}"


def _is_taken(folder: Path, name: str) -> bool:
    return os.path.lexists(folder / name) or any(
        (folder / parent).is_file() for parent in Path(name).parents
    )


def _refuse_inputs(folder: Path, leaving: Iterable[str], inputs: Inputs) -> None:
    read = [path for each in inputs if (path := Path(each).expanduser()).exists()]
    for name in leaving:
        if any((folder / name).samefile(path) for path in read):
            raise InputError(
                f"{folder / name} is an input of this run, whose results would replace it; "
                "choose another folder"
            )


def _refuse(folder: Path, names: list[str]) -> None:
    if names:
        it, was = ("it", "was") if len(names) == 1 else ("them", "were")
        raise InputError(
            f"{folder} holds {', '.join(names)}, which pykit did not write or which {was} edited "
            f"since; move {it} or choose another folder"
        )
