"""`pykit flow`: the bicycle workflow."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option
from typer.core import TyperCommand

from pykit.cli import options

_RANGE = "Grade between these rates instead of each surface's own range."

# Each heading of --help, under the name of its first parameter.
_HEADINGS = {
    "trips": "Arguments",
    "out": "The run",
    "radius": "Maps and levels",
    "rates": "Incentives",
    "stock": "Stock and trucks",
    "simulate": "The replay",
    "columns": "Reading files",
}


class Command(TyperCommand):
    """Typer groups options only in the help that rich draws."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        groups: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if heading := _HEADINGS.get(parameter.name or ""):
                group = groups[heading] = []
            if record := parameter.get_help_record(ctx):
                (groups["The run"] if parameter.name == "help" else group).append(record)
        for heading, records in groups.items():
            with formatter.section(heading):
                formatter.write_dl(records)


def command(
    trips: Annotated[list[Path], Argument(help="One or more tables of trips.")],
    out: options.Out,
    engine: options.Engine = "auto",
    check: options.Check = False,
    area: Annotated[
        str | None,
        Option(help="Report on polygons in a file, or WEST,SOUTH,EAST,NORTH.", metavar="FILE"),
    ] = None,
    scheduler: Annotated[
        str | None, Option(help="Run on this Dask cluster.", metavar="ADDRESS")
    ] = None,
    radius: Annotated[float, Option(help="Search radius in metres.")] = 787,
    kernel: Annotated[str, Option(help="quartic, epanechnikov, disc or gaussian.")] = "quartic",
    cell: Annotated[float, Option(help="Side of a cell in metres.")] = 550,
    period: Annotated[str, Option(help="Hours, or a duration such as 30min.")] = "6",
    checkout_levels: Annotated[int, Option(help="Levels of check-outs.")] = 12,
    checkin_levels: Annotated[int, Option(help="Levels of check-ins.")] = 11,
    checkout_limits: Annotated[str | None, Option(help=_RANGE, metavar="LOW,HIGH")] = None,
    checkin_limits: Annotated[str | None, Option(help=_RANGE, metavar="LOW,HIGH")] = None,
    scale: Annotated[float, Option(help="Trips that each row stands for.")] = 1,
    rates: Annotated[str, Option(help="Price from: previous (period) or forecast.")] = "previous",
    trigger: Annotated[
        str,
        Option(
            help="Pay where the plan wants a bicycle moved (plan), past the stock limits (stock), "
            "or by rates alone (rate)."
        ),
    ] = "plan",
    stock: Annotated[
        str | None,
        Option(
            help="Starting stock: bicycles a place, a table of bikes and capacity by name or by "
            "lon and lat, or a folder of GBFS files. By default, estimated from the first day.",
            metavar="N|FILE",
        ),
    ] = None,
    stock_limits: Annotated[
        str | None,
        Option(
            help="Shortage, lower, upper and oversupply limits in bicycles. "
            "By default 0.25, 0.5, 1.5 and 2 times a place's starting stock.",
            metavar="A,B,C,D",
        ),
    ] = None,
    trucks: Annotated[int, Option(help="The most trucks to send in a night.")] = 10,
    truck_capacity: Annotated[int, Option(help="Bicycles that a truck holds.")] = 20,
    simulate: Annotated[
        bool, Option("--simulate", help="Replay at length: every seed, and both policies at once.")
    ] = False,
    response: Annotated[
        str, Option(help="Shares of riders who walk for a better reward.", metavar="SHARES")
    ] = "0,0.1,0.25,0.5",
    seeds: Annotated[int, Option(help="Runs for each share.")] = 10,
    columns: Annotated[
        str | None,
        Option(
            help="Headers that are not recognised, as start_time=ST,start_lon=SX and so on. "
            "Roles: start_ and end_ time, lon, lat, date and station; duration.",
            metavar="ROLE=HEADER,...",
        ),
    ] = None,
    timezone: options.Timezone = None,
    date_format: options.DateFormat = None,
    encoding: options.Encoding = None,
    skip: options.Skip = None,
    sheet: options.Sheet = None,
    decimal: options.Decimal = None,
    crs: options.Crs = None,
) -> None:
    """Map bicycle flows, price every trip and plan trucks."""
    arguments = {name: value for name, value in locals().items() if name != "out"}
    options.prepare(engine, check, spatial=True)
    from pykit.report.folders import check_folder
    from pykit.workflows.flow.control import flow_control
    from pykit.workflows.flow.result import file_names
    from pykit.workflows.saving import paths_among

    files = file_names(districts=area is not None)
    check_folder(out, files, command="flow", inputs=paths_among(*trips, area, stock))
    result = flow_control(**arguments)
    result.save(out)
    print(result.headline())
    print(f"Report: {out / 'report.html'}")
    if not result.checks.ok:
        raise Exit(1)
