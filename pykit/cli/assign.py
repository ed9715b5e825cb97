from __future__ import annotations

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pykit.cli import options
from pykit.cli.segment import SHARED_FILES, Id, Psu, Strata, Weight, aligned, show


def command(
    model: Annotated[Path, Argument(help="A model.json or short_form.json.", metavar="MODEL")],
    survey: Annotated[Path, Argument(help="The new wave.", metavar="SURVEY")],
    out: options.Out,
    spec: Annotated[
        Path | None, Option(help="A spec that settles this wave's new codes.", metavar="FILE")
    ] = None,
    weight: Weight = None,
    strata: Strata = None,
    psu: Psu = None,
    id: Id = None,
    year: Annotated[
        int | None, Option(help="The wave's year, if the spec derives generations from ages.")
    ] = None,
    encoding: options.Encoding = None,
    skip: options.Skip = None,
    sheet: options.Sheet = None,
    decimal: options.Decimal = None,
) -> None:
    """Place a new wave of a survey in saved segments."""
    arguments = {name: value for name, value in locals().items() if name != "out"}
    from pykit.report.folders import check_folder
    from pykit.workflows.segment.assign import assign

    check_folder(out, [*SHARED_FILES, "shares.csv"], command="assign", inputs=[model, survey])
    result = assign(**arguments)
    result.save(out)
    cleaning = aligned(result.cleaning, result.cleaning["variable"])
    steps = [f"Cleaning\n{cleaning}"] if len(result.cleaning) else []
    show(*steps, result.headline(), aligned(result.summary()), f"Report: {out / 'report.html'}")
