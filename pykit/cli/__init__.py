"""The `pykit` command: arguments and printing only.

Each command imports what it computes with when it runs, so that `--help` stays quick.
"""

from __future__ import annotations

import importlib
import io
import signal
import sys
import warnings
from typing import Annotated, Any

import typer

import pykit
from pykit.core.errors import PykitError
from pykit.core.options import naming_flags

COMMANDS = ("setup", "doctor", "demo", "flow", "kde", "segment", "assign", "migrate", "compare")

# Plain help, because loading rich would triple the time that --help takes.
app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"max_content_width": 100},
)
for _name in COMMANDS:
    app.command(_name)(importlib.import_module(f"pykit.cli.{_name}").command)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"pykit {pykit.__version__}")
        raise typer.Exit


@app.callback()
def _root(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """R's own numbers in Python: kernel density, clustering and migration of R scripts.

    Exits 0 on success, 1 on a difference and 2 on bad input or usage.
    """
    context.with_resource(naming_flags())


def _print_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    print(f"Warning: {message}", file=sys.stderr)


def main() -> None:
    warnings.showwarning = _print_warning
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal may lack ° or Chinese
    # Ending by an exception lets staged files and R processes be cleaned up.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        app(prog_name="pykit")
    except (PykitError, OSError, MemoryError) as error:
        reason = "not enough memory for this input" if isinstance(error, MemoryError) else error
        print(f"Error: {reason}", file=sys.stderr)
        sys.exit(2)
