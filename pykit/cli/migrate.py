from __future__ import annotations

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from pykit.cli.options import Encoding, Out
from pykit.core.errors import InputError


def command(
    script: Annotated[Path, Argument(help="An .R script, or an .Rmd or .qmd notebook.")],
    out: Out,
    args: Annotated[
        list[str] | None,
        Argument(help="The script's own arguments. Put -- before any that start with a dash."),
    ] = None,
    rscript: Annotated[
        str | None, Option(help="Record in this Rscript, with its packages.", metavar="PATH")
    ] = None,
    workdir: Annotated[
        Path | None, Option(help="Run the script here, not in its own folder.", metavar="DIR")
    ] = None,
    timeout: Annotated[
        float | None, Option(help="Stop the script after this long.", metavar="SECONDS")
    ] = None,
    encoding: Encoding = None,
) -> None:
    """Port an R script to Python, and prove it. The script runs with your rights."""
    from pykit.migration.migrate import migrate
    from pykit.migration.result import FILES
    from pykit.report.folders import check_folder

    check_folder(out, FILES, command="migrate", inputs=[script])
    migration = migrate(
        script,
        args=args or (),
        rscript=rscript,
        workdir=workdir,
        timeout=timeout,
        encoding=encoding,
    )
    migration.save(out)
    print(migration.conclusion())
    if (table := migration.summary()) is not None:
        for row in table.to_dict("records"):
            print(f"  {row.get('file', '')} line {row['line']}: {row['reason']}")
    print(f"Wrote {out / 'analysis.py'} and {out / 'report.html'}")
    if migration.failure:
        raise InputError("\n".join(filter(None, [migration.failure, migration.missing_packages()])))
    if migration.verdict == "different":
        raise Exit(1)
