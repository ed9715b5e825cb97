"""A night's moves as truck routes between DBSCAN zones, by PyVRP."""

from __future__ import annotations

import itertools
import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from pykit.cluster.dbscan.dbscan import dbscan
from pykit.workflows.flow.advice.plan_kernels import pair_nearest

NEIGHBOUR_CELLS = 1.5  # reaches the eight cells around
SHIFT_SECONDS = 6 * 3600
METRES_A_SECOND = 20 / 3.6  # in a straight line
SECONDS_A_CALL, SECONDS_A_BICYCLE = 120, 30
# The solver weighs all in metres: a failure prevented, and one more truck on the road.
METRES_A_RIDE, METRES_A_TRUCK = 30_000, 10_000
# Counted and not timed, so that the routes are the same on a busy machine.
_ITERATIONS, _NEIGHBOURS = 3, 30
# The solver fines an overload or overtime by the unit. These units make that outweigh any prize.
_LOAD_UNIT, _TIME_UNIT = 100_000, 10_000
_MOST_CALLS = 6  # at either end of one shipment, so that it fits a shift

# `bikes` are loaded if above 0, and left if below.
CALL = np.dtype(
    [(name, np.int64) for name in ("truck", "stop", "seconds", "place", "bikes", "load", "metres")]
)


class Visit(NamedTuple):
    """One night: `calls` in driving order, truck by truck, and `moves` as (from, to, bicycles)."""

    calls: np.ndarray
    moves: np.ndarray


NO_VISIT = Visit(np.empty(0, CALL), np.empty((0, 3), np.int64))


@dataclass(frozen=True)
class Trucks:
    """Each starts empty at its first stop, and ends empty at its last."""

    count: int
    capacity: int
    xy: np.ndarray
    cell: float
    engine: str

    def route(self, change: np.ndarray, worth: np.ndarray) -> Visit:
        """As much of each place's `change` as fits the shifts and is `worth` the drive."""
        if not change.any():
            return NO_VISIT
        zone = self._zones(change)
        shipments = self._shipments(change, zone)
        each = worth / np.maximum(np.abs(change), 1)
        prizes = [sum(n * (each[a] + each[b]) for a, b, n in moves) for moves in shipments]
        steps = [_step(moves, end) for moves in shipments for end in (0, 1)]
        tours = self._solve(steps, prizes)
        calls = [
            (truck, *call)
            for truck, tour in enumerate(tours, 1)
            for call in self._drive([item for step in tour for item in steps[step].items()], zone)
        ]
        moves = [
            move for tour in tours for step in tour if step % 2 for move in shipments[step // 2]
        ]
        return Visit(np.array(calls, CALL), np.array(moves)) if calls else NO_VISIT

    def _zones(self, change: np.ndarray) -> np.ndarray:
        """Neighbouring places that all give, or all take, share a number."""
        zone, places = np.zeros(len(change), np.int64), np.flatnonzero(change)
        eps = NEIGHBOUR_CELLS * self.cell
        # A third coordinate keeps those that give apart from those that take.
        points = np.column_stack([self.xy[places], eps * np.sign(change[places])])
        zone[places] = dbscan(points, eps, min_points=1, engine=self.engine).labels
        return zone

    def _shipments(self, change: np.ndarray, zone: np.ndarray) -> list[list[tuple[int, int, int]]]:
        """Moves between the nearest places first, gathered into loads from one zone to another."""
        sources, sinks = np.flatnonzero(change < 0), np.flatnonzero(change > 0)
        order = np.argsort(self._metres(sources, sinks), axis=None, kind="stable")
        source, sink, bikes = pair_nearest(order, -change[sources], change[sinks]).T
        loads: dict[tuple[int, int], list[list[tuple[int, int, int]]]] = defaultdict(lambda: [[]])
        for a, b, left in sorted(np.column_stack([sources[source], sinks[sink], bikes]).tolist()):
            between = loads[zone[a], zone[b]]
            while left:
                room = self.capacity - sum(move[2] for move in between[-1])
                if room and len(between[-1]) < _MOST_CALLS:
                    between[-1].append((a, b, min(left, room)))
                    left -= min(left, room)
                else:
                    between.append([])
        return [load for between in loads.values() for load in between]

    def _solve(self, steps: list[Counter[int]], prizes: list[float]) -> list[list[int]]:
        """Each truck's steps in order. Shipment s is loaded in step 2s and left in the next."""
        import pyvrp
        from pyvrp.search import NeighbourhoodParams
        from pyvrp.stop import MaxIterations

        entries, exits = np.array([(next(iter(step)), next(reversed(step))) for step in steps]).T
        metres: Any = np.pad(self._metres(exits, entries), (1, 0))  # the depot is next to all
        np.fill_diagonal(metres, 0)
        shipments = [
            pyvrp.Shipment(
                2 * s + 1,
                2 * s + 2,
                pickup_service_duration=self._seconds(steps[2 * s]) * _TIME_UNIT,
                delivery_service_duration=self._seconds(steps[2 * s + 1]) * _TIME_UNIT,
                amount=[steps[2 * s].total() * _LOAD_UNIT],
                prize=max(round(prize * METRES_A_RIDE), 0),
                required=False,
            )
            for s, prize in enumerate(prizes)
        ]
        trucks = pyvrp.VehicleType(
            self.count,
            [self.capacity * _LOAD_UNIT],
            fixed_cost=METRES_A_TRUCK,
            shift_duration=SHIFT_SECONDS * _TIME_UNIT,
        )
        seconds: Any = np.ceil(metres / METRES_A_SECOND).astype(np.int64)
        data = pyvrp.ProblemData(
            locations=[pyvrp.Location(0, 0)] * len(metres),
            clients=[],
            depots=[pyvrp.Depot(0)],
            vehicle_types=[trucks],
            distance_matrices=[metres.astype(np.int64)],
            duration_matrices=[seconds * _TIME_UNIT],
            shipments=shipments,
        )
        params = pyvrp.SolveParams(neighbourhood=NeighbourhoodParams(num_neighbours=_NEIGHBOURS))
        # From no routes, the best so far is always one that can be driven.
        found: Any = pyvrp.solve(
            data,
            MaxIterations(_ITERATIONS),
            collect_stats=False,
            params=params,
            initial_solution=pyvrp.Solution(data, []),
        )
        return [
            [2 * step.idx + step.is_delivery() for step in route if step.is_shipment()]
            for route in found.best.routes()
        ]

    def _drive(self, calls: list[tuple[int, int]], zone: np.ndarray) -> list[tuple[int, ...]]:
        """(place, bicycles) in order, as the fields of `CALL` after the truck."""
        rows: list[tuple[int, ...]] = []
        stop, seconds, load, last = 1, 0, 0, calls[0][0]
        for place, same in itertools.groupby(calls, lambda call: call[0]):
            bikes, metres = (
                sum(call[1] for call in same),
                math.dist(*self.xy[[last, place]].tolist()),
            )
            stop, load = stop + int(zone[place] != zone[last]), load + bikes
            seconds += int(metres / METRES_A_SECOND) + SECONDS_A_CALL
            # A call's time is when the last bicycle is on or off.
            seconds += SECONDS_A_BICYCLE * abs(bikes)
            rows.append((stop, seconds, place, bikes, load, round(metres)))
            last = place
        return rows

    def _seconds(self, step: Counter[int]) -> int:
        metres = sum(math.dist(self.xy[a], self.xy[b]) for a, b in itertools.pairwise(step))
        handling = SECONDS_A_CALL * len(step) + SECONDS_A_BICYCLE * abs(step.total())
        return math.ceil(metres / METRES_A_SECOND) + handling

    def _metres(self, origins: np.ndarray, destinations: np.ndarray) -> np.ndarray:
        x, y = self.xy.T
        return np.hypot(x[origins, None] - x[destinations], y[origins, None] - y[destinations])


def _step(moves: list[tuple[int, int, int]], end: int) -> Counter[int]:
    """The bicycles loaded at each place at the start (0) or the end (1) of a shipment."""
    step: Counter[int] = Counter()
    for move in moves:
        step[move[end]] += -move[2] if end else move[2]
    return step
