"""Running short of memory or disk, said plainly and as early as can be."""

from __future__ import annotations

import contextlib
import errno
import math
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from pykit.core.errors import InputError

# Less is not worth the time that asking takes.
_SMALL_BYTES = 100e6
_FULL_BYTES = 1 << 16


def require_memory(size: float, job: str, way_out: str) -> None:
    """Refuse a `job` of `size` bytes now, where later the system might kill the process."""
    if size > _SMALL_BYTES and size > (free := free_memory()):
        raise InputError(
            f"{job} would take {size / 1e9:,.1f} GB of memory, and {max(free, 0) / 1e9:,.1f} GB "
            f"is free; {way_out}"
        )


def free_memory() -> float:
    """The least that the machine, a container's limit and ``ulimit -v`` leave. Linux only."""
    machine = _number("/proc/meminfo", "MemAvailable:") + _number("/proc/meminfo", "SwapFree:")
    mapped = 1024 * _number("/proc/self/status", "VmSize:")
    rooms = [1024 * machine, _number("/proc/self/limits", "Max address space") - mapped]
    for folder, limit, used in (
        ("/sys/fs/cgroup", "memory.max", "anon"),
        ("/sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss"),
    ):
        rooms.append(_number(f"{folder}/{limit}", "") - _number(f"{folder}/memory.stat", used))
    return min((room for room in rooms if not math.isnan(room)), default=math.inf)


def _number(file: str, label: str) -> float:
    """The number after `label` at the start of a line, or NaN."""
    with contextlib.suppress(OSError):
        if found := re.search(rf"^{label}\s*(\d+)", Path(file).read_text("latin-1"), re.MULTILINE):
            return float(found[1])
    return math.nan


@contextlib.contextmanager
def naming_full_disk(path: str | os.PathLike[str]) -> Iterator[None]:
    """Name `path` if writing there fails for lack of room, which each library words its own way."""
    try:
        yield
    except Exception as error:
        code = getattr(error, "errno", None)
        if code not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            if isinstance(error, InputError) or not _is_full(Path(path)):
                raise
            code = errno.ENOSPC
        named = getattr(error, "filename", None)
        if isinstance(named, str) and Path(path).absolute().parent not in Path(named).parents:
            raise  # it names a place of its own, which may be on another disk
        raise OSError(code, os.strerror(code), os.fspath(path)) from error


def name_full_scratch(error: BaseException) -> None:
    """A failed write names no file. If the temporary folder is full, have `error` name that."""
    if isinstance(error, OSError) and error.errno == errno.ENOSPC and not error.filename:
        with contextlib.suppress(OSError):
            if _is_full(Path(scratch := tempfile.gettempdir())):
                error.filename = scratch


def _is_full(path: Path) -> bool:
    nearest = next(place for place in (path, *path.absolute().parents) if place.exists())
    usage = shutil.disk_usage(nearest)
    return usage.free < _FULL_BYTES < usage.total  # some remote disks report no size
