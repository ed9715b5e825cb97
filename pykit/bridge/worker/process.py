"""The process that runs R and scikit-learn-extra, and the wire format that it speaks.

The reference environment's Python runs this file by path, so it imports nothing of pykit.
A message is a length, a JSON header and the ``.npy`` buffers that the header refers to.
R's vectors travel as ``{"$": kind, ...}``, so nothing about their type is guessed.
"""

from __future__ import annotations

import importlib.metadata
import io
import json
import os
import shutil
import signal
import struct
import sys
import threading
import time
import warnings
from types import SimpleNamespace
from typing import IO, Any

import numpy as np

R_MISSING_INTEGER = -(2**31)
# R has no 64-bit integer: these travel as doubles with this attribute, and return as integers.
WIDE_INTEGER = "pykit.integer"


def send(stream: IO[bytes], message: Any) -> None:
    buffers: list[memoryview] = []

    def detach(array: np.ndarray) -> dict[str, int]:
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
            return np.load(io.BytesIO(buffers[item["$buffer"]]), allow_pickle=False)
        return item

    return json.loads(body, object_hook=attach)


class EmbeddedR:
    def __init__(self, scripts: str) -> None:
        from rpy2 import rinterface
        from rpy2.rinterface_lib import embedded

        embedded.set_initoptions(("pykit", "--quiet", "--no-save", "--no-restore"))
        rinterface.initr()
        self.ri, self.scripts = rinterface, scripts
        self.base = rinterface.baseenv
        self.bridge = self.base["new.env"](parent=rinterface.globalenv)
        self.base["sys.source"](f"{scripts}/bridge.R", envir=self.bridge)

    def call(self, files: list[str], function: str, arguments: Any) -> dict[str, Any]:
        paths = self.ri.StrSexpVector([f"{self.scripts}/{name}.R" for name in files])
        reply = self.from_r(self.bridge["guarded_call"](paths, function, self.to_r(arguments)))
        reply = dict(zip(reply["names"], reply["items"], strict=True))
        return {
            "value": reply["value"],
            "warnings": reply["warnings"]["values"],
            "error": "\n".join(reply["error"]["values"]) if reply["error"] else None,
        }

    def to_r(self, item: Any) -> Any:
        ri = self.ri
        if item is None:
            return ri.NULL
        kind = item["$"]
        if kind == "list":
            value = self.base["list"](*[self.to_r(child) for child in item["items"]])
            if item["names"]:
                value.do_slot_assign("names", ri.StrSexpVector(item["names"]))
            return self.bridge["as_frame"](value) if item["frame"] else value
        if kind == "character":
            return ri.StrSexpVector([ri.NA_Character if v is None else v for v in item["values"]])
        shape, flat = item["values"].shape, item["values"].ravel(order="F")
        vector = ri.FloatSexpVector if flat.dtype == np.float64 else ri.IntSexpVector
        value = vector.from_memoryview(memoryview(flat)) if flat.size else vector([])
        if kind == "logical":
            value = self.base["as.logical"](value)
        elif kind == "wide":
            value.do_slot_assign(WIDE_INTEGER, ri.BoolSexpVector([True]))
        elif kind == "factor":
            value = self.bridge["as_factor"](value, self.to_r(item["levels"]), item["ordered"])
        if len(shape) > 1:
            value.do_slot_assign("dim", ri.IntSexpVector(shape))
        return value

    def from_r(self, value: Any) -> Any:
        types = self.ri.RTYPES
        if value.typeof == types.NILSXP:
            return None
        attributes = set(value.list_attrs())
        classes = set(value.do_slot("class")) if "class" in attributes else set()
        if value.typeof == types.VECSXP:
            names = list(value.do_slot("names")) if "names" in attributes else None
            items = [self.from_r(child) for child in value]
            return {"$": "list", "names": names, "items": items, "frame": "data.frame" in classes}
        if value.typeof == types.STRSXP:
            strings = [None if v is self.ri.NA_Character else v for v in value]
            return {"$": "character", "values": strings}
        kinds = {types.REALSXP: "double", types.INTSXP: "integer", types.LGLSXP: "logical"}
        if value.typeof not in kinds:
            raise TypeError(f"R returned a {value.typeof.name}; return plain vectors and lists")
        kind = "wide" if WIDE_INTEGER in attributes else kinds[value.typeof]
        dtype = np.float64 if value.typeof == types.REALSXP else np.int32
        # Not value.memoryview(): it drops a reference to None, which in time aborts Python 3.11.
        memory = SimpleNamespace(__array_interface__=value.__array_interface__)
        values = np.array(memory, dtype).ravel(order="F") if len(value) else np.empty(0, dtype)
        if "dim" in attributes:
            values = values.reshape(tuple(value.do_slot("dim")), order="F")
        if "factor" in classes:
            levels = self.from_r(value.do_slot("levels"))
            ordered = "ordered" in classes
            return {"$": "factor", "values": values, "levels": levels, "ordered": ordered}
        return {"$": kind, "values": values}


def fit_medoids(data: np.ndarray, options: dict[str, Any]) -> dict[str, Any]:
    from sklearn_extra.cluster import KMedoids

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        fit = KMedoids(**options).fit(data)
    value = {"medoids": fit.medoid_indices_, "labels": fit.labels_, "steps": int(fit.n_iter_)}
    return {"value": value, "warnings": [str(w.message) for w in caught]}


def library_version(module: str, distribution: str) -> dict[str, Any]:
    importlib.import_module(module)
    return {"value": importlib.metadata.version(distribution)}


def end_with(parent: int, scratch: str) -> None:
    # Polled, because the kernel's parent-death signal fires when the parent *thread* ends.
    while os.getppid() == parent:
        time.sleep(0.1)
    shutil.rmtree(scratch, ignore_errors=True)
    os.killpg(0, signal.SIGKILL)


def serve(scripts: str, parent: int, scratch: str) -> None:
    # R and C code print on descriptor 1 and may read 0, so the wire moves out of their way.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    threading.Thread(target=end_with, args=(parent, scratch), daemon=True).start()
    r = None
    try:
        while True:
            request = receive(requests)
            task = request.pop("task")
            try:
                if task == "r":
                    r = r or EmbeddedR(scripts)
                    reply = r.call(**request)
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
    serve(sys.argv[1], int(sys.argv[2]), sys.argv[3])
