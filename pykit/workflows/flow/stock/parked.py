"""The `stock` argument: a number, a table or a system's GBFS files."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pykit.core.arguments import whole
from pykit.core.errors import InputError
from pykit.core.notices import warn
from pykit.io.columns import listed, words
from pykit.io.tables import read_table
from pykit.io.values import to_numbers
from pykit.report.words import counted

MAX_STOCK = 10_000_000
CLOSED = ["no_checkouts", "no_checkins"]
_GBFS = ("station_information.json", "station_status.json")
_DOCKS = {"capacity", "dpcapacity", "docks", "dock", "dockcount", "totaldocks", "slots", "stands"}
_FREE = {"available", "free", "empty", "open"}
_UNUSED = {"id", "disabled", "broken"}


def read_stock(stock: Any) -> int | pd.DataFrame | None:
    """A table has `name`, `capacity` (inf if unknown) and, if stated, `lon`, `lat` and `bikes`.

    Its `CLOSED` columns say what a GBFS status rules out, and `attrs["counted"]` is its time.
    """
    if stock is None:
        return None
    if isinstance(stock, str) and re.fullmatch(r"[-+]?\d+(\.\d*)?", stock):
        stock = float(stock)
    if isinstance(stock, int | float | np.number):
        return whole("stock", stock, minimum=0, maximum=MAX_STOCK)
    folder = _gbfs_folder(stock)
    table = _read_gbfs(folder) if folder else _by_role(read_table(stock))
    parked = _checked(table)
    parked[CLOSED] = table.reindex(columns=CLOSED, fill_value=False).to_numpy(bool)
    parked.attrs = table.attrs
    if (closed := parked[CLOSED].any(axis=1)).any():
        warn(
            f"{_GBFS[1]} marks {counted(closed.sum(), 'station')} as closed; no truck or rider is "
            f"sent to one until trips show that it is open: {listed(parked['name'][closed], 5)}"
        )
    if "bikes" in parked:  # attended stations hold more than their docks
        if (over := parked["bikes"] > parked["capacity"]).any() and not folder:
            warn(
                f"row {over.argmax() + 1} of the stock table has more bicycles than docks, and "
                "such stations start full. If the column counts free docks, head it free_docks"
            )
        parked["capacity"] = np.fmax(parked["capacity"], parked["bikes"])
    return parked


def name_keys(names: Iterable[str]) -> pd.Index:
    """Stations' names, whatever their case and spacing."""
    return pd.Index([" ".join(name.casefold().split()) for name in names], dtype=object)


def _role(header: str) -> str | None:
    said = set(words(header))
    if said & _UNUSED:
        return None
    if said & _DOCKS:  # first, since dock_count and bike_stands count no bicycles
        return "free" if said & _FREE else "capacity"
    if said & {"lon", "lng", "long", "longitude", "x"}:
        return "lon"
    if said & {"lat", "latitude", "y"}:
        return "lat"
    if said & {"bikes", "bicycles", "vehicles", "stock", "count"} or said == {"available"}:
        return "bikes"
    return "name" if said and said <= {"name", "station"} else None


def _by_role(table: pd.DataFrame) -> pd.DataFrame:
    found = {}
    for role in ("name", "lon", "lat", "bikes", "capacity", "free"):
        headers = [header for header in table if _role(header) == role]
        headers = [header for header in headers if words(header) == [role]] or headers
        if len(headers) > 1:
            raise InputError(f"{listed(headers)} could each be the stock table's {role}; keep one")
        if headers:
            found[role] = table[headers[0]]
    located = "lon" in found
    if not (
        located == ("lat" in found)
        and (located or "name" in found)
        and {"bikes", "capacity"} & found.keys()
    ):
        raise InputError(
            "the stock table needs columns for a station's name or for lon and lat, "
            f"and for bikes or capacity; it has {listed(table.columns)}"
        )
    return pd.DataFrame(found)


def _checked(table: pd.DataFrame) -> pd.DataFrame:
    if table.empty:
        raise InputError("the stock table has no rows")
    numbers = ["lon", "lat", "bikes", "capacity", "free"]
    written = table.reindex(columns=[*numbers, "name"]).reset_index(drop=True)
    lon, lat, bikes, capacity, free = (to_numbers(written[role]) for role in numbers)
    names = written["name"].astype(object).fillna("").map(str).str.strip()
    capacity = np.where(written["capacity"].isna(), np.fmin(bikes + free, np.inf), capacity)
    located = "lon" in table
    sound = (np.abs(lon) <= 180) & (np.abs(lat) <= 90) if located else (names != "").to_numpy()
    sound = sound & (capacity >= 0) & (np.floor(capacity) == capacity)
    if "bikes" in table:
        sound &= (np.floor(bikes) == bikes) & (bikes >= 0) & (bikes <= MAX_STOCK)
    if not sound.all():
        raise InputError(
            f"row {np.argmin(sound) + 1} of the stock table needs "
            f"{'a longitude, a latitude' if located else 'a name'} and "
            f"whole numbers of bicycles and docks from 0 to {MAX_STOCK:,}"
        )
    if not located and (twice := name_keys(names).duplicated()).any():
        raise InputError(f"the stock table lists {listed(names[twice])} twice")
    # Feeds give 0 docks for a parking area.
    parked = pd.DataFrame({"name": names, "capacity": np.where(capacity == 0, np.inf, capacity)})
    parked = parked.assign(lon=lon, lat=lat) if located else parked
    return parked.assign(bikes=bikes.astype(np.int64)) if "bikes" in table else parked


def _gbfs_folder(stock: Any) -> Path | None:
    if not isinstance(stock, str | PathLike):
        return None
    path = Path(stock).expanduser()
    if path.name in _GBFS:
        return path.parent
    return path if path.is_dir() and any((path / name).exists() for name in _GBFS) else None


def _read_gbfs(folder: Path) -> pd.DataFrame:
    """Versions 1 to 3. Without a status file there are capacities but no bicycles."""
    information, status = (folder / name for name in _GBFS)
    fields = ["lon", "lat", "name", "capacity", "is_virtual_station"]
    stations = _gbfs_stations(information)[0].reindex(columns=fields)
    stations["name"] = [
        name[0].get("text") if name and isinstance(name, list) else name
        for name in stations["name"]
    ]
    if status.exists():
        state, updated = _gbfs_stations(status)
        counts = state.filter(regex="^num_(bikes|vehicles)_available$")
        if counts.empty or not counts.index.isin(stations.index).any():
            raise InputError(f"{status.name} counts bicycles at no station of {information.name}")
        stations["bikes"] = counts.iloc[:, 0].reindex(stations.index, fill_value=0)
        if "num_docks_available" in state:
            free = state["num_docks_available"].reindex(stations.index)
            stations["free"] = free.mask(stations["is_virtual_station"].eq(True))
        absent, *barred = (
            _is_false(state, flag).reindex(stations.index, fill_value=False)
            for flag in ("is_installed", "is_renting", "is_returning")
        )
        stations["bikes"] = stations["bikes"].mask(absent, 0)
        # Outside a system's hours the flags are false everywhere, and say nothing of one station.
        for column, flags in zip(CLOSED, barred, strict=True):
            stations[column] = absent if (flags | absent).all() else flags | absent
        unit = "s" if isinstance(updated, int | float) else None  # text since version 3
        stations.attrs["counted"] = pd.to_datetime(updated, unit=unit, utc=True, errors="coerce")
    return stations


def _is_false(state: pd.DataFrame, flag: str) -> pd.Series:
    """Version 1 has 0 for false, and some feeds write either as text."""
    return state.reindex(columns=[flag])[flag].isin([False, "false", "0"])


def _gbfs_stations(path: Path) -> tuple[pd.DataFrame, Any]:
    """The stations by id, and the feed's `last_updated`."""
    try:
        feed = json.loads(path.read_bytes())
        stations = pd.DataFrame(feed["data"]["stations"])
        stations.index = stations["station_id"].astype(str)
    except FileNotFoundError:
        raise InputError(f"GBFS stock needs {path.name} in {path.parent}") from None
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path.name} is not GBFS: it lists no data.stations by id") from None
    if stations.index.has_duplicates:
        twice = stations.index[stations.index.duplicated()][0]
        raise InputError(f"{path.name} lists station {twice} twice")
    return stations, feed.get("last_updated")
