"""What an operator should know about a run, in plain words."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd

from pykit.core.options import option
from pykit.workflows.flow.outputs import tables
from pykit.workflows.flow.run import THIN_PEAK, Run
from pykit.workflows.flow.trips.events import CHECKIN, CHECKOUT
from pykit.workflows.flow.trips.intake import listed_spans
from pykit.workflows.flow.trips.rejection import LONGEST_GAP_DAYS

NOTABLE_SHARE = 0.1  # of unmet check-outs: a policy that saves fewer helps little
MANY_REJECTED = 0.05


class Finding(NamedTuple):
    topic: str
    text: str
    warning: bool = False


def findings(run: Run, replay: pd.DataFrame | None) -> list[Finding]:
    found = [find(run) for find in (_rejected, _gaps, _thin, _demand, _tide, _incentives, _trucks)]
    if replay is not None:
        found.append(replay_finding(replay))
    return [finding for finding in found if finding]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def place(run: Run, cell: int) -> str:
    lon, lat = run.site.lonlat[:, cell]
    return f"{abs(lat):.3f}°{'NS'[int(lat < 0)]} {abs(lon):.3f}°{'EW'[int(lon < 0)]}"


def net_by_slot(run: Run) -> np.ndarray:
    """(times of day, cells): check-ins less check-outs on an average day with trips."""
    slots, counts = run.periods.slots(), run.flows.counts
    net = np.zeros((run.periods.a_day, len(run.site.cells)))
    np.add.at(net, slots, counts[CHECKIN] - counts[CHECKOUT])
    day = np.cumsum(slots == 0)
    open_days = np.isin(day, day[counts[CHECKOUT].any(axis=1)])[: run.next_period]
    days = np.bincount(slots[: run.next_period][open_days], minlength=len(net))
    return net / np.maximum(days, 1)[:, None]


def _rejected(run: Run) -> Finding | None:
    rows = run.rows
    if rows.rejected <= MANY_REJECTED * len(rows.reasons):
        return None
    reason, count = next(iter(rows.tally().items()))
    text = (
        f"{rows.rejected / len(rows.reasons):.0%} of the rows were not used; the commonest reason "
        f'is "{reason}" ({counted(count, "row")}).'
    )
    return Finding("Unused rows", text, warning=True)


def _gaps(run: Run) -> Finding | None:
    if len(run.spans) < 2:
        return None
    text = (
        f"The trips run from {listed_spans(run.spans)}, with over {LONGEST_GAP_DAYS} days between. "
        "The stock and the forecast take those days as days on which nobody rode. Check the dates, "
        "or run each span on its own."
    )
    return Finding("Gaps", text, warning=True)


def _thin(run: Run) -> Finding | None:
    thin, paid = run.thin, run.payments
    if not thin[: run.next_period].any():
        return None
    share = paid.amount[thin[paid.period - 1]].sum() / (paid.amount.sum() or 1)
    extent = f"{thin.sum():,} of {counted(len(thin), 'period')} hold{'s' * int(thin.sum() == 1)}"
    text = (
        f"{'Every period holds' if thin.all() else extent} too few trips for prices to mean much: "
        f"no cell has a rate of {THIN_PEAK} recorded trips."
    )
    if run.settings.rates == "previous" and len(paid.amount) and not thin.all():
        text += f" Prices set by thin periods make up {share:.0%} of the amount paid."
    return Finding("Thin data", text, warning=bool(share > 0.25 or thin.all()))


def _demand(run: Run) -> Finding | None:
    checkouts = run.flows.counts[CHECKOUT]
    if not checkouts.any():
        return None
    by_slot = np.bincount(run.periods.slots(), checkouts.sum(axis=1))
    by_cell = checkouts.sum(axis=0)
    text = (
        f"The busiest cell, at {place(run, int(by_cell.argmax()))}, has "
        f"{counted(by_cell.max(), 'check-out')}. The busiest time of day is "
        f"{run.periods.slot_label(int(by_slot.argmax()))}, with "
        f"{by_slot.max() / by_slot.sum():.0%} of them all."
    )
    return Finding("Demand", text)


def forecast_finding(errors: pd.DataFrame) -> Finding | None:
    squared = (errors["rmse"] ** 2).groupby(errors["method"]).mean()
    if errors.empty or not squared["previous period"]:
        return None
    change = np.sqrt(squared["forecast"] / squared["previous period"]) - 1
    text = (
        f"On held-out days the forecast's error is {abs(change):.0%} "
        f"{'below' if change < 0 else 'above'} that of the paper's rule, the previous period."
    )
    return Finding("Forecast", text)


def _tide(run: Run) -> Finding | None:
    net = net_by_slot(run)
    slot, cell = np.unravel_index(np.abs(net).argmax(), net.shape)
    if abs(net[slot, cell]) < 1:
        return None
    text = (
        f"The strongest daily flow is at {place(run, int(cell))}, where the cell "
        f"{'gains' if net[slot, cell] > 0 else 'loses'} "
        f"{counted(round(abs(float(net[slot, cell]))), 'bicycle')} during "
        f"{run.periods.slot_label(int(slot))} on an average day."
    )
    return Finding("Flow", text)


def _incentives(run: Run) -> Finding:
    paid, total = run.payments, run.payments.amount.sum()
    if not total:
        return Finding("Incentives", f"No trip earns an incentive{_why_unpaid(run)}.")
    by_slot = np.bincount(run.periods.slots()[paid.period], paid.amount)
    by_cell = np.sort(np.bincount(paid.cell, paid.amount))[::-1]
    cells = int(np.searchsorted(np.cumsum(by_cell), total / 2)) + 1
    text = (
        f"{counted(run.trips_paid, 'trip')} ({run.trips_paid / run.rows.used:.1%}) would earn an "
        f"incentive, {total:,.{0 if total >= 100 else 2}f} points in all. Half of that is paid in "
        f"{counted(cells, 'cell')}, and {by_slot.max() / total:.0%} of it during "
        f"{run.periods.slot_label(int(by_slot.argmax()))}."
    )
    return Finding("Incentives", text)


def _why_unpaid(run: Run) -> str:
    if run.periods.count == 1:
        return ": the first period has no predecessor to price from"
    if run.settings.trigger == "rate":
        return ""
    by_rates = f"price by rates alone with {option('trigger', 'rate')}"
    if run.fleet.warm_up >= run.next_period:
        return (
            ": the first day only serves to estimate the stock. Give more days, give the stock "
            f"with {option('stock')}, or {by_rates}"
        )
    return f" in the cells whose stock is past a limit; {by_rates}"


def _trucks(run: Run) -> Finding:
    moves = tables.dispatch(run)
    if moves.empty:
        text = "No truck is advised: a surplus and a shortage never both stand out from chance."
    else:
        bikes = moves["bikes"].sum()
        text = (
            f"Trucks are advised after {counted(moves['period'].nunique(), 'period')}: "
            f"{counted(len(moves), 'move')} of {counted(bikes, 'bicycle')} in all, carried "
            f"{moves['bikes'] @ moves['km'] / bikes:.1f} km on average."
        )
    return Finding("Trucks", text)


def replay_finding(replay: pd.DataFrame) -> Finding:
    unmet = replay.set_index(["policy", "response"])["unmet_checkouts"]
    baseline, response = unmet["no control", 0], replay["response"].max()
    if not baseline:
        return Finding("Replay", "In the replay no check-out goes unmet even with no control.")

    def effect(policy: str, share: float) -> str:
        change = unmet[policy, share] / baseline - 1
        if abs(change) < 0.0005:
            return "no change"
        return f"{abs(change):.1%} {'more' if change > 0 else 'fewer'}"

    if unmet["incentives"].min() <= (1 - NOTABLE_SHARE) * baseline:
        response = unmet["incentives"].idxmin()
    saved = 1 - unmet["incentives", response] / baseline
    verdict = "help little" if saved > 0 else "do not help"
    if saved >= NOTABLE_SHARE:
        verdict = "help, if riders respond as assumed"
    trucks = "No truck is called."
    if replay["bike_km"].any():
        trucks = f"Trucks give {effect('trucks', 0)}, and both {effect('both', response)}."
    text = (
        f"In the replay the incentives {verdict}. With no control {baseline:,.0f} check-outs go "
        f"unmet. Incentives to which {response:.0%} of riders respond give "
        f"{effect('incentives', response)}. {trucks}"
    )
    return Finding("Replay", text, warning=bool(saved < NOTABLE_SHARE))
