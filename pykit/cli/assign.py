from __future__ import annotations

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pykit.cli import options
from pykit.cli.segment import aligned, show


def command(
    model: Annotated[Path, Argument(help="A model.json from pykit segment.", metavar="MODEL")],
    survey: Annotated[Path, Argument(help="The new wave.", metavar="SURVEY")],
    out: options.Out,
    year: Annotated[
        int | None, Option(help="The wave's year, if the spec derives generations from ages.")
    ] = None,
    encoding: options.Encoding = None,
    skip: options.Skip = None,
    sheet: options.Sheet = None,
    decimal: options.Decimal = None,
) -> None:
    """Place a new wave of a survey in saved segments."""
    from pykit.workflows.segment.assign import assign
    from pykit.workflows.segment.outputs.saving import check_assignment_folder

    check_assignment_folder(out)
    result = assign(
        model, survey, year=year, encoding=encoding, skip=skip, sheet=sheet, decimal=decimal
    )
    result.save(out)
    steps = [f"Cleaning\n{aligned(result.cleaning)}"] if len(result.cleaning) else []
    show(*steps, result.headline(), aligned(result.summary()), f"Report: {out / 'report.html'}")
