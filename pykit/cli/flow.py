"""`pykit flow`: the bicycle workflow."""

from pathlib import Path
from typing import Any

import click
from click import argument, option
from click.exceptions import Exit

from pykit.cli import options
from pykit.cli.options import PATH

_RANGE = "Grade between these rates instead of each surface's own range."

# Each heading of --help, under the name of its first parameter.
_HEADINGS = {
    "out": "The run",
    "radius": "Maps and levels",
    "rates": "Incentives",
    "stock": "Stock and trucks",
    "simulate": "The replay",
    "columns": "Reading files",
}


class _Grouped(click.Command):
    """Its help has the options under headings."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        groups: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx)[1:]:
            if heading := _HEADINGS.get(parameter.name or ""):
                group = groups[heading] = []
            if record := parameter.get_help_record(ctx):
                (groups["The run"] if parameter.name == "help" else group).append(record)
        for heading, records in groups.items():
            with formatter.section(heading):
                formatter.write_dl(records)


@click.command("flow", cls=_Grouped)
@argument("trips", type=PATH, nargs=-1, required=True, help="One or more tables of trips.")
@options.out
@options.engine
@options.check
@option("--area", metavar="FILE", help="Report on polygons in a file, or WEST,SOUTH,EAST,NORTH.")
@option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@option("--radius", default=787.0, help="Search radius in metres.")
@option("--kernel", default="quartic", help="quartic, epanechnikov, disc or gaussian.")
@option("--cell", default=550.0, help="Side of a cell in metres.")
@option("--period", default="6", help="Hours, or a duration such as 30min.")
@option("--checkout-levels", default=12, help="Levels of check-outs.")
@option("--checkin-levels", default=11, help="Levels of check-ins.")
@option("--checkout-limits", metavar="LOW,HIGH", help=_RANGE)
@option("--checkin-limits", metavar="LOW,HIGH", help=_RANGE)
@option("--scale", default=1.0, help="Trips that each row stands for.")
@option("--rates", default="previous", help="Price from: previous (period) or forecast.")
@option(
    "--trigger",
    default="plan",
    help="Pay where the plan wants a bicycle moved (plan), past the stock limits (stock), or by "
    "rates alone (rate).",
)
@option(
    "--stock",
    metavar="N|FILE",
    help="Starting stock: bicycles a place, a table of bikes and capacity by name or by lon and "
    "lat, or a folder of GBFS files. By default, estimated from the first day.",
)
@option(
    "--stock-limits",
    metavar="A,B,C,D",
    help="Shortage, lower, upper and oversupply limits in bicycles. By default 0.25, 0.5, 1.5 "
    "and 2 times a place's starting stock.",
)
@option("--trucks", default=10, help="The most trucks to send in a night.")
@option("--truck-capacity", default=20, help="Bicycles that a truck holds.")
@option("--simulate", is_flag=True, help="Replay at length: every seed, and both policies at once.")
@option(
    "--response",
    default="0,0.1,0.25,0.5",
    metavar="SHARES",
    help="Shares of riders who walk for a better reward.",
)
@option("--seeds", default=10, help="Runs for each share.")
@option(
    "--columns",
    metavar="ROLE=HEADER,...",
    help="Headers that are not recognised, as start_time=ST,start_lon=SX and so on. Roles: "
    "start_ and end_ time, lon, lat, date and station; duration.",
)
@option("--timezone", help="Zone whose clock cuts periods, such as Asia/Shanghai.")
@option("--date-format", help="Format of times, such as '%d/%m/%Y %H:%M'.")
@options.reading
@options.crs
def command(trips: tuple[Path, ...], out: Path, **arguments: Any) -> None:
    """Map bicycle flows, price every trip and plan trucks."""
    with options.importing(arguments, spatial=True):
        from pykit.report.folders import check_folder
        from pykit.workflows.flow.control import flow_control
        from pykit.workflows.flow.result import file_names
        from pykit.workflows.saving import paths_among

    area, stock = arguments["area"], arguments["stock"]
    files = file_names(districts=area is not None)
    check_folder(out, files, command="flow", inputs=paths_among(*trips, area, stock))
    result = flow_control(list(trips), **arguments)
    result.save(out)
    print(result.headline())
    print(f"Report: {out / 'report.html'}")
    if not result.checks.ok:
        raise Exit(1)
