"""The process that runs R and scikit-learn-extra, and the wire format that it speaks.

The reference environment's Python runs this file by path, so it imports nothing of pykit.
A message is a length, a JSON header and the ``.npy`` buffers that the header refers to.
R's values do not pass through here: R reads them from the scratch folder and leaves its own there.
"""

from __future__ import annotations

import contextlib
import ctypes
import importlib
import io
import json
import os
import shutil
import signal
import struct
import subprocess
import sys
import threading
import time
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

# NumPy is imported only for a message with an array, so that R starts sooner on both sides.
if TYPE_CHECKING:
    import numpy as np


def send(stream: IO[bytes], message: Any) -> None:
    buffers: list[memoryview] = []

    def detach(array: np.ndarray) -> dict[str, int]:
        import numpy as np

        file = io.BytesIO()
        np.save(file, array, allow_pickle=False)
        buffers.append(file.getbuffer())
        return {"$buffer": len(buffers) - 1}

    body = json.dumps(message, default=detach).encode()
    parts = [memoryview(body), *buffers]
    stream.write(struct.pack(f"<{len(parts) + 1}Q", len(parts), *map(len, parts)))
    for part in parts:
        stream.write(part)
    stream.flush()


def receive(stream: IO[bytes]) -> Any:
    def read(size: int) -> bytes:
        data = stream.read(size)
        if len(data) < size:
            raise EOFError
        return data

    (count,) = struct.unpack("<Q", read(8))
    body, *buffers = [read(size) for size in struct.unpack(f"<{count}Q", read(8 * count))]

    def attach(item: dict[str, Any]) -> Any:
        if "$buffer" in item:
            import numpy as np

            return np.load(io.BytesIO(buffers[item["$buffer"]]), allow_pickle=False)
        return item

    return json.loads(body, object_hook=attach)


class EmbeddedR:
    """R inside this process, answering with the functions of `server`."""

    def __init__(self, scripts: str, server: str, scratch: str, *packages: str) -> None:
        if sys.flags.isolated:  # pykit's own environment
            _spare_rpy2_the_search(Path(sys.prefix, "lib", "R"))
        from rpy2 import rinterface
        from rpy2.rinterface_lib import embedded, openrlib

        embedded.set_initoptions(("pykit", "--quiet", "--no-save", "--no-restore"))
        # Without rpy2's callbacks R prints, asks and quits as Rscript does.
        rinterface.initr(interactive=False, _want_setcallbacks=False)
        # rpy2 leaves R's messages mixed with its output; they belong on standard error.
        fdopen = ctypes.CDLL(None).fdopen
        fdopen.restype = ctypes.c_void_p
        openrlib.rlib.R_Consolefile = openrlib.ffi.cast("FILE *", fdopen(2, b"a"))
        base = rinterface.baseenv
        loader = base["new.env"](parent=base)
        base["sys.source"](f"{scripts}/bridge/serve.R", envir=loader)
        self.respond = loader["responder"](scripts, server, scratch, *packages)


def _spare_rpy2_the_search(home: Path) -> None:
    """rpy2 would start R three more times, to learn where it is and what its launcher sets."""
    from rpy2 import situation

    os.environ["R_HOME"] = str(home)
    for part in ("share", "include", "doc"):
        os.environ[f"R_{part.upper()}_DIR"] = str(home / part)
    situation.r_ld_library_path_from_subprocess = lambda _: os.environ.get("LD_LIBRARY_PATH", "")
    importlib.import_module("rpy2.rinterface")._getrenvvars = tuple  # type: ignore[attr-defined]


class SeparateR:
    """The same in the user's own Rscript. Each side wakes the other through a named pipe."""

    def __init__(
        self, rscript: str, scripts: str, server: str, scratch: str, *packages: str
    ) -> None:
        self.asked, self.answered = Path(scratch, "asked"), Path(scratch, "answered")
        os.mkfifo(self.asked)
        os.mkfifo(self.answered)
        start = f"{scripts}/bridge/serve.R"
        self.process = subprocess.Popen([rscript, start, scripts, server, scratch, *packages])
        threading.Thread(target=self._end_with_r, daemon=True).start()

    def respond(self) -> None:
        self.asked.write_bytes(b"\n")
        if not self.answered.read_bytes():
            self._end_with_r()

    def _end_with_r(self) -> None:
        os._exit(self.process.wait() % 256)


def fit_medoids(data: np.ndarray, options: dict[str, Any]) -> dict[str, Any]:
    from sklearn_extra.cluster import KMedoids

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        fit = KMedoids(**options).fit(data)
    value = {"medoids": fit.medoid_indices_}
    return {"value": value, "warnings": [str(w.message) for w in caught]}


def library_version(module: str, distribution: str) -> dict[str, Any]:
    from importlib.metadata import version

    importlib.import_module(module)
    return {"value": version(distribution)}


def end_with(parent: int, scratch: str) -> None:
    # Polled, because the kernel's parent-death signal fires when the parent *thread* ends.
    while os.getppid() == parent:
        time.sleep(0.1)
    shutil.rmtree(scratch, ignore_errors=True)
    os.killpg(0, signal.SIGKILL)


def serve(scripts: str, parent: int, scratch: str, rscript: str) -> None:
    # R and C code print on descriptor 1 and may read 0, so the wire moves out of their way.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(os.open(f"{scratch}/printed", os.O_WRONLY | os.O_APPEND), 1)
    threading.Thread(target=end_with, args=(parent, scratch), daemon=True).start()
    r: EmbeddedR | SeparateR | None = None

    def started(server: str, packages: Sequence[str] = ()) -> EmbeddedR | SeparateR:
        where = (scripts, server, scratch, *packages)
        return SeparateR(rscript, *where) if rscript else EmbeddedR(*where)

    try:
        while True:
            request = receive(requests)
            task = request.pop("task")
            if task == "prepare":
                with contextlib.suppress(Exception):  # the call that needs it will say why
                    r = started(**request)
                continue
            try:
                if task == "r":
                    r = r or started(**request)
                    r.respond()
                    reply: dict[str, Any] = {"value": None}
                elif task == "medoids":
                    reply = fit_medoids(**request)
                else:
                    reply = library_version(**request)
            except Exception as error:
                reply = {"error": f"{type(error).__name__}: {error}"}
            send(replies, reply)
    except (EOFError, BrokenPipeError):
        shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    serve(sys.argv[1], int(sys.argv[2]), sys.argv[3], sys.argv[4])
