from __future__ import annotations

from pathlib import Path
from typing import Any

import click
from click import argument, option

from pykit.cli import options
from pykit.cli.options import PATH
from pykit.cli.segment import SHARED_FILES, aligned, design, show


@click.command("assign")
@argument("model", type=PATH, help="A model.json or short_form.json.")
@argument("survey", type=PATH, help="The new wave.")
@options.out
@option("--spec", type=PATH, metavar="FILE", help="A spec that settles this wave's new codes.")
@design
@option("--year", type=int, help="The wave's year, if the spec derives generations from ages.")
@options.reading
def command(model: Path, survey: Path, out: Path, **arguments: Any) -> None:
    """Place a new wave of a survey in saved segments."""
    from pykit.report.folders import check_folder
    from pykit.workflows.segment.assign import assign

    check_folder(out, [*SHARED_FILES, "shares.csv"], command="assign", inputs=[model, survey])
    result = assign(model=model, survey=survey, **arguments)
    result.save(out)
    cleaning = aligned(result.cleaning, result.cleaning["variable"])
    steps = [f"Cleaning\n{cleaning}"] if len(result.cleaning) else []
    show(*steps, result.headline(), aligned(result.summary()), f"Report: {out / 'report.html'}")
