"""The places that hold bicycles: stations where there are any, and cells for the rest."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import shapely

from pykit.workflows.flow.density.site import Site
from pykit.workflows.flow.stock.parked import CLOSED, name_keys
from pykit.workflows.flow.trips.area import OUTSIDE, Area
from pykit.workflows.flow.trips.events import Events, Piece
from pykit.workflows.flow.trips.intake import Intake
from pykit.workflows.flow.trips.stations import NO_STATION

# In metres. An end that lies far from the station it names is in the street, as are those under
# a name such as "Virtual station". One with no name is at a listed station if it is very near.
FAR_FROM_STATION, AT_STATION = 300.0, 50.0
LONGEST_WALK_CELLS = 5  # keeps the pairs of neighbours few on a fine grid


@dataclass(frozen=True)
class Finder:
    """Finds each event's place: its station, or else its cell."""

    site: Site
    xy: np.ndarray  # (stations, 2)
    listed: int  # the first stations, which come from the stock table
    of_named: np.ndarray  # the station for each that the trips name, and last NO_STATION
    of_cell: np.ndarray  # the place for each cell, or -1

    def places(self, events: Events) -> np.ndarray:
        cell = self.site.position_of(events)
        if not len(self.xy):
            return cell
        xy, station = np.column_stack([events.x, events.y]), self.of_named[events.station]
        station[np.hypot(*(xy - self.xy[station]).T) > FAR_FROM_STATION] = NO_STATION
        loose = station == NO_STATION
        station[loose] = nearest(xy[loose], self.xy[: self.listed], AT_STATION)
        return np.where(station == NO_STATION, self.of_cell[cell], station)

    def place_at(self, x: np.ndarray, y: np.ndarray) -> int:
        """The place at one point, or -1."""
        station = nearest(np.column_stack([x, y]), self.xy, AT_STATION)
        cell = self.site.position(x, y)
        return int(np.where((station < 0) & (cell >= 0), self.of_cell[cell], station)[0])


class Walks(NamedTuple):
    """The places within a walk of place p are `to[first[p] : first[p + 1]]`, itself first."""

    first: np.ndarray
    to: np.ndarray
    metres: np.ndarray


@dataclass(frozen=True)
class Places:
    """Arrays by place, stations first. With no stations the places are the site's cells."""

    names: np.ndarray
    lonlat: np.ndarray
    xy: np.ndarray
    cell: np.ndarray  # -1 for a listed station that no trip comes near
    capacity: np.ndarray
    row: np.ndarray  # a station's row in the stock table, or -1
    inside: np.ndarray
    station: np.ndarray
    counts: np.ndarray  # (2, periods, places)
    open_from: np.ndarray  # the first period that begins with the place known to be in service
    finder: Finder

    @property
    def docked(self) -> bool:
        return bool(self.station.any())

    def label(self, place: int) -> str:
        name = self.names[place]
        return name if name and self.station[place] else label(name, *self.lonlat[:, place])

    def walks(self, radius: float) -> Walks:
        side = self.finder.site.grid.dx
        reach = min(radius, LONGEST_WALK_CELLS * side) + side / np.sqrt(2)
        boxes = shapely.box(*(self.xy - reach).T, *(self.xy + reach).T)
        home, to = shapely.STRtree(shapely.points(self.xy)).query(boxes)
        metres = np.hypot(*(self.xy[home] - self.xy[to]).T)
        order = np.lexsort((to, metres, home != to, home))
        order = order[metres[order] <= reach]
        first = np.searchsorted(home[order], np.arange(len(self.xy) + 1))
        return Walks(first, to[order], metres[order])


def label(name: str, lon: float, lat: float) -> str:
    where = f"{abs(lat):.3f}°{'NS'[int(lat < 0)]} {abs(lon):.3f}°{'EW'[int(lon < 0)]}"
    return f"{name} ({where})" if name else where


def find_places(
    intake: Intake, site: Site, by_cell: np.ndarray, parked: pd.DataFrame | None, area: Area | None
) -> Places:
    """`by_cell` is the (2, periods, cells) counts, and `parked` the stock table."""
    stations, finder = _stations(intake.stations, parked, site)
    counts, cells = by_cell, np.arange(len(site.cells))
    if len(stations):
        counts = np.zeros((*by_cell.shape[:2], len(stations) + len(cells)), np.int32)
        jobs = [(piece, finder) for piece in intake.store.pieces]
        for counted in intake.store.runner.fetch(_count, jobs, "Finding stations"):
            for (kind, period), (slots, events) in counted.items():
                counts[kind, period, slots] += events
        cells = np.flatnonzero(counts[:, :, len(stations) :].any(axis=(0, 1)))
    slots = np.concatenate([np.arange(len(stations)), len(stations) + cells])
    of_cell = np.full(len(site.cells), -1)
    of_cell[cells] = len(stations) + np.arange(len(cells))

    lonlat = np.hstack([stations[["lon", "lat"]].to_numpy(float).T, site.lonlat[:, cells]])
    names = np.concatenate([stations["name"].to_numpy(object), np.full(len(cells), "", object)])
    district = area.district_of(*lonlat) if area else np.zeros(len(slots), int)
    if area:
        names = np.where(names == "", area.names_of(district), names)
    row = np.concatenate([stations["row"].to_numpy(int), np.full(len(cells), -1)])
    counts = counts[:, :, slots] if len(stations) else counts
    return Places(
        names=names,
        lonlat=lonlat,
        xy=np.vstack([finder.xy, site.places[cells]]),
        cell=np.concatenate([site.position(*finder.xy.T), cells]),
        capacity=np.concatenate([stations["capacity"], np.full(len(cells), np.inf)]),
        row=row,
        inside=np.concatenate([district[: len(stations)] != OUTSIDE, site.inside[cells]]),
        station=slots < len(stations),
        counts=counts,
        open_from=_open_from(parked, row, counts),
        finder=replace(finder, of_cell=of_cell),
    )


def _open_from(parked: pd.DataFrame | None, row: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """A closed station stays so until trips have done there whatever the feed ruled out."""
    if parked is None:
        return np.zeros(len(row), np.int64)
    closed = np.pad(parked[CLOSED].to_numpy().T, ((0, 0), (0, 1)))[:, row]
    used = counts > 0
    after_first = np.where(used.any(axis=1), used.argmax(axis=1) + 1, np.iinfo(np.int64).max)
    return (after_first * closed).max(axis=0)


def nearest(points: np.ndarray, targets: np.ndarray, within: float | None = None) -> np.ndarray:
    """The index of each point's nearest target, the first of equals; -1 if none is `within`."""
    found = np.full(len(points), len(targets))
    if len(points) and len(targets):
        tree = shapely.STRtree(shapely.points(targets))
        np.minimum.at(found, *tree.query_nearest(shapely.points(points), max_distance=within))
    return np.where(found < len(targets), found, -1)


def _stations(
    named: pd.DataFrame, parked: pd.DataFrame | None, site: Site
) -> tuple[pd.DataFrame, Finder]:
    """The stock table's stations, then those named by trips that match none by name or place."""

    def metres(table: pd.DataFrame) -> np.ndarray:
        lon, lat = table[["lon", "lat"]].to_numpy(float).T
        return np.column_stack(site.projection.to_metres(lon, lat))

    def by_name(table: pd.DataFrame) -> np.ndarray:
        rows = pd.Series(np.arange(len(table)), name_keys(table["name"]))
        rows = rows[~rows.index.duplicated(keep=False)]
        return rows.reindex(name_keys(named["name"]), fill_value=-1).to_numpy()

    named = named.rename_axis("name").reset_index().assign(capacity=np.inf, row=-1)
    if parked is not None and "lon" not in parked:
        # Only a trip says where such a station is, so it stays unknown until then like any other.
        row = by_name(parked)
        row = np.where(pd.Index(row).duplicated(), -1, row)
        named = named.assign(row=row, capacity=np.append(parked["capacity"], np.inf)[row])
        parked = None
    if parked is None or (named.empty and np.isinf(parked["capacity"]).all()):
        parked = named[:0]
    parked, match = parked.assign(row=np.arange(len(parked))), by_name(parked)
    match = np.where(match < 0, nearest(metres(named), metres(parked), AT_STATION), match)
    names = parked["name"].to_numpy(object, copy=True)
    blank = np.flatnonzero(np.append(names == "", False)[match])
    names[match[blank]] = named["name"].to_numpy(object)[blank]
    stations = pd.concat([parked.assign(name=names), named[match < 0]], ignore_index=True)
    match[match < 0] = np.arange(len(parked), len(stations))
    of_named, of_cell = np.append(match, NO_STATION), len(stations) + np.arange(len(site.cells))
    return stations, Finder(site, metres(stations), len(parked), of_named, of_cell)


def _count(piece: Piece, finder: Finder) -> dict[tuple[int, int], tuple[np.ndarray, np.ndarray]]:
    return {key: np.unique(finder.places(e), return_counts=True) for key, e in piece.items()}
