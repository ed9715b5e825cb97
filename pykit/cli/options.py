"""Options that several commands share."""

import contextlib
import gc
import importlib
import os
import re
from collections.abc import Callable, Iterator
from functools import reduce
from pathlib import Path
from types import ModuleType
from typing import Any

import click
from click import option

PATH = click.Path(path_type=Path)


def together(*options: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """One decorator for several, listed in this order."""
    return lambda command: reduce(lambda done, add: add(done), reversed(options), command)


out = option("--out", type=PATH, required=True, metavar="DIR", help="Folder for the results.")
engine = option("--engine", default="auto", help="auto, native or r.")
check = option("--check", is_flag=True, help="Also run the other engines; exit 1 if they differ.")
crs = option("--crs", help="CRS of a file that states none, such as EPSG:32651.")
encoding = option("--encoding", help="Text encoding, such as gb18030 or cp1252.")
reading = together(
    encoding,
    option("--skip", type=int, help="Number of lines above the header."),
    option("--sheet", help="Excel sheet, or object in an .RData file."),
    option("--decimal", help="Decimal mark: a point or a comma."),
)

# True under `main`, where a command has the process to itself.
owns_process = False


@contextlib.contextmanager
def importing(arguments: dict[str, Any], *, spatial: bool, draws: bool = False) -> Iterator[None]:
    """Around a command's imports, so that R, or else what `draws` the map, starts meanwhile."""
    if not owns_process:
        yield
        return
    gc.disable()  # imports make many objects and no garbage
    _prepare(arguments["engine"], arguments["check"], spatial, draws)
    yield
    gc.freeze()
    gc.enable()


def _prepare(engine: str, check: bool, spatial: bool, draws: bool) -> None:
    from pykit.bridge.environment import find_reference

    named = set(re.split(r"[=,\s]", engine))
    if engine == "auto":
        named = {os.environ.get("PYKIT_ENGINE", engine)}
    # R is the default engine of the spatial methods only.
    with_r = (check or "r" in named or (spatial and named != {"native"})) and find_reference()
    if with_r:
        from pykit.bridge.worker.client import shared

        shared.start_early(["spatstat.explore", "classInt"] if spatial else ["cluster"])
    elif draws:
        from pykit.workflows import aside

        aside.start("pykit.spatial.maps.figures", "pykit.workflows.hot_spots.analysis")
    import numpy

    for unused in ("f2py", "testing"):  # SciPy's import touches every part of NumPy
        if unused not in vars(numpy):
            setattr(numpy, unused, _OnFirstUse(f"numpy.{unused}"))
    for later in ("pyproj", "scipy.ndimage", "rasterio") if with_r and draws else ():
        with contextlib.suppress(ImportError):  # the time would go on waiting for R
            importlib.import_module(later)


class _OnFirstUse(ModuleType):
    def __getattr__(self, name: str) -> Any:
        return getattr(importlib.import_module(self.__name__), name)
