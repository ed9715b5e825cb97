"""numba's functions, made quick to load and open to Ctrl-C.

This uses private parts of numba, hence its upper bound in pyproject.toml.
"""

from __future__ import annotations

import contextlib
import functools
import importlib
import inspect
import pickle
import sys
import time
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core import caching, environment, event
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys

from pykit.core.notices import notify_once
from pykit.core.progress import on_main_thread, stop_if_abandoned
from pykit.core.threads.pool import interruptibly

# A call this short, followed this soon by one of like size, is taken for a step of a loop.
_BRIEF_SECONDS, _SOON_SECONDS = 0.02, 0.2


def kernel(
    function: Callable[..., Any] | None = None, *, refcounts: bool = True, **options: Any
) -> Any:
    """``numba.njit``, cached and without the GIL. Use as ``@kernel`` or ``@kernel(**options)``.

    numba counts references atomically to every array that a kernel slices or passes on, which
    can cost more than a short inner loop. ``refcounts=False`` turns that off, and such a kernel
    cannot make arrays.
    """
    if not refcounts:
        options["_nrt"] = False

    def compiled(function: Callable[..., Any]) -> Any:
        made = numba.njit(**{"nogil": True, "error_model": "numpy", **options})(function)
        if isinstance(made, CPUDispatcher):  # not under NUMBA_DISABLE_JIT
            made.__class__ = _Kernel
            del made._cache  # type: ignore[attr-defined]
            _stamps(function.__module__)  # now, in case the files change before the first call
        return made

    return compiled(function) if function else compiled


def warmups() -> dict[str, Callable[[], None]]:
    """By folder, the `warm` of every warmup.py, which compiles kernels ahead of their first use."""
    root = Path(__file__).parents[2]
    areas = sorted(
        ".".join(file.parent.relative_to(root).parts) for file in root.rglob("warmup.py")
    )
    return {area: importlib.import_module(f"pykit.{area}.warmup").warm for area in areas}


class _Kernel(CPUDispatcher):
    """Leaves the main thread free for Ctrl-C, but for a loop's brief steps: a thread costs more."""

    _brief_until, _brief_size = 0.0, 0

    @functools.cached_property
    def _cache(self) -> Any:
        """Opened late, because a run uses few of the kernels that it imports."""
        try:
            return _QuickCache(self.py_func)
        except RuntimeError:  # there is no writable folder for it
            return caching.NullCache()

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        call = super().__call__
        if not on_main_thread():
            stop_if_abandoned()
            return call(*args, **kwargs)
        began, size = time.monotonic(), _size(args)
        if began < self._brief_until and size <= 2 * self._brief_size:
            answer = call(*args, **kwargs)
        elif self._is_being_imported():  # another thread would wait for the import to end
            return call(*args, **kwargs)
        else:
            answer, self._brief_size = interruptibly(call, *args, **kwargs), size
        ended = time.monotonic()
        self._brief_until = ended + _SOON_SECONDS if ended - began < _BRIEF_SECONDS else 0.0
        return answer

    def _is_being_imported(self) -> bool:
        spec = getattr(sys.modules.get(self.py_func.__module__), "__spec__", None)
        return getattr(spec, "_initializing", False)

    def _compilation_chain_init_hook(self) -> None:
        """Not searching every installed package for extensions; the compiler does so itself."""


def _size(values: tuple[Any, ...]) -> int:
    size = 0
    for value in values:
        if isinstance(value, np.ndarray):
            size += value.size
        elif isinstance(value, tuple):
            size += _size(value)
    return size


class _QuickCache(caching.FunctionCache):
    """Loads machine code without first importing the whole compiler and SciPy, as numba would."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        file: Any = self._cache_file
        file.__class__ = _QuickFile
        # numba watches only the kernel's own file, yet compiles in what that imports.
        file._source_stamp = _stamps(function.__module__)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        with contextlib.suppress(OSError):  # a full disk only means compiling again next time
            super().save_overload(sig, data)


@functools.cache
def _stamps(module: str) -> frozenset[int]:
    """Checksums of a module's file, and of those that its kernels and `lanes` come from."""
    values = vars(sys.modules[module]).values()
    sources = {value.py_func.__module__ for value in values if isinstance(value, _Kernel)}
    modules = {value.__name__ for value in values if inspect.ismodule(value)}
    sources |= modules & {"pykit.core.threads.lanes"}
    own = zlib.crc32(Path(inspect.getfile(sys.modules[module])).read_bytes())
    return frozenset([own]).union(*map(_stamps, sources - {module}))


class _QuickFile(caching.IndexDataCacheFile):
    def _load_data(self, name: str) -> Any:
        with Path(self._data_path(name)).open("rb") as file:
            return _Unpickler(file).load()


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        return _environment if found is environment._rebuild_env else found


def _environment(module: str, constants: list[Any], name: str) -> Any:
    """numba imports the module of each NumPy function that a kernel calls, for unread globals."""
    if module.startswith("numba.np.") and not environment.lookup_environment(name):
        bare = environment.Environment({"__name__": module})
        bare.consts[:], bare.env_name = constants, name
        environment.Environment._memo[name] = bare
        return bare
    return environment._rebuild_env(module, constants, name)


class _CompileNotice(event.Listener):
    def on_start(self, started: event.Event) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith("pykit."):
            notify_once("Compiling native kernels; later runs reuse them.")

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
