"""The `pykit` command: arguments and printing only.

Each command imports what it computes with when it runs, so that `--help` stays quick.
"""

from __future__ import annotations

import atexit
import gc
import importlib
import io
import os
import signal
import sys
import warnings
from typing import Any

import click

import pykit
from pykit.cli import options
from pykit.core.errors import PykitError
from pykit.core.options import naming_flags
from pykit.core.progress import Task, make_way
from pykit.core.resources import name_full_scratch

COMMANDS = ("setup", "doctor", "demo", "flow", "kde", "segment", "assign", "migrate", "compare")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:  # Click would exit with 1, which here means a difference
            ctx.exit(128 + signal.SIGINT)


@click.group(
    cls=_Commands,
    commands=[importlib.import_module(f"pykit.cli.{name}").command for name in COMMANDS],
    context_settings={"max_content_width": 100, "show_default": True},
)
@click.version_option(pykit.__version__, message="pykit %(version)s", help="Print the version.")
@click.pass_context
def app(context: click.Context) -> None:
    """R's own numbers in Python: kernel density, clustering and migration of R scripts.

    Exits 0 on success, 1 on a difference and 2 on bad input or usage.
    """
    context.with_resource(naming_flags())
    if context.invoked_subcommand != "setup":  # the installer draws its own bars
        context.with_resource(Task(f"pykit {context.invoked_subcommand}"))


def _print_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    make_way()
    print(f"Warning: {message}", file=sys.stderr)


def _print_clear_of_progress(stream: io.TextIOWrapper) -> None:
    write = stream.write

    def after_making_way(text: str) -> int:
        make_way(mid_line=bool(text) and not text.endswith("\n"))
        return write(text)

    stream.write = after_making_way  # type: ignore[method-assign]


def _end(status: int) -> None:
    """Exit without taking two thousand modules apart, or waiting for work that was given up."""
    if sys.getprofile() or sys.gettrace():  # a profiler has yet to report
        sys.exit(status)
    atexit._run_exitfuncs()
    try:
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
    except OSError:
        sys.exit(status)  # Python's own exit reports it
    os._exit(status)


def main() -> None:
    gc.set_threshold(20_000, 20, 20)  # imports make many objects and no garbage
    # By default each BLAS thread spins for a tenth of a second, on a core that kernels need.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    options.owns_process = True
    warnings.showwarning = _print_warning
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal may lack ° or Chinese
        if sys.stdout.isatty():
            _print_clear_of_progress(sys.stdout)
    # Ending by an exception lets staged files and R processes be cleaned up.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        app(prog_name="pykit")
    except SystemExit as ending:
        if not isinstance(ending.code, int):
            raise
        _end(ending.code)
    except (PykitError, OSError, MemoryError) as error:
        name_full_scratch(error)
        lack = "not enough memory for this input. " * isinstance(error, MemoryError)
        print(f"Error: {lack}{error}".rstrip(), file=sys.stderr)
        _end(2)
