"""`pykit kde`."""

from pathlib import Path
from typing import Any

import click
from click import argument, option
from click.exceptions import Exit

from pykit.cli import options
from pykit.cli.options import PATH


@click.command("kde")
@argument("points", type=PATH, help="A table with longitude and latitude, or x and y.")
@options.out
@options.engine
@options.check
@option("--weights", metavar="HEADER", help="Column with each point's weight.")
@option(
    "--area",
    type=PATH,
    metavar="FILE",
    help="Polygons of the study area; several add a table by district.",
)
@option(
    "--sigma",
    help="The kernel's standard deviation (in metres for degrees), or a selector: scott (the "
    "default), diggle, ppl or cvl.",
)
@option("--radius", type=float, help="In place of --sigma, where a compact kernel ends.")
@option("--kernel", help="gaussian (the default), quartic (with --radius), epanechnikov or disc.")
@option("--cell", type=float, help="Side of a cell. By default about half a sigma.")
@option("--edge", default="none", help="Edge correction: none, uniform or diggle.")
@option("--adaptive", is_flag=True, help="Narrow the kernel in crowds and widen it elsewhere.")
@option(
    "--by", metavar="HEADER", help="Column of types or times: adds a map of each, on one scale."
)
@option("--period", help="For times in --by: hour, day, week, month, quarter or year.")
@option(
    "--simulations",
    type=int,
    help="For the test against chance: 99, or 19 above 50,000 points. 0 skips it.",
)
@option("--levels", default=8, help="Number of levels; a guide for pretty and sd.")
@option("--style", default="pretty", help="equal, quantile, pretty, sd, fisher or jenks.")
@option("--palette", default="purple", help="purple, orange, blue, green or grey.")
@option(
    "--columns", metavar="ROLE=HEADER,...", help="The coordinates, as lon=SX,lat=SY or x=E,y=N."
)
@option("--planar", is_flag=True, help="The coordinates are not degrees, however they look.")
@options.crs
@options.reading
def command(points: Path, out: Path, **arguments: Any) -> None:
    """Make a hot-spot report from any table of points."""
    with options.importing(arguments, spatial=True, draws=True):
        from pykit.io.tables import read_table
        from pykit.report.folders import check_folder
        from pykit.workflows.hot_spots.analysis import hot_spots
        from pykit.workflows.hot_spots.report import FILES, save
        from pykit.workflows.saving import paths_among

    check_folder(out, FILES, command="kde", inputs=paths_among(points, arguments["area"]))
    reading = {name: arguments.pop(name) for name in ("skip", "sheet", "decimal")}
    table = read_table(points, encoding=arguments["encoding"], **reading)
    spots = hot_spots(table, points, **arguments)
    save(spots, out)
    print(spots.headline())
    print(f"Report: {out / 'report.html'}")
    if not spots.checks.ok:
        raise Exit(1)
