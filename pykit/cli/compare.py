from __future__ import annotations

from pathlib import Path
from typing import Any

import click
from click import argument, option
from click.exceptions import Exit

from pykit.cli import options
from pykit.cli.options import PATH
from pykit.core.errors import InputError


@click.command("compare")
@argument("script", type=PATH, help="The .R, .Rmd or .qmd script.")
@argument("port", type=PATH, help="Its port, a .py script.")
@options.out
@argument(
    "args", nargs=-1, help="The scripts' own arguments. Put -- before any that start with a dash."
)
@option(
    "--map",
    "pairs",
    multiple=True,
    metavar="R=PYTHON,...",
    help="Pair variables or tables of other names.",
)
@option("--tolerance", type=float, help="Relative error allowed.")
@option("--rscript", metavar="PATH", help="Run in this Rscript, with its packages.")
@option("--workdir", type=PATH, metavar="DIR", help="The working folder, if not the R script's.")
@option("--timeout", type=float, metavar="SECONDS", help="Stop a script after this long.")
def command(script: Path, port: Path, out: Path, pairs: tuple[str, ...], **how: Any) -> None:
    """Judge a Python port against its R script. Both run with your rights."""
    from pykit.parity.scripts.compare_scripts import FILES, compare_scripts
    from pykit.report.folders import check_folder

    names = {}
    for pair in ",".join(pairs).split(",") if pairs else ():
        name, _, twin = (part.strip() for part in pair.partition("="))
        if not (name and twin):
            raise InputError(f"--map takes pairs such as r_name=python_name, got {pair!r}")
        names[name] = twin
    check_folder(out, FILES, command="compare", inputs=[script, port])
    result = compare_scripts(script, port, names=names, **how)
    result.save(out)
    print(result, f"Wrote {out / 'report.html'}", sep="\n")
    if result.failure:
        raise InputError(result.failure)
    if not result.ok:
        raise Exit(1)
