"""The loop over one period's events in the replay."""

from __future__ import annotations

import numpy as np

from pykit.core.threads import kernel


@kernel
def play_events(
    trip: np.ndarray,
    kind: np.ndarray,
    home: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
    willing: np.ndarray,
    lost: np.ndarray,
    stock: np.ndarray,
    offers: np.ndarray,
    counts: np.ndarray,
    places: np.ndarray,
    neighbours: np.ndarray,
    radius: float,
) -> tuple[int, float]:
    """Play events in order, updating `lost`, `stock`, `offers` and `counts`.

    Anyone walks up to `radius` to find a bicycle, but only the `willing` for a better reward.
    `offers[kind, cell]` is the reward for the next event there, and halves with each one.
    A row of `neighbours` ends at its first −1. Returns the unmet check-outs and the sum paid.
    """
    unmet, paid = 0, 0.0
    for event in range(len(trip)):
        rider, side, cell = trip[event], kind[event], home[event]
        if lost[rider]:
            continue
        served = side == 1 or stock[cell] > 0
        if willing[rider] or not served:
            for other in neighbours[home[event]]:
                if other < 0:
                    break
                east, north = places[other, 0] - x[event], places[other, 1] - y[event]
                if east * east + north * north > radius * radius or stock[other] + side == 0:
                    continue
                if not served or (willing[rider] and offers[side, other] > offers[side, cell]):
                    cell, served = other, True
        if not served:
            lost[rider] = True
            unmet += 1
            continue
        stock[cell] += 2 * side - 1
        counts[side, cell] += 1
        paid += offers[side, cell]
        offers[side, cell] /= 2
    return unmet, paid
