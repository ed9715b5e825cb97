"""Bicycle flow control by kernel density, after Chen and Chen (2021)."""

from __future__ import annotations

import datetime
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from pykit.core.notices import warn
from pykit.spatial.kde.kde import KDE_BATCH
from pykit.workflows.checks import Checks, require_r
from pykit.workflows.engines import Engines
from pykit.workflows.flow.check import FLOW, check_engines
from pykit.workflows.flow.density.site import GridTooLarge
from pykit.workflows.flow.outputs.findings import findings
from pykit.workflows.flow.partitions import open_runner
from pykit.workflows.flow.quote import History
from pykit.workflows.flow.replay.replay import BRIEF_SEEDS, Replay, is_replayed
from pykit.workflows.flow.result import FlowControl
from pykit.workflows.flow.run import run_loop
from pykit.workflows.flow.settings import Settings
from pykit.workflows.flow.stock.parked import read_stock
from pykit.workflows.flow.trips.area import Area
from pykit.workflows.flow.trips.intake import take_in
from pykit.workflows.flow.trips.sources import open_sources
from pykit.workflows.saving import Record, paths_among

__all__ = ["FlowControl", "flow_control"]

_METHODS = ("kde", "grade", "dbscan")


def flow_control(
    trips: Any,
    *,
    radius: float = 787,
    kernel: str = "quartic",
    cell: float = 550,
    period: float | str | datetime.timedelta = 6,
    checkout_levels: int = 12,
    checkin_levels: int = 11,
    checkout_limits: Sequence[float] | str | None = None,
    checkin_limits: Sequence[float] | str | None = None,
    scale: float = 1,
    area: Any = None,
    rates: str = "previous",
    trigger: str = "plan",
    stock: Any = None,
    stock_limits: Sequence[int] | str | None = None,
    trucks: int = 10,
    truck_capacity: int = 20,
    simulate: bool = False,
    response: float | Sequence[float] | str = (0, 0.1, 0.25, 0.5),
    seeds: int = 10,
    columns: Mapping[str, str] | Sequence[str] | str | None = None,
    timezone: str | None = None,
    date_format: str | None = None,
    encoding: str | None = None,
    skip: int | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    crs: Any = None,
    scheduler: str | None = None,
    check: bool = False,
    engine: str = "auto",
) -> FlowControl:
    """Estimate and grade bicycle flows, price every trip, keep the stock and plan trucks.

    Parameters
    ----------
    trips : path, DataFrame, Dask DataFrame, or a list of them
        A row for each trip: the time, longitude and latitude of its start and of its end.
    area : path, GeoDataFrame, shapely geometry or (west, south, east, north), optional
        The part to report on; it changes no advice. Polygons also give districts and names.
    engine : {"auto", "r", "native"}
    check : bool
        Also compare the engines on this run's surfaces, levels, rates and prices.
    scheduler : str, optional
        The address of a Dask cluster to run on.

    Maps and levels
    ---------------
    radius, kernel, cell
        The search radius in metres, `kde`'s kernel, and a cell's side in metres.
    period : float or str
        Hours, or a duration such as "30min". It must divide a day.
    checkout_levels, checkin_levels : int
        The number of equal steps in each surface.
    checkout_limits, checkin_limits : (low, high), optional
        The rates between which to take those steps; by default each surface's own range.
    scale : float
        How many trips each row stands for. It multiplies rates and prices, but not the stock.

    Incentives
    ----------
    rates : {"previous", "forecast"}
        Price from the previous period, as in the paper, or from a least-squares blend of each
        cell's usual rate for the time and kind of day with how busy the city has lately been.
    trigger : {"plan", "stock", "rate"}
        Pay where the plan wants a bicycle moved; where the stock is past the lower or upper
        limit, as in the paper's full loop; or wherever the rates differ, as in its example.

    Stock and trucks
    ----------------
    stock : int, path or DataFrame, optional
        The starting stock: bicycles at every place; a table of `bikes` and `capacity`, by
        station `name` or by `lon` and `lat`; or a folder of GBFS files. By default it is estimated.
    stock_limits : (shortage, lower, upper, oversupply), optional
        In bicycles; by default ¼, ½, 1½ and 2 times each place's starting stock. If they are
        given, trucks also work to keep places between the outer two.
    trucks, truck_capacity : int
        The most trucks to send in a night, and the bicycles that each holds.

    The replay
    ----------
    simulate : bool
        Replay at length: with every seed, with trucks and incentives together too, and up to
        5,000,000 trips. Otherwise up to 1,000,000 are replayed, with three seeds at most.
    response, seeds
        The shares of riders who walk for a better reward, and the runs of each.

    Reading files
    -------------
    columns : mapping, list or str, optional
        Headers that are not recognised, by role, such as ``{"start_time": "ST"}``.
    timezone, date_format : str, optional
        The zone whose clock cuts periods, and a strftime format, "day-first" or "month-first".
    encoding, skip, sheet, decimal
        As for `read_table`.
    crs : optional
        The CRS of an `area` that states none.

    Returns
    -------
    FlowControl
        With the tables, `quote()`, `plot()` and `save(folder)`.

    Notes
    -----
    Rates and prices are in trips a cell and period. Time and memory are close to linear in the
    trips, at about 60 bytes each, and in cells times periods.

    References
    ----------
    Chen and Chen (2021), Dockless shared bicycle flow control by using kernel density estimation
    based clustering, Advances in Technology Innovation 6(3), 146-156.

    Examples
    --------
    >>> import pykit as pk
    >>> flow = pk.flow_control(pk.synthetic_trips(3000, days=2), engine="native")
    >>> flow.trips, list(flow.incentives)
    (3000, ['row', 'checkout_incentive', 'checkin_incentive', 'total'])
    >>> int(flow.periods["checkouts"].sum())
    3000
    """
    settings = Settings.checked(**locals())
    engines = Engines(engine, _METHODS)
    Engines(engine, _METHODS).settle("kde", KDE_BATCH)  # refuses a missing engine before long work
    if check:
        require_r(FLOW)
    study_area = None if area is None else Area.read(area, crs, encoding)
    parked = read_stock(stock)
    reading: dict[str, Any] = {
        "timezone": timezone,
        "date_format": date_format,
        "encoding": encoding,
        "skip": skip,
        "sheet": sheet,
        "decimal": decimal,
    }
    given = list(trips) if isinstance(trips, list | tuple) else [trips]

    with open_runner(given, scheduler) as runner:
        sources = open_sources(given, columns, **reading)
        intake = take_in(sources, study_area, settings.period, runner)
        replayed = is_replayed(int(intake.store.counts[0].sum()), simulate)
        try:
            run = run_loop(intake, study_area, parked, settings, engines)
        except GridTooLarge:
            if study_area is None:
                raise
            intake = take_in(sources, study_area, settings.period, runner, clip=True)
            run = run_loop(intake, study_area, parked, settings, engines)
            warn("the trips spread too far for one grid, so the advice rests on the area's alone")
        checks = check_engines(run, intake.store, replay=replayed) if check else Checks()
        first = 0 if runner.local or replayed else max(run.next_period - 1, 0)
        pieces = intake.store.fetch(range(first, run.periods.count))

    named = {
        "area": _recorded(area),
        "crs": crs and str(crs),
        "stock": parked if isinstance(parked, int) else _recorded(stock),
        "columns": dict(sources[0].layout.columns),
    }
    replay = None
    if replayed:
        runs = settings.seeds if simulate else min(settings.seeds, BRIEF_SEEDS)
        replay = Replay.of(run, pieces, intake.zone).compare(runs, both=simulate)
    record = Record(
        command="flow",
        sources=run.rows.names,
        inputs=paths_among(*given, area, stock),
        rows=run.rows.used,
        rejected=run.rows.tally(),
        findings=[finding.text for finding in findings(run, replay)],
        settings=settings.as_arguments() | named | reading,
        engines=engines,
        checks=checks,
        synthetic=any(isinstance(t, pd.DataFrame) and t.attrs.get("synthetic") for t in given),
    )
    return FlowControl(
        engine=engines.used["kde"],
        versions=engines.versions,
        settings=record.settings,
        replay=replay,
        _record=record,
        _run=run,
        _history=History(pieces, first, intake.zone, timezone),
    )


def _recorded(argument: Any) -> str | None:
    """A file by its name alone, since a report gets forwarded; an object by its type."""
    if argument is None:
        return None
    if isinstance(argument, str | PathLike):
        return Path(argument).name
    if isinstance(argument, tuple | list) and all(isinstance(n, int | float) for n in argument):
        return ",".join(map(str, argument))
    return f"a {type(argument).__name__}"
