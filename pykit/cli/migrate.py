from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from pykit.cli.options import Encoding
from pykit.core.errors import InputError


def command(
    script: Annotated[Path, Argument(help="An .R, .Rmd or .qmd file, or a folder of them.")],
    out: Annotated[Path | None, Option(help="Folder for the results.", metavar="DIR")] = None,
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
    survey: Annotated[
        bool, Option("--survey", help="Run nothing; estimate what will port.")
    ] = False,
) -> None:
    """Port an R script to Python, and prove it. The script runs with your rights."""
    import pykit as pk
    from pykit.migration.result import FILES
    from pykit.report.folders import check_folder

    if survey:
        print(estimate := pk.estimate_port(script, rscript=rscript, encoding=encoding))
        if out:
            estimate.save(out)
        return
    if out is None:
        raise InputError("give --out DIR, the folder for the port")
    how: dict[str, Any] = {"rscript": rscript, "workdir": workdir, "timeout": timeout}
    check_folder(out, FILES, command="migrate", inputs=[script] * script.is_file())
    if script.is_dir():
        if args:
            raise InputError("arguments are for one script; port that one by itself")
        project = pk.migrate_project(script, **how, encoding=encoding)
        project.save(out)
        print(project, f"Wrote {out / 'report.html'}", sep="\n")
        table = project.to_frame()
        raise Exit(2 if table["failure"].any() else int((table["verdict"] == "different").any()))
    migration = pk.migrate(script, args=args or (), **how, encoding=encoding)
    migration.save(out)
    print(migration.conclusion())
    if (left := migration.summary()) is not None:
        for row in left.to_dict("records"):
            print(" ", *filter(None, [row.get("file")]), f"line {row['line']}: {row['reason']}")
    print(f"Wrote {out / 'analysis.py'} and {out / 'report.html'}")
    if migration.failure:
        raise InputError("\n".join(filter(None, [migration.failure, migration.missing_packages()])))
    if migration.verdict == "different":
        raise Exit(1)
