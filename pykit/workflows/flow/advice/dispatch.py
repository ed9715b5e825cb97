"""Trucks: zones of oversupplied and short cells, and the cheapest moves between them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pykit.cluster.dbscan.dbscan import dbscan

NEIGHBOUR_CELLS = 1.5  # reaches the eight cells around


class Move(NamedTuple):
    """Bicycles taken from one zone to another, each named by its most imbalanced cell."""

    origin: int
    destination: int
    bikes: int
    km: float


@dataclass(frozen=True)
class Zone:
    """Adjacent cells, the most imbalanced first, with the bicycles that each offers or needs."""

    cells: np.ndarray
    bikes: np.ndarray

    def share_out(self, total: int) -> np.ndarray:
        """`total` whole bicycles in proportion to `bikes`, by largest remainder."""
        shares, remainders = np.divmod(self.bikes * total, self.bikes.sum())
        shares[np.argsort(-remainders, kind="stable")[: total - shares.sum()]] += 1
        return shares


def plan_trucks(
    imbalance: np.ndarray, places: np.ndarray, cell: float, *, engine: str = "native"
) -> tuple[list[Move], np.ndarray]:
    """The moves, and each cell's change of stock.

    `imbalance` is the bicycles that a cell offers (above 0) or needs (below 0), and `places`
    (cells, 2) its centre in metres.
    """
    change = np.zeros_like(imbalance)
    if imbalance.max(initial=0) <= 0 or imbalance.min(initial=0) >= 0:
        return [], change
    sources = _zones(imbalance, places, cell, engine)
    sinks = _zones(-imbalance, places, cell, engine)
    origins, destinations = ([zone.cells[0] for zone in zones] for zones in (sources, sinks))
    km = np.linalg.norm(places[origins, None] - places[None, destinations], axis=2) / 1000
    supply, demand = (np.array([zone.bikes.sum() for zone in zones]) for zones in (sources, sinks))
    plan = cheapest_transport(supply, demand, km)
    for zones, totals, sign in ((sources, plan.sum(axis=1), -1), (sinks, plan.sum(axis=0), 1)):
        for zone, total in zip(zones, totals, strict=True):
            change[zone.cells] = sign * zone.share_out(total)
    moves = [
        Move(origins[i], destinations[j], plan[i, j], km[i, j]) for i, j in np.argwhere(plan > 0)
    ]
    return moves, change


def cheapest_transport(supply: np.ndarray, demand: np.ndarray, cost: np.ndarray) -> np.ndarray:
    """Whole bicycles from each source to each sink: as many as both allow, at the least cost.

    The constraints are totally unimodular, so the simplex method ends on whole numbers.
    """
    from scipy import sparse
    from scipy.optimize import LinearConstraint, milp

    sources, sinks = cost.shape
    source, sink = np.divmod(np.arange(cost.size), sinks)
    # Each route is a column with a 1 at both its ends. SciPy 1.14 takes only 32-bit indices.
    ends = np.column_stack([source, sources + sink]).ravel().astype(np.int32)
    starts = np.arange(0, len(ends) + 1, 2, dtype=np.int32)
    totals = sparse.csc_array((np.ones(len(ends)), ends, starts), (sources + sinks, cost.size))
    # The smaller side is used up, and the other is only capped.
    least = (supply, 0 * demand) if supply.sum() <= demand.sum() else (0 * supply, demand)
    limits = LinearConstraint(totals, np.concatenate(least), np.concatenate([supply, demand]))
    solution = milp(cost.ravel(), constraints=limits, options={"presolve": False})
    return np.rint(solution.x).astype(np.int64).reshape(cost.shape)


def _zones(bikes: np.ndarray, places: np.ndarray, cell: float, engine: str) -> list[Zone]:
    cells = np.flatnonzero(bikes > 0)
    if len(cells) == 1:
        return [Zone(cells, bikes[cells])]
    labels = dbscan(places[cells], eps=NEIGHBOUR_CELLS * cell, min_points=1, engine=engine).labels
    cells = cells[np.lexsort((-bikes[cells], labels))]
    groups = np.split(cells, np.cumsum(np.bincount(labels))[:-1])
    return [Zone(group, bikes[group]) for group in groups]
