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
    """Check an R script in Python, and write the Python. It runs with your rights."""
    from pykit.migration.migrate import FILES, migrate
    from pykit.report.folders import check_folder

    check_folder(out, FILES)
    migration = migrate(
        script,
        args=args or (),
        rscript=rscript,
        workdir=workdir,
        timeout=timeout,
        encoding=encoding,
    )
    migration.save(out)
    print(migration.conclusion(), *migration.recording.remarks, sep="\n")
    if (table := migration.summary()) is not None:
        print(table.to_string(index=False))
    for site, step in {s.call.site: s for s in migration.steps if s.reason}.items():
        print(f"Line {site.line}, {step.function}, {step.verdict}: {step.reason}")
    print(f"Wrote {out / 'analysis.py'} and {out / 'report.html'}")
    if migration.failure:
        raise InputError(migration.failure)
    if migration.verdict == "different":
        raise Exit(1)
