"""What one bicycle more or fewer is worth at each place.

`first`, `to` and `weight` list each place's neighbours, and the chance that they are in a walk.
"""

from __future__ import annotations

import math

import numpy as np

from pykit.core.threads import kernel

SHARE, DEFICIT, SURPLUS = 0, 1, 3  # rows of an outlook; each centre is followed by its scale


@kernel
def pooled(values: np.ndarray, first: np.ndarray, to: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """(rows, places) summed over each place's neighbours."""
    sums = np.zeros(values.shape)
    for row in range(len(values)):
        for place in range(values.shape[1]):
            if values[row, place]:
                for k in range(first[place], first[place + 1]):
                    sums[row, to[k]] += weight[k] * values[row, place]
    return sums


@kernel
def look_ahead(
    sums: np.ndarray,
    slots: np.ndarray,
    weights: np.ndarray,
    steps_seen: float,
    caution: float,
    spread: float,
) -> np.ndarray:
    """An outlook over the coming `slots`, each a mix by `weights` of the two kinds of day."""
    outlook = np.zeros((5, sums.shape[3]), np.float32)
    total = np.zeros(4)
    for place in range(sums.shape[3]):
        total[:] = 0
        deepest = highest = -np.inf
        for step, slot in enumerate(slots):
            for row in range(4):
                total[row] += weights[step, 0] * sums[0, slot, row, place]
                total[row] += weights[step, 1] * sums[1, slot, row, place]
            # Counts are taken as Poisson, about means that are themselves uncertain.
            doubt = 1 + (step + 1) / steps_seen
            sd = math.sqrt(doubt * (total[2] + total[3]))
            if total[2] - total[3] + caution * sd > deepest and sd:
                deepest = total[2] - total[3] + caution * sd
                outlook[DEFICIT, place], outlook[DEFICIT + 1, place] = deepest, spread * sd
            sd = math.sqrt(doubt * (total[0] + total[1]))
            if total[1] - total[0] + caution * sd > highest and sd:
                highest = total[1] - total[0] + caution * sd
                outlook[SURPLUS, place], outlook[SURPLUS + 1, place] = highest, spread * sd
        if total[0]:
            outlook[SHARE, place] = total[0] / total[2]
    return outlook


@kernel(inline="always")
def _beyond(outlook: np.ndarray, row: int, place: int, bikes: float) -> float:
    """The chance that a deficit or surplus exceeds `bikes`."""
    scale = outlook[row + 1, place]
    return 1 / (1 + math.exp((bikes + 0.5 - outlook[row, place]) / scale)) if scale else 0.0


@kernel(refcounts=False)
def _worth(
    place: int, held: int, extra: int, near: np.ndarray, outlook: np.ndarray, ground: tuple
) -> float:
    """The failures that one more bicycle prevents, once `extra` are added to the `held`."""
    first, to, weight, _, floor, ceiling, capacity = ground
    bikes = held + extra
    if bikes < floor[place] or bikes >= ceiling[place]:
        return 1.0 if bikes < floor[place] else -1.0
    worth = 0.0
    if capacity[place] < np.inf:
        worth -= _beyond(outlook, SURPLUS, place, capacity[place] - bikes - 1)
    for k in range(first[place], first[place + 1]):
        other = to[k]
        if outlook[SHARE, other]:
            short = _beyond(outlook, DEFICIT, other, near[other] + extra * weight[k])
            worth += weight[k] * outlook[SHARE, other] * short
    return worth


@kernel
def choose_moves(
    stock: np.ndarray,
    near: np.ndarray,
    known: np.ndarray,
    outlook: np.ndarray,
    ground: tuple,
    most: int,
    least_gain: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Move bicycles one by one from where they are worth least to where they are worth most.

    `near` is the pooled stock, and is updated. Returns each place's change, and the worth of it.
    """
    first, to, weight, served, _, ceiling, _ = ground
    count = len(stock)
    change, worth = np.zeros(count, np.int64), np.zeros(count)
    gain, loss, stale = np.full(count, -np.inf), np.full(count, np.inf), known.copy()
    for _ in range(most):
        taker = giver = 0
        for place in range(count):
            if stale[place] and known[place]:
                held, stale[place] = stock[place] + change[place], False
                gain[place], loss[place] = -np.inf, np.inf
                if change[place] >= 0 and held < ceiling[place] and served[place]:
                    gain[place] = _worth(place, held, 0, near, outlook, ground)
                if change[place] <= 0 and held > 0:
                    loss[place] = _worth(place, held, -1, near, outlook, ground)
            if gain[place] > gain[taker]:
                taker = place
            if loss[place] < loss[giver]:
                giver = place
        if gain[taker] - loss[giver] < least_gain:
            break
        worth[taker] += gain[taker]
        worth[giver] -= loss[giver]
        for place, sign in ((taker, 1), (giver, -1)):
            change[place] += sign
            for k in range(first[place], first[place + 1]):
                near[to[k]] += sign * weight[k]
                for j in range(first[to[k]], first[to[k] + 1]):
                    stale[to[j]] = True
    return change, worth


@kernel
def count_wanted(
    stock: np.ndarray,
    near: np.ndarray,
    asked: np.ndarray,
    outlook: np.ndarray,
    ground: tuple,
    most: int,
    spare: float,
    needed: float,
) -> np.ndarray:
    """(2, places): the check-outs and check-ins to pay for, where `asked`."""
    wanted = np.zeros(asked.shape, np.int8)
    for place in range(len(stock)):
        held = stock[place]
        if asked[0, place]:
            count = 0
            while (
                count < min(most, held)
                and _worth(place, held, -1 - count, near, outlook, ground) < spare
            ):
                count += 1
            wanted[0, place] = count
        if asked[1, place]:
            count = 0
            while count < most and _worth(place, held, count, near, outlook, ground) > needed:
                count += 1
            wanted[1, place] = count
    return wanted


@kernel
def pair_nearest(order: np.ndarray, supply: np.ndarray, demand: np.ndarray) -> np.ndarray:
    """Rows of (source, sink, bicycles), taking the pairs in `order` and using up both sides."""
    pairs, count = np.zeros((len(supply) + len(demand), 3), np.int64), 0
    for pair in order:
        source, sink = divmod(pair, len(demand))
        bikes = min(supply[source], demand[sink])
        if bikes:
            pairs[count, 0], pairs[count, 1], pairs[count, 2] = source, sink, bikes
            supply[source] -= bikes
            demand[sink] -= bikes
            count += 1
    return pairs[:count]
