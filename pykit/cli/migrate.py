from __future__ import annotations

from pathlib import Path
from typing import Any

import click
from click import argument, option
from click.exceptions import Exit

from pykit.cli import options
from pykit.cli.options import PATH
from pykit.core.errors import InputError


@click.command("migrate")
@argument("script", type=PATH, help="An .R, .Rmd or .qmd file, or a folder of them.")
@option("--out", type=PATH, metavar="DIR", help="Folder for the results.")
@argument(
    "args", nargs=-1, help="The script's own arguments. Put -- before any that start with a dash."
)
@option("--rscript", metavar="PATH", help="Record in this Rscript, with its packages.")
@option("--workdir", type=PATH, metavar="DIR", help="Run the script here, not in its own folder.")
@option("--timeout", type=float, metavar="SECONDS", help="Stop the script after this long.")
@options.encoding
@option("--survey", is_flag=True, help="Run nothing; estimate what will port.")
def command(
    script: Path, out: Path | None, args: tuple[str, ...], survey: bool, **how: Any
) -> None:
    """Port an R script to Python, and prove it. The script runs with your rights."""
    import pykit as pk
    from pykit.migration.result import FILES
    from pykit.report.folders import check_folder

    if survey:
        estimate = pk.estimate_port(script, rscript=how["rscript"], encoding=how["encoding"])
        print(estimate)
        if out:
            estimate.save(out)
        return
    if out is None:
        raise InputError("give --out DIR, the folder for the port")
    check_folder(out, FILES, command="migrate", inputs=[script] * script.is_file())
    if script.is_dir():
        if args:
            raise InputError("arguments are for one script; port that one by itself")
        project = pk.migrate_project(script, **how)
        project.save(out)
        print(project, f"Wrote {out / 'report.html'}", sep="\n")
        table = project.to_frame()
        raise Exit(2 if table["failure"].any() else int((table["verdict"] == "different").any()))
    migration = pk.migrate(script, args=args, **how)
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
