"""What the report's scripts draw: cells, stations, outlines and routes, packed small.

A *spot* is a cell of the shown block, row by row from the south-west, or after those a station.
"""

from __future__ import annotations

import base64
import json
import zlib
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import shapely
from numpy.polynomial import polynomial

from pykit.core.quantiles import weighted_quantile
from pykit.spatial.geometry.projection import Projection
from pykit.spatial.maps.palettes import PALETTES, level_colours
from pykit.workflows.flow.outputs.typical import typical_day
from pykit.workflows.flow.run import Run
from pykit.workflows.flow.trips.events import KIND_PALETTES

# Past these the maps keep what is nearest the busiest cell and period, so the page stays small.
MOST_CELLS_A_SIDE = 400
MOST_SLIDER_PERIODS = 750
MOST_PACKED_BYTES = 4_500_000

_EVENTS_IN_VIEW = 0.99
_OUTLINE_DETAIL, _MOST_VERTICES = 2000, 20_000
_LEAST_REACH = 30_000  # in metres, since routes leave a small study area
_CHINA = (73.5, 18.0), (135.1, 53.6)


class Atlas:
    """The spots and periods that the maps show. The periods run one past the last check-out's."""

    net_colours = PALETTES["orange-purple"][::-1]  # as on the maps of check-outs and check-ins

    def __init__(self, run: Run, routes: pd.DataFrame) -> None:
        self.run, site, places = run, run.site, run.places
        grid, events = site.grid, run.flows.counts.sum(axis=(0, 1)) * site.inside
        at = np.array(np.divmod(site.cells, grid.shape[1]))
        reached = at[:, site.inside] if site.inside.any() else at
        low, high = reached.min(axis=1), reached.max(axis=1) + 1
        self.shape = shape = np.minimum(high - low, MOST_CELLS_A_SIDE)
        corner = np.clip(at[:, events.argmax()] - shape // 2, low, high - shape)
        at -= corner[:, None]
        in_block = np.asarray(((at >= 0) & (at < shape[:, None])).all(axis=0))
        self.cropped = not in_block[site.inside].all()
        origin = np.array([grid.x[corner[1]], grid.y[corner[0]]]) - grid.dx / 2
        self.bounds = np.r_[origin, origin + shape[::-1] * grid.dx]
        self.view = _view(run, events * in_block, self.bounds)

        self.cells = np.flatnonzero(in_block & site.inside)
        self.stations = np.flatnonzero(places.station & places.inside)
        self.spots = np.r_[
            np.ravel_multi_index(at[:, self.cells], shape),
            shape.prod() + np.arange(len(self.stations)),
        ]
        self.cell_offers = run.cell_offers()
        self.place_offers = run.place_offers() if places.docked else self.cell_offers
        self.calendar = replace(run.periods, count=max(run.busiest, run.next_period) + 1)
        self.labels, self.typical = self.calendar.labels(), typical_day(run)
        self.routes = dict(iter(routes.groupby("period")))
        self.periods = self._nearest_periods()

    @property
    def in_china(self) -> bool:
        """Whether the coordinates may be GCJ-02."""
        centre = self.run.site.projection.to_lonlat(*self.view.reshape(2, 2).mean(axis=0))
        return bool(np.array_equal(np.clip(centre, *_CHINA), centre))

    def payload(self) -> dict[str, Any]:
        run, places = self.run, self.run.places
        name, names = pd.factorize(np.r_[run.cell_names[self.cells], places.names[self.stations]])
        parked = self._by_spot(np.atleast_2d(places.counts.any(axis=(0, 1))))
        return {
            "shape": self.shape.tolist(),
            "bounds": self.bounds.tolist(),
            "view": self.view.tolist(),
            **_cubics(run.site.projection, self.bounds),
            "outlines": _outlines(run, (self.view[2] - self.view[0]) / _OUTLINE_DETAIL),
            "stations": np.rint(places.xy[self.stations]).astype(int).tolist(),
            "docks": [int(n) if n < np.inf else None for n in places.capacity[self.stations]],
            "names": list(names),
            "spots": self._pack(np.vstack([*np.divmod(name + 1, 1000), parked])),
            "levelColours": list(map(level_colours, KIND_PALETTES, run.settings.levels)),
            "netColours": self.net_colours,
            "typical": self._typical(),
            "now": self._period(run.next_period, run.next_visit),
            "periods": list(self.periods.values()),
            "first": run.busiest - min(self.periods),
        }

    def _typical(self) -> list[dict[str, Any]]:
        area, days = self.run.area, []
        names = area.names if area else []
        district = area.district_of(*self.run.places.lonlat) if area and names else None
        for one in self.typical:
            counts, leaders = self._by_spot(np.vstack([one.counts, one.net])), []
            if district is not None:
                net = np.bincount(district + 1, one.net, len(names) + 1)[1:].round(1)
                order = np.argsort(net, kind="stable")
                leaders = [(names[at], net[at]) for at in dict.fromkeys([*order[:3], *order[-3:]])]
            days.append(one._asdict() | {"counts": self._pack(counts), "districts": leaders})
        return days

    def _nearest_periods(self) -> dict[int, dict[str, Any]]:
        starts = self.calendar.starts()
        by_nearness = np.argsort(np.abs(np.arange(len(starts)) - self.run.busiest), kind="stable")
        kept: dict[int, dict[str, Any]] = {}
        size = 0
        for period in by_nearness[:MOST_SLIDER_PERIODS].tolist():
            packed = self._period(period, starts[period])
            size += len(packed["values"]) + len(packed["routes"] or "")
            if size > MOST_PACKED_BYTES and kept:
                break
            kept[period] = packed
        return dict(sorted(kept.items()))

    def _period(self, period: int, visit: pd.Timestamp) -> dict[str, Any]:
        """Two rows each: the rate (at a station, the count), level, place's and cell's price."""
        run, cells, stations = self.run, self.cells, self.stations
        values = np.zeros((8, len(self.spots)))
        of_cells, of_stations = values[:, : len(cells)], values[:, len(cells) :]
        values[4:6] = self._by_spot(self.place_offers[:, period])
        of_cells[6:] = self.cell_offers[:, period, cells]
        recorded = {}
        if period < run.periods.count:
            of_cells[:2] = run.flows.rates[:, period, cells]
            of_cells[2:4] = run.levels.levels[:, period, cells] * of_cells[:2].any(axis=0)
            of_stations[:2] = run.places.counts[:, period, stations]
            recorded = {
                "counts": run.places.counts[:, period]
                .sum(axis=1, where=run.places.inside)
                .tolist(),
                "thin": bool(run.thin[period]),
                "breaks": [
                    [float(f"{b:.4g}") for b in of[period, ::-1]] for of in run.levels.breaks
                ],
            }
        routes = self._routes(self.routes[visit]) if visit in self.routes else None
        return {
            "label": self.labels[period],
            "values": self._pack(values),
            "routes": routes,
        } | recorded

    def _routes(self, rows: pd.DataFrame) -> str:
        x, y = self.run.site.projection.to_metres(rows["lon"], rows["lat"])
        times = np.datetime_as_string(rows["time"].to_numpy(), "m")
        columns = {name: rows[name].tolist() for name in ("truck", "stop", "bikes", "load", "km")}
        columns |= {"name": rows["name"].fillna("").tolist(), "time": [t[-5:] for t in times]}
        columns |= {"x": x.round(1).tolist(), "y": y.round(1).tolist()}
        return _deflate(json.dumps(columns).encode())

    def _by_spot(self, values: np.ndarray) -> np.ndarray:
        """Values by place, with those that are no station put in their cells."""
        places = self.run.places
        loose = ~places.station & (places.cell >= 0)
        by_cell = np.zeros((len(values), len(self.run.site.cells)))
        by_cell[:, places.cell[loose]] = values[:, loose]
        return np.hstack([by_cell[:, self.cells], values[:, self.stations]])

    def _pack(self, values: np.ndarray) -> str:
        """A bit for each spot that has a value, then the values' high bytes and low bytes.

        A value keeps its sign and three digits, as ±(1000 × (exponent + 16) + digits).
        """
        live = values.any(axis=0)
        present = np.zeros(self.shape.prod() + len(self.stations), bool)
        present[self.spots[live]] = True
        kept = values[:, live]
        size = np.minimum(np.abs(kept), 1e17)
        exponent = np.floor(np.log10(np.maximum(size, 1e-14)) + 2.2e-4) - 2  # 999.5 is 1.00e3
        codes = np.sign(kept) * (1000 * (exponent + 16) + np.rint(size / 10**exponent))
        planes = codes.astype(">i2").reshape(-1, 1).view(np.uint8).T
        return _deflate(np.packbits(present).tobytes() + planes.tobytes())


def _deflate(content: bytes) -> str:
    return base64.b64encode(zlib.compress(content, 1)).decode()


def _view(run: Run, events: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """The ground that holds nearly all the events."""
    if not events.any():
        return bounds
    tails = [(1 - _EVENTS_IN_VIEW) / 2, (1 + _EVENTS_IN_VIEW) / 2]
    ends = np.column_stack([weighted_quantile(axis, tails, events) for axis in run.site.places.T])
    return ends.ravel() + (run.settings.radius + run.settings.cell) * np.array([-1, -1, 1, 1])


def _outlines(run: Run, detail: float) -> list[dict[str, Any]]:
    """Each district's rings and the place of its label, or only the border if they are too many."""
    if not run.area:
        return []
    shapes = run.area.in_metres(run.site.projection)
    shapes, names = shapely.simplify(shapes, detail), run.area.names or [""]
    if shapely.get_num_coordinates(shapes).sum() > _MOST_VERTICES:
        shapes, names = shapely.simplify([run.window.geometry], detail), [""]
        if shapely.get_num_coordinates(shapes[0]) > _MOST_VERTICES:
            return []

    def metres(shape: shapely.Geometry) -> list[list[int]]:
        return np.rint(shapely.get_coordinates(shape)).astype(int).tolist()

    return [
        {
            "name": name,
            "rings": [metres(ring) for ring in shapely.get_rings(shapely.get_parts(shape))],
            "at": metres(shape.point_on_surface())[0],
            "width": round(shape.area**0.5),
        }
        for shape, name in zip(shapes, names, strict=True)
        if not shape.is_empty
    ]


def _cubics(projection: Projection, bounds: np.ndarray) -> dict[str, Any]:
    """The projection both ways as polynomials, right to a metre or so over a city."""
    low, high = bounds.reshape(2, 2)
    steps = np.linspace(-1, 1, 9) * max(*high - low, _LEAST_REACH)
    metres = np.reshape(np.meshgrid(steps, steps), (2, -1)).T + (low + high) / 2
    lon, lat = projection.to_lonlat(*metres.T)
    degrees = np.column_stack([projection.lon + (lon - projection.lon + 180) % 360 - 180, lat])

    def fit(given: np.ndarray, wanted: np.ndarray) -> dict[str, Any]:
        centre, unit = given.mean(axis=0), given.std(axis=0)
        u, v = ((given - centre) / unit).T
        terms = np.linalg.lstsq(polynomial.polyvander2d(u, v, [3, 3]), wanted, rcond=None)[0]
        parts = {"centre": centre, "unit": unit, "terms": terms.T.reshape(2, 4, 4)}
        return {name: part.tolist() for name, part in parts.items()}

    return {"toDegrees": fit(metres, degrees), "toMetres": fit(degrees, metres)}
