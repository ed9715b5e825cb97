"""A run's arrays as the tables that users get."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from pykit.workflows.flow.advice.routes import NO_VISIT
from pykit.workflows.flow.density.forecast import METHODS, forecast_errors, held_out
from pykit.workflows.flow.run import Run
from pykit.workflows.flow.stock.limits import NORMAL, STATES
from pykit.workflows.flow.trips.events import KIND_NAMES, KINDS
from pykit.workflows.flow.trips.rejection import REASONS

_ROWS_A_FRAME = 1_000_000


def cells(run: Run) -> pd.DataFrame:
    """The cells with a rate or a price. The prices are those of the period's first event."""
    rates, offers = run.flows.rates, run.cell_offers()[:, :-1]
    period, cell = np.nonzero((rates.any(axis=0) | offers.any(axis=0)) & run.site.inside)
    values = {"s": rates, "_level": run.levels.levels, "_incentive": offers}
    columns = {
        name + ending: array[kind, period, cell]
        for ending, array in values.items()
        for kind, name in enumerate(KIND_NAMES)
    }
    return _by_cell(run, period, cell, **columns, name=_names(run.cell_names, cell))


def levels(run: Run) -> pd.DataFrame:
    frames = []
    for name, breaks in zip(KIND_NAMES, run.levels.breaks, strict=True):
        period, step = np.indices(breaks[:, 1:].shape).reshape(2, -1)
        columns = {
            "period": run.periods.starts()[period],
            "kind": name,
            "level": step + 1,
            "lower": breaks[period, -2 - step],
            "upper": breaks[period, -1 - step],
        }
        frames.append(pd.DataFrame(columns))
    return pd.concat(frames).sort_values("period", kind="stable", ignore_index=True)


def incentives(run: Run) -> Iterator[pd.DataFrame]:
    """Every used trip, in frames of bounded size."""
    paid = run.payments
    for first, reasons in _blocks(run):
        due = slice(*np.searchsorted(paid.trip, [first, first + len(reasons)]))
        amounts = np.zeros((len(KINDS), len(reasons)))
        amounts[paid.kind[due], paid.trip[due].astype(np.int64) - first] = paid.amount[due]
        used = np.flatnonzero(reasons == 0)
        checkout, checkin = (side[used] for side in amounts)
        prices = {"checkout_incentive": checkout, "checkin_incentive": checkin}
        columns = run.rows.identify(first + used) | prices | {"total": checkout + checkin}
        yield pd.DataFrame(columns, copy=False)


def rejected(run: Run) -> Iterator[pd.DataFrame]:
    for first, reasons in _blocks(run):
        rows = np.flatnonzero(reasons)
        why = pd.Categorical.from_codes(reasons[rows] - 1, REASONS[1:])
        yield pd.DataFrame(run.rows.identify(first + rows) | {"reason": why})


def stock(run: Run) -> pd.DataFrame:
    ledger, places = run.ledger, run.places
    checkouts, checkins = places.counts
    listed = (checkouts > 0) | (checkins > 0) | (ledger.trucked != 0) | (ledger.lent != 0)
    listed[0] |= run.fleet.start > 0
    period, place = at = np.nonzero(listed & places.inside)
    columns = {
        "period": run.periods.starts()[period],
        "lon": places.lonlat[0, place],
        "lat": places.lonlat[1, place],
        "opening": ledger.opening[at],
        "checkouts": checkouts[at],
        "checkins": checkins[at],
        "shortfall": ledger.shortfall[at],
        "closing": ledger.closing[at],
        "state": pd.Categorical.from_codes(run.fleet.states(ledger.closing)[at], STATES, True),
        "trucked": ledger.trucked[at],
        "overflow": ledger.overflow[at],
        "lent": ledger.lent[at],
        "name": _names(places.names, place),
    }
    return pd.DataFrame(columns)


def stations(run: Run) -> pd.DataFrame | None:
    """`stock` is the ledger's after the last trip, before the next trucks."""
    places, last = run.places, run.next_period - 1
    if not places.docked:
        return None
    (lon, lat), (checkouts, checkins) = places.lonlat, places.counts.sum(axis=1)
    columns = {
        "name": pd.array(places.names, "str"),
        "lon": lon,
        "lat": lat,
        "capacity": pd.array(np.where(np.isinf(places.capacity), np.nan, places.capacity), "Int64"),
        "checkouts": checkouts,
        "checkins": checkins,
        "stock": run.ledger.closing[last] - run.ledger.lent[last],
    }
    return pd.DataFrame(columns)[places.station & places.inside].reset_index(drop=True)


def routes(run: Run) -> pd.DataFrame:
    """The whole route of every truck that calls in the study area."""
    (start, calls), places = _nights(run, "calls"), run.places
    place = calls["place"]
    table = pd.DataFrame(
        {
            "period": start,
            "truck": calls["truck"],
            "stop": calls["stop"],
            "time": start + calls["seconds"].astype("timedelta64[s]"),
            "name": _names(places.names, place),
            "lon": places.lonlat[0, place],
            "lat": places.lonlat[1, place],
            "bikes": calls["bikes"],
            "load": calls["load"],
            "km": calls["metres"] / 1000,
        }
    )
    kept = pd.Series(places.inside[place]).groupby([start, calls["truck"]]).transform("any")
    return table[kept].reset_index(drop=True)


def dispatch(run: Run) -> pd.DataFrame:
    """The moves into, out of or within the study area, under the period that they follow."""
    (start, moves), places = _nights(run, "moves"), run.places
    origin, destination, bikes = moves.T
    lon, lat = places.lonlat
    table = pd.DataFrame(
        {
            "period": start - np.timedelta64(run.periods.length, "us"),
            "from_lon": lon[origin],
            "from_lat": lat[origin],
            "to_lon": lon[destination],
            "to_lat": lat[destination],
            "bikes": bikes,
            "km": (np.hypot(*(places.xy[origin] - places.xy[destination]).T) / 1000).round(3),
            "from_name": _names(places.names, origin),
            "to_name": _names(places.names, destination),
        }
    )
    return table[places.inside[origin] | places.inside[destination]].reset_index(drop=True)


def periods(run: Run) -> pd.DataFrame:
    paid, ledger, inside = run.payments, run.ledger, run.places.inside
    checkouts, checkins = run.places.counts.sum(axis=2, where=inside)
    summed = {
        "out_of_bounds": run.fleet.states(ledger.closing) != NORMAL,
        "shortfall": ledger.shortfall,
        "trucked": np.maximum(ledger.trucked, 0),
        "overflow": ledger.overflow,
    }
    return pd.DataFrame(
        {
            "period": run.periods.starts(),
            "checkouts": checkouts,
            "checkins": checkins,
            "thin": run.thin,
            "incentives": np.bincount(paid.period, paid.amount, run.periods.count),
            **{name: values.sum(axis=1, where=inside) for name, values in summed.items()},
        }
    )


def districts(run: Run) -> pd.DataFrame | None:
    if not (run.area and run.area.names):
        return None
    (checkouts, checkins), paid = run.by_district, run.payments
    amounts = {
        f"{name}_incentive": np.bincount(
            paid.district, paid.amount * (paid.kind == kind), len(checkouts)
        )
        for kind, name in enumerate(KIND_NAMES)
    }
    counts = {"checkouts": checkouts, "checkins": checkins, "net": checkins - checkouts}
    total = sum(amounts.values())
    return pd.DataFrame({"district": run.area.names, **counts, **amounts, "total": total})


def forecast(run: Run) -> pd.DataFrame:
    rates = run.forecasts[:, run.next_period]
    cell = np.flatnonzero(rates.any(axis=0) & run.site.inside)
    period = np.full(len(cell), run.next_period)
    return _by_cell(run, period, cell, checkouts=rates[0, cell], checkins=rates[1, cell])


def errors(run: Run) -> pd.DataFrame:
    """Empty if there are too few days to hold any out."""
    judged, inside = held_out(run.periods, run.next_period), run.site.inside
    if not judged or not inside.any():
        return pd.DataFrame(columns=["kind", "method", "mae", "rmse"])
    frames = [
        forecast_errors(rates[:, inside], forecasts[:, inside], run.periods, judged)
        for rates, forecasts in zip(run.flows.rates, run.forecasts, strict=True)
    ]
    table = pd.concat(frames, ignore_index=True)
    table.insert(0, "kind", np.repeat(KIND_NAMES, len(METHODS)))
    return table


def _blocks(run: Run) -> Iterator[tuple[int, np.ndarray]]:
    for first in range(0, len(run.rows.reasons), _ROWS_A_FRAME):
        yield first, run.rows.reasons[first : first + _ROWS_A_FRAME]


def _nights(run: Run, part: str) -> tuple[pd.DatetimeIndex, np.ndarray]:
    """A part of all the visits, and for each of its rows the midnight when the trucks set out."""
    parts = [getattr(visit, part) for visit in (NO_VISIT, *run.ledger.visits.values())]
    nights = np.repeat([0, *run.ledger.visits], [len(rows) for rows in parts])
    return run.periods.starts(ahead=run.periods.a_day)[nights], np.concatenate(parts)


def _names(names: np.ndarray, at: np.ndarray) -> Any:
    return pd.array(names, "str").take(at)


def _by_cell(run: Run, period: np.ndarray, cell: np.ndarray, **columns: object) -> pd.DataFrame:
    lon, lat = run.site.lonlat[:, cell]
    return pd.DataFrame(
        {"period": run.periods.starts(ahead=1)[period], "lon": lon, "lat": lat, **columns}
    )
