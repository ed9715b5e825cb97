"""`pykit flow`: the bicycle workflow."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from pykit.cli import options


def _in(panel: str, text: str, *names: str, **more: Any) -> Any:
    return Option(*names, help=text, rich_help_panel=panel, **more)


_RATES, _STOCK, _REPLAY = "Rates and prices", "Stock and trucks", "Replay"
_RANGE = "Grade between these rates instead of each surface's own range."


def command(
    trips: Annotated[list[Path], Argument(help="One or more tables of trips.")],
    out: options.Out,
    engine: options.Engine = "auto",
    check: options.Check = False,
    area: Annotated[
        str | None,
        Option(help="Study area: a file of polygons, or WEST,SOUTH,EAST,NORTH.", metavar="FILE"),
    ] = None,
    scheduler: Annotated[
        str | None, Option(help="Run on this Dask cluster.", metavar="ADDRESS")
    ] = None,
    radius: Annotated[float, _in(_RATES, "Search radius in metres.")] = 787,
    kernel: Annotated[str, _in(_RATES, "quartic, epanechnikov, disc or gaussian.")] = "quartic",
    cell: Annotated[float, _in(_RATES, "Side of a cell in metres.")] = 550,
    period: Annotated[str, _in(_RATES, "Hours, or a duration such as 30min.")] = "6",
    checkout_levels: Annotated[int, _in(_RATES, "Levels of check-outs.")] = 12,
    checkin_levels: Annotated[int, _in(_RATES, "Levels of check-ins.")] = 11,
    checkout_limits: Annotated[str | None, _in(_RATES, _RANGE, metavar="LOW,HIGH")] = None,
    checkin_limits: Annotated[str | None, _in(_RATES, _RANGE, metavar="LOW,HIGH")] = None,
    scale: Annotated[float, _in(_RATES, "Trips that each row stands for.")] = 1,
    rates: Annotated[str, _in(_RATES, "Price from: previous (period) or forecast.")] = "previous",
    trigger: Annotated[
        str, _in(_RATES, "rate, or stock to pay only past the stock limits.")
    ] = "rate",
    stock: Annotated[
        str | None,
        _in(
            _STOCK,
            "Starting stock: bicycles a cell, or a table of lon, lat and bikes. "
            "By default, estimated from the first day.",
            metavar="N|FILE",
        ),
    ] = None,
    stock_limits: Annotated[
        str | None,
        _in(
            _STOCK,
            "Shortage, lower, upper and oversupply limits in bicycles. "
            "By default 0.25, 0.5, 1.5 and 2 times a cell's starting stock.",
            metavar="A,B,C,D",
        ),
    ] = None,
    noise: Annotated[
        float | None,
        _in(_STOCK, "Standard deviations of net flow that call a truck. By default 3 or more."),
    ] = None,
    simulate: Annotated[
        bool, _in(_REPLAY, "Compare no control, incentives, trucks and both.", "--simulate")
    ] = False,
    response: Annotated[
        str, _in(_REPLAY, "Shares of riders who walk for a better reward.", metavar="SHARES")
    ] = "0,0.1,0.25,0.5",
    seeds: Annotated[int, _in(_REPLAY, "Runs for each share.")] = 10,
    columns: Annotated[
        str | None,
        _in(
            "Reading the file",
            "Headers that are not recognised, as start_time=ST,start_lon=SX and so on. Roles: "
            "start_ and end_ time, lon, lat and date; duration.",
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
    """Bicycle flow control: map the flows, price every trip, keep the stock and plan trucks."""
    arguments = {name: value for name, value in locals().items() if name != "out"}
    from pykit.flow.control import flow_control
    from pykit.flow.result import file_names
    from pykit.io.folders import check_folder

    check_folder(out, file_names(districts=area is not None, replay=simulate))
    result = flow_control(**arguments)
    result.save(out)
    print(result.headline())
    print(f"Report: {out / 'report.html'}")
    if result.check and not result.check.ok:
        print(result.check)
        raise Exit(1)
