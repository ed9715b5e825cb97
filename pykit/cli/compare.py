from __future__ import annotations

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from pykit.cli.options import Out
from pykit.core.errors import InputError


def command(
    script: Annotated[Path, Argument(help="The .R, .Rmd or .qmd script.")],
    port: Annotated[Path, Argument(help="Its port, a .py script.")],
    out: Out,
    args: Annotated[
        list[str] | None,
        Argument(help="The scripts' own arguments. Put -- before any that start with a dash."),
    ] = None,
    pairs: Annotated[
        list[str] | None,
        Option("--map", help="Pair variables or tables of other names.", metavar="R=PYTHON,..."),
    ] = None,
    tolerance: Annotated[float | None, Option(help="Relative error allowed.")] = None,
    rscript: Annotated[
        str | None, Option(help="Run in this Rscript, with its packages.", metavar="PATH")
    ] = None,
    workdir: Annotated[
        Path | None, Option(help="The working folder, if not the R script's.", metavar="DIR")
    ] = None,
    timeout: Annotated[
        float | None, Option(help="Stop a script after this long.", metavar="SECONDS")
    ] = None,
) -> None:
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
    result = compare_scripts(
        script,
        port,
        names=names,
        args=args or (),
        tolerance=tolerance,
        rscript=rscript,
        workdir=workdir,
        timeout=timeout,
    )
    result.save(out)
    print(result, f"Wrote {out / 'report.html'}", sep="\n")
    if result.failure:
        raise InputError(result.failure)
    if not result.ok:
        raise Exit(1)
