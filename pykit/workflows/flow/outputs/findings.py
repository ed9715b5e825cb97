"""What an operator should know about a run, in plain words."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd

from pykit.core.options import option
from pykit.report.words import counted
from pykit.workflows.flow.outputs import tables
from pykit.workflows.flow.outputs.typical import typical_day
from pykit.workflows.flow.replay.replay import BRIEF_REPLAY_TRIPS
from pykit.workflows.flow.run import THIN_PEAK, Run
from pykit.workflows.flow.stock.places import label
from pykit.workflows.flow.trips.events import CHECKOUT
from pykit.workflows.flow.trips.intake import listed_spans
from pykit.workflows.flow.trips.rejection import LONGEST_GAP_DAYS

NOTABLE_SHARE, NOTABLE_COUNT = 0.1, 10  # of failures: a policy that saves fewer helps little
CHANCE_SHARE = 0.01  # and one that changes fewer does nothing
MANY_REJECTED = 0.05


class Finding(NamedTuple):
    topic: str
    text: str
    warning: bool = False


def findings(run: Run, replay: pd.DataFrame | None) -> list[Finding]:
    found = [find(run) for find in (_rejected, _gaps, _thin, _demand, _tide, _incentives, _trucks)]
    return [finding for finding in (*found, replay_finding(run, replay)) if finding]


def place(run: Run, cell: int) -> str:
    return label(run.cell_names[cell], *run.site.lonlat[:, cell])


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
    checkouts = run.flows.counts[CHECKOUT] * run.site.inside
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
    """The typical morning, on weekdays if there are any."""
    typical = next((one for one in typical_day(run) if one.morning), None)
    if typical is None or np.abs(net := typical.net).max() < 1:
        return None
    ends = [
        f"{run.places.label(int(at))} {verb} {counted(round(abs(net[at])), 'bicycle')}"
        for verb, at, sign in (("loses", net.argmin(), -1), ("gains", net.argmax(), 1))
        if sign * net[at] >= 1
    ]
    return Finding("Flow", f"On a typical {typical.day}, {typical.time}, {' and '.join(ends)}.")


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
    where = (
        "the plan wants a bicycle moved"
        if run.settings.trigger == "plan"
        else "the stock is past a limit"
    )
    return f" where {where}; {by_rates}"


def _trucks(run: Run) -> Finding:
    routes = tables.routes(run)
    if routes.empty:
        why = "no move is expected to save enough rides"
        why = why if run.settings.trucks else f"{option('trucks', 0)} allows none"
        return Finding("Trucks", f"No truck is advised: {why}.")

    def work(calls: pd.DataFrame) -> str:
        moved = counted(calls["bikes"].clip(lower=0).sum(), "bicycle")
        return f"{moved} over {calls['km'].sum():,.0f} km"

    coming, day = routes[routes["period"] == run.next_visit], run.next_visit
    nights = counted(routes["period"].nunique(), "night")
    text = f"Trucks are advised on {nights}, to move {work(routes)}."
    if len(coming):
        text += (
            f" Next, from 00:00 on {day.day} {day:%B}: "
            f"{counted(coming['truck'].nunique(), 'truck')}, to move {work(coming)}."
        )
    return Finding("Trucks", text)


def replay_finding(run: Run, replay: pd.DataFrame | None) -> Finding:
    """Whether trucks, and incentives at every response, leave fewer failures than no control."""
    if replay is None:
        text = (
            f"The advice was not replayed, as there are over {BRIEF_REPLAY_TRIPS:,} trips. "
            "Run fewer days to see whether it helps."
        )
        return Finding("Replay", text, warning=True)
    if max(run.fleet.warm_up, 1) >= run.next_period:
        text = "The replay cannot judge the advice, since no trip follows it. Give more days."
        return Finding("Replay", text, warning=True)
    rows = replay.set_index(["policy", "response"])
    failures = rows["unmet_checkouts"] + rows["full_docks"]
    baseline, full = failures["no control", 0], rows["full_docks"]["no control", 0]
    opening = f"In the replay{' of the whole input,' * bool(run.area)}"
    guessed = (
        f" The stock, {counted(run.fleet.start.sum(), 'bicycle')}, is estimated from the first "
        f"day; give the real one with {option('stock')} before you send a truck."
    ) * bool(run.fleet.warm_up)
    if not failures.any():
        return Finding(
            "Replay", f"{opening} no check-out goes unmet even with no control.{guessed}"
        )

    def effect(count: float) -> str:
        change = (count - baseline) / (baseline or 1)
        if abs(change) < 0.0005:
            return "no change"
        size = f"{abs(change):.{int(abs(change) < 0.1)}%}" if baseline else f"{count:,.0f}"
        size = "over 99%" if count and change < -0.99 else size
        return f"{size} {'more' if change > 0 else 'fewer'}{' failures' * bool(full)}"

    def verdict(count: float) -> str:
        if count >= (1 - CHANCE_SHARE) * baseline:
            return "do harm" if count > (1 + CHANCE_SHARE) * baseline else "do not help"
        saved = baseline - count
        return "help" if saved >= max(NOTABLE_SHARE * baseline, NOTABLE_COUNT) else "help little"

    trucks, moved = failures["trucks", 0], rows["bikes_moved"]["trucks", 0]
    paying = failures["incentives"].drop(0, errors="ignore")
    paying = paying if len(paying) else failures["incentives"]
    # A gain counts only as far as every seed shows it.
    highest = (rows["unmet_checkouts_high"] + rows["full_docks_high"])["incentives"]
    gain = min(highest[paying.index].min(), baseline)
    verdicts = (
        verdict(trucks) if moved else "are not tried",
        verdict(paying.max() if verdict(paying.max()) == "do harm" else gain),
    )
    unmet, full_docks = round(baseline - full), round(full)
    docks = f" and {counted(full_docks, 'return')} find{'s' * (full_docks == 1)} a full dock"
    driven = f"Trucks give {effect(trucks)}, moving {counted(round(moved), 'bicycle')}. "
    ends = dict.fromkeys(paying.index[[0, -1]])
    text = (
        f"{opening} trucks {verdicts[0]} and incentives {verdicts[1]}. With no control "
        f"{counted(unmet, 'check-out')} go{'es' * (unmet == 1)} unmet{docks * bool(full)}. "
        f"{driven if moved else 'No truck moves a bicycle before the trips end. '}Incentives give "
        + ", and ".join(
            f"{effect(paying[share])} if {share:.0%} of riders respond" for share in ends
        )
        + f".{guessed}"
    )
    return Finding("Replay", text, warning="help" not in verdicts or "do harm" in verdicts)
