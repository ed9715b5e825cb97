"""The loop over one period's events in the replay."""

from __future__ import annotations

import numpy as np

from pykit.core.threads import kernel
from pykit.workflows.flow.trips.events import CHECKIN, CHECKOUT


@kernel
def play_events(
    script: tuple,
    calls: tuple,
    state: tuple,
    offers: np.ndarray,
    wanted: np.ndarray,
    shut: np.ndarray,
    ground: tuple,
) -> tuple[int, int, int, float]:
    """Play a period's events and truck calls in order of time, updating the `state`.

    Anyone walks up to `radius` to find a bicycle, but only the `willing` for a better reward.
    `offers[kind, cell]` is the reward for the next event there, and halves with each one. It is
    paid while the place still has events `wanted`. A truck takes only the bicycles that it finds.
    Nobody turns to a place that is `shut`.
    Returns the unmet check-outs, the returns to full docks, the bicycles loaded and the sum paid.
    """
    times, trips, kinds, homes, x, y = script
    call_times, trucks, call_places, call_bikes = calls
    stock, aboard, willing, lost = state
    xy, cell, capacity, first, to, radius, truck_capacity, always = ground
    unmet = full = moved = call = 0
    paid = 0.0
    for event in range(len(trips) + 1):
        while call < len(trucks) and (event == len(trips) or call_times[call] <= times[event]):
            truck, place = trucks[call], call_places[call]
            bikes = min(call_bikes[call], stock[place], truck_capacity - aboard[truck])
            bikes = int(max(bikes, -aboard[truck], stock[place] - capacity[place]))
            aboard[truck] += bikes
            stock[place] -= bikes
            moved += max(bikes, 0)
            call += 1
        if event == len(trips) or lost[trips[event]]:
            continue
        rider, kind, home = trips[event], kinds[event], homes[event]
        place, best = -1, 0.0
        for k in range(first[home], first[home + 1]):
            other = to[k]
            east, north = xy[other, 0] - x[event], xy[other, 1] - y[event]
            if other != home and (shut[other] or east * east + north * north > radius * radius):
                continue
            if (stock[other] < capacity[other]) if kind == CHECKIN else (stock[other] > 0):
                offer = offers[kind, cell[other]] if wanted[kind, other] else 0.0
                if place < 0 or offer > best:
                    place, best = other, offer
                if not willing[rider]:
                    break
        if kind == CHECKIN and stock[home] >= capacity[home]:
            full += 1
        if place < 0 and kind == CHECKOUT:
            lost[rider] = True
            unmet += 1
            continue
        if place < 0:  # rides on to the nearest free dock, however far
            place, shortest = home, np.inf
            for other in range(len(stock)):
                metres = np.hypot(xy[other, 0] - x[event], xy[other, 1] - y[event])
                if stock[other] < capacity[other] and metres < shortest and not shut[other]:
                    place, shortest = other, metres
        stock[place] += 2 * kind - 1
        paid += best
        offers[kind, cell[place]] /= 2
        if 0 < wanted[kind, place] < always:
            wanted[kind, place] -= 1
    return unmet, full, moved, paid
