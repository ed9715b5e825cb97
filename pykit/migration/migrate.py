"""Porting an R script: record it, translate and prove each statement, write the Python."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Sequence
from os import PathLike, fspath
from pathlib import Path

from pykit.core.arguments import positive
from pykit.core.errors import InputError
from pykit.io.text import read_text
from pykit.migration.prove.process import own_process
from pykit.migration.record.runner import record
from pykit.migration.record.surroundings import take_surroundings
from pykit.migration.result import Migration
from pykit.parity.scripts.notebook import NOTEBOOK_SUFFIXES, notebook_code
from pykit.parity.scripts.r_side import find_r


def migrate(
    script: str | PathLike[str],
    *,
    args: Sequence[str | PathLike[str]] = (),
    rscript: str | PathLike[str] | None = None,
    workdir: str | PathLike[str] | None = None,
    timeout: float | None = None,
    encoding: str | None = None,
) -> Migration:
    """Port an R script to Python, and prove each statement against what R computed there.

    The script runs with your rights, as it would under Rscript. A statement that has no
    translation stays in R, so the port is always whole. If the script fails, it is ported up to
    the failure, and R's error is `failure`.

    Parameters
    ----------
    script : path
        An ``.R`` file, or an ``.Rmd`` or ``.qmd`` notebook.
    args : sequence of str
        The script's command-line arguments.
    rscript : path, optional
        Your own Rscript, with your packages. By default, the R of ``pykit setup``.
    workdir : path, optional
        Where it runs. By default, the script's folder.
    timeout : float, optional
        Seconds after which the script is stopped.
    encoding : str, optional
        The script's encoding, where it is not UTF-8.

    Examples
    --------
    >>> import pykit as pk
    >>> _ = Path("flowers.R").write_text("set.seed(1); fit <- kmeans(iris[1:4], 3)")
    >>> migration = pk.migrate("flowers.R")
    >>> migration.ok, migration.needs_r
    (True, False)
    >>> _ = migration.save("ported")
    """
    path = Path(script).expanduser().absolute()
    if not path.is_file():
        raise InputError(f"there is no script at {script}")
    folder = (Path(workdir).expanduser() if workdir else path.parent).resolve()
    if not folder.is_dir():
        raise InputError(f"workdir must be a folder, got {workdir}")
    if isinstance(args, str):
        raise InputError(f"args must be a list of arguments, such as [{args!r}]")
    arguments = [fspath(arg) if isinstance(arg, PathLike) else str(arg) for arg in args]
    timeout = None if timeout is None else positive("timeout", timeout)
    own_r = fspath(rscript) if rscript else None
    if own_r and (found := shutil.which(Path(own_r).expanduser())):
        own_r = str(Path(found).absolute())
    text, code, chunks = code_of(path, encoding, own_r)

    holder = tempfile.TemporaryDirectory(prefix="pykit-migrate-")
    scratch = Path(holder.name).resolve()
    with own_process(scratch, preload=True) as run:
        surroundings, watched = take_surroundings(code, arguments, folder, scratch / "before")
        recording = record(
            path,
            code,
            scratch / "recording",
            args=arguments,
            rscript=own_r,
            workdir=folder,
            watched=watched,
            timeout=timeout,
        )
        recording.text, recording.chunks = text, chunks
        job = (
            recording,
            surroundings.after(recording),
            arguments,
            own_r,
            scratch / "port",
            scratch,
        )
        steps = run("pykit.migration.prove.rounds:port_script", *job)
    return Migration(steps, recording, own_r, scratch / "port", holder)


def code_of(
    path: Path, encoding: str | None, rscript: str | None
) -> tuple[str, str, list[tuple[int, int]] | None]:
    """A file's text, its R code with every line where it was, and a notebook's chunks."""
    text = read_text(path, encoding=encoding)
    if path.suffix.lower() in NOTEBOOK_SUFFIXES:
        return text, *notebook_code(text, *find_r(rscript))
    return text, text, None
