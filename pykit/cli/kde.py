"""`pykit kde`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from pykit.cli import options


def command(
    points: Annotated[Path, Argument(help="A table with longitude and latitude, or x and y.")],
    out: options.Out,
    engine: options.Engine = "auto",
    check: options.Check = False,
    weights: Annotated[
        str | None, Option(help="Column with each point's weight.", metavar="HEADER")
    ] = None,
    area: Annotated[
        Path | None,
        Option(help="Polygons of the study area; several add a table by district.", metavar="FILE"),
    ] = None,
    sigma: Annotated[
        str | None,
        Option(
            help="The kernel's standard deviation (in metres for degrees), or a selector: "
            "scott (the default), diggle, ppl or cvl.",
        ),
    ] = None,
    radius: Annotated[
        float | None, Option(help="In place of --sigma, where a compact kernel ends.")
    ] = None,
    kernel: Annotated[
        str | None,
        Option(help="gaussian (the default), quartic (with --radius), epanechnikov or disc."),
    ] = None,
    cell: Annotated[
        float | None, Option(help="Side of a cell. By default about half a sigma.")
    ] = None,
    edge: Annotated[str, Option(help="Edge correction: none, uniform or diggle.")] = "none",
    adaptive: Annotated[
        bool, Option("--adaptive", help="Narrow the kernel in crowds and widen it elsewhere.")
    ] = False,
    by: Annotated[
        str | None,
        Option(
            help="Column of types or times: adds a map of each, on one scale.", metavar="HEADER"
        ),
    ] = None,
    period: Annotated[
        str | None, Option(help="For times in --by: hour, day, week, month, quarter or year.")
    ] = None,
    simulations: Annotated[
        int | None,
        Option(help="For the test against chance: 99, or 19 above 50,000 points. 0 skips it."),
    ] = None,
    levels: Annotated[int, Option(help="Number of levels; a guide for pretty and sd.")] = 8,
    style: Annotated[str, Option(help="equal, quantile, pretty, sd, fisher or jenks.")] = "pretty",
    palette: Annotated[str, Option(help="purple, orange, blue, green or grey.")] = "purple",
    columns: Annotated[
        str | None,
        Option(help="The coordinates, as lon=SX,lat=SY or x=E,y=N.", metavar="ROLE=HEADER,..."),
    ] = None,
    planar: Annotated[
        bool, Option("--planar", help="The coordinates are not degrees, however they look.")
    ] = False,
    crs: options.Crs = None,
    encoding: options.Encoding = None,
    skip: options.Skip = None,
    sheet: options.Sheet = None,
    decimal: options.Decimal = None,
) -> None:
    """Make a hot-spot report from any table of points."""
    given = dict(locals())
    options.prepare(engine, check, spatial=True, draws=True)
    from pykit.io.tables import read_table
    from pykit.report.folders import check_folder
    from pykit.workflows.hot_spots.analysis import hot_spots
    from pykit.workflows.hot_spots.report import FILES, save
    from pykit.workflows.saving import paths_among

    check_folder(out, FILES, command="kde", inputs=paths_among(points, area))
    table = read_table(points, encoding=encoding, skip=skip, sheet=sheet, decimal=decimal)
    for used in ("points", "out", "skip", "sheet", "decimal"):
        del given[used]
    spots = hot_spots(table, points, **given)
    save(spots, out)
    print(spots.headline())
    print(f"Report: {out / 'report.html'}")
    if not spots.checks.ok:
        raise Exit(1)
