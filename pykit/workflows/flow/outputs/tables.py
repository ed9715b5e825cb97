"""A run's arrays as the tables that users get."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pandas as pd

from pykit.workflows.flow.advice.stock import NORMAL, STATES
from pykit.workflows.flow.density.forecast import METHODS, forecast_errors, held_out
from pykit.workflows.flow.run import Run
from pykit.workflows.flow.trips.events import KIND_NAMES, KINDS
from pykit.workflows.flow.trips.rejection import REASONS

_ROWS_A_FRAME = 1_000_000


def cells(run: Run) -> pd.DataFrame:
    rates = run.flows.rates
    period, cell = np.nonzero(rates.any(axis=0) & run.site.inside)
    return _by_cell(
        run,
        period,
        cell,
        **{f"{name}s": rates[kind, period, cell] for kind, name in enumerate(KIND_NAMES)},
        **{f"{KIND_NAMES[kind]}_level": run.levels.levels[kind, period, cell] for kind in KINDS},
    )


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
    ledger = run.ledger
    checkouts, checkins = run.flows.counts
    listed = (checkouts > 0) | (checkins > 0) | (ledger.trucked != 0)
    listed[0] |= run.fleet.start > 0
    at = np.nonzero(listed)
    states = run.fleet.states(ledger.closing)[at]
    return _by_cell(
        run,
        *at,
        opening=ledger.closing[at] - ledger.shortfall[at] + checkouts[at] - checkins[at],
        checkouts=checkouts[at],
        checkins=checkins[at],
        shortfall=ledger.shortfall[at],
        closing=ledger.closing[at],
        state=pd.Categorical.from_codes(states, STATES, ordered=True),
        trucked=ledger.trucked[at],
    )


def dispatch(run: Run) -> pd.DataFrame:
    moves = np.reshape([(period, *move) for period, move in run.ledger.moves], (-1, 5))
    period, origin, destination, bikes = moves[:, :4].astype(np.int64).T
    lon, lat = run.site.lonlat
    return pd.DataFrame(
        {
            "period": run.periods.starts()[period],
            "from_lon": lon[origin],
            "from_lat": lat[origin],
            "to_lon": lon[destination],
            "to_lat": lat[destination],
            "bikes": bikes,
            "km": moves[:, 4].round(3),
        }
    )


def periods(run: Run) -> pd.DataFrame:
    checkouts, checkins = run.flows.counts.sum(axis=2)
    paid, ledger = run.payments, run.ledger
    return pd.DataFrame(
        {
            "period": run.periods.starts(),
            "checkouts": checkouts,
            "checkins": checkins,
            "thin": run.thin,
            "incentives": np.bincount(paid.period, paid.amount, run.periods.count),
            "out_of_bounds": (run.fleet.states(ledger.closing) != NORMAL).sum(axis=1),
            "shortfall": ledger.shortfall.sum(axis=1),
            "trucked": np.maximum(ledger.trucked, 0).sum(axis=1),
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


def _by_cell(run: Run, period: np.ndarray, cell: np.ndarray, **columns: object) -> pd.DataFrame:
    lon, lat = run.site.lonlat[:, cell]
    return pd.DataFrame(
        {"period": run.periods.starts(ahead=1)[period], "lon": lon, "lat": lat, **columns}
    )
