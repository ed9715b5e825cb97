"""What one bicycle more or fewer is worth at each place.

`first`, `to` and `weight` list each place's neighbours, and the chance that they are in a walk.
"""

from __future__ import annotations

import math

import numpy as np

from pykit.core.threads import kernel

SHARE, DEFICIT, SURPLUS = 0, 1, 3  # rows of an outlook; each centre is followed by its scale
CAUTION = 0.5  # standard deviations by which the deepest point lies beyond the expected net flow
SPREAD = 0.5  # the scale of its logistic distribution, in standard deviations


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
    sums: np.ndarray, slots: np.ndarray, weights: np.ndarray, unseen: np.ndarray, steps_seen: float
) -> np.ndarray:
    """An outlook over the coming `slots`, each a mix by `weights` of the two kinds of day."""
    outlook = np.zeros((5, sums.shape[3]), np.float32)
    total = np.zeros(4)
    for place in range(sums.shape[3]):
        total[:] = 0
        for step, slot in enumerate(slots):
            for row in range(4):
                total[row] += unseen[row // 2, place]
                total[row] += weights[step, 0] * sums[0, slot, row, place]
                total[row] += weights[step, 1] * sums[1, slot, row, place]
            # Counts are taken as Poisson, about means that are themselves uncertain.
            doubt = 1 + (step + 1) / steps_seen
            for row, net, events in (
                (DEFICIT, total[2] - total[3], total[2] + total[3]),
                (SURPLUS, total[1] - total[0], total[0] + total[1]),
            ):
                sd = math.sqrt(doubt * events)
                if not outlook[row + 1, place] or net + CAUTION * sd > outlook[row, place]:
                    outlook[row, place], outlook[row + 1, place] = net + CAUTION * sd, SPREAD * sd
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
    first, to, weight, floor, ceiling, capacity = ground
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
    first, to, weight, _, ceiling, _ = ground
    count = len(stock)
    change, worth = np.zeros(count, np.int64), np.zeros(count)
    gain, loss, stale = np.full(count, -np.inf), np.full(count, np.inf), known.copy()
    for _ in range(most):
        taker = giver = 0
        for place in range(count):
            if stale[place] and known[place]:
                held, stale[place] = stock[place] + change[place], False
                gain[place], loss[place] = -np.inf, np.inf
                if change[place] >= 0 and held < ceiling[place]:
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


@kernel(inline="always")
def _spare(place: int, stock: np.ndarray, outlook: np.ndarray) -> float:
    """The bicycles beyond the place's share of a deep deficit."""
    deep = outlook[DEFICIT, place] + 2 * outlook[DEFICIT + 1, place]
    return stock[place] - outlook[SHARE, place] * max(deep, 0)


@kernel
def count_wanted(
    stock: np.ndarray,
    near: np.ndarray,
    priced: np.ndarray,
    outlook: np.ndarray,
    ground: tuple,
    most: int,
    least_worth: float,
    least_bikes: float,
) -> np.ndarray:
    """(2, places): the check-outs and check-ins to pay for, where they are `priced`.

    A reward draws riders from the places around, so it must beat their average, by how busy they
    are, both in what a bicycle is worth and in bicycles to spare.
    """
    first, to, weight, _, _, _ = ground
    wanted = np.zeros(priced.shape, np.int8)
    for kind in range(2):
        sign, worth = 2 * kind - 1, np.full(len(stock), np.nan)
        for place in np.flatnonzero(priced[kind]):
            around = range(first[place] + 1, first[place + 1])
            their_spare = total = 0.0
            for k in around:
                riders = weight[k] * outlook[SURPLUS + 1, to[k]] ** 2
                their_spare += riders * _spare(to[k], stock, outlook)
                total += riders
            lack = their_spare / total - _spare(place, stock, outlook) if total else 0.0
            if sign * lack <= least_bikes:
                continue
            their_worth = drawn = 0.0
            for k in around:
                other = to[k]
                riders = weight[k] * outlook[SURPLUS + 1, other] ** 2
                if riders and (kind or stock[other]):
                    if np.isnan(worth[other]):
                        worth[other] = _worth(other, stock[other], kind - 1, near, outlook, ground)
                    their_worth += riders * worth[other]
                    drawn += riders
            if not drawn:
                continue
            for count in range(most if kind else min(most, stock[place])):
                own = _worth(
                    place, stock[place], count if kind else -1 - count, near, outlook, ground
                )
                if sign * (own - their_worth / drawn) < least_worth:
                    break
                wanted[kind, place] += 1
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
