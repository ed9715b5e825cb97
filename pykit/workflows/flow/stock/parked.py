"""The `stock` argument: a number, a table or a system's GBFS files."""

from __future__ import annotations

import json
import re
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pykit.core.arguments import whole
from pykit.core.errors import InputError
from pykit.io.columns import listed, words
from pykit.io.tables import read_table
from pykit.io.values import to_numbers

MAX_STOCK = 10_000_000
_GBFS = ("station_information.json", "station_status.json")
_WORDS = {
    "lon": {"lon", "lng", "long", "longitude", "x"},
    "lat": {"lat", "latitude", "y"},
    "bikes": {"bikes", "bicycles", "stock", "count"},
    "capacity": {"capacity", "docks"},
    "name": {"name", "station"},
}


def read_stock(stock: Any) -> int | pd.DataFrame | None:
    """A table has `lon`, `lat`, `name`, `capacity` (inf if unknown) and, if stated, `bikes`."""
    if stock is None:
        return None
    if isinstance(stock, str) and re.fullmatch(r"[-+]?\d+(\.\d*)?", stock):
        stock = float(stock)
    if isinstance(stock, int | float | np.number):
        return whole("stock", stock, minimum=0, maximum=MAX_STOCK)
    folder = _gbfs_folder(stock)
    return _checked(_read_gbfs(folder) if folder else _by_role(read_table(stock)))


def _by_role(table: pd.DataFrame) -> pd.DataFrame:
    found = {}
    for role, names in _WORDS.items():
        headers = [header for header in table if names & set(words(header))]
        if role in ("name", "capacity"):  # not station_id, nor docks_available
            headers = [header for header in headers if set(words(header)) <= {*names, "total"}]
        headers = [header for header in headers if words(header) == [role]] or headers
        if len(headers) > 1:
            raise InputError(f"{listed(headers)} could each be the stock table's {role}; keep one")
        if headers:
            found[role] = table[headers[0]]
    if not ({"lon", "lat"} <= found.keys() and {"bikes", "capacity"} & found.keys()):
        raise InputError(
            "the stock table needs columns for lon, lat and bikes or capacity; "
            f"it has {listed(table.columns)}"
        )
    return pd.DataFrame(found)


def _checked(table: pd.DataFrame) -> pd.DataFrame:
    if table.empty:
        raise InputError("the stock table has no rows")
    written = table.reindex(columns=list(_WORDS)).reset_index(drop=True)
    lon, lat, bikes, capacity = (to_numbers(written[role]) for role in list(_WORDS)[:4])
    capacity = np.where(written["capacity"].isna(), np.inf, capacity)
    sound = (np.abs(lon) <= 180) & (np.abs(lat) <= 90)
    sound &= (capacity >= 0) & (np.floor(capacity) == capacity)
    if "bikes" in table:
        sound &= (np.floor(bikes) == bikes) & (bikes >= 0) & (bikes <= MAX_STOCK)
    if not sound.all():
        raise InputError(
            f"row {np.argmin(sound) + 1} of the stock table needs a longitude, a latitude and "
            f"whole numbers of bicycles and docks from 0 to {MAX_STOCK:,}"
        )
    names = written["name"].astype(object).fillna("").map(str).str.strip()
    # Feeds give 0 docks for a parking area, and attended stations hold more than their docks.
    capacity = np.fmax(np.where(capacity == 0, np.inf, capacity), bikes)
    parked = pd.DataFrame({"lon": lon, "lat": lat, "name": names, "capacity": capacity})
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
    stations = _gbfs_stations(information).reindex(columns=["lon", "lat", "name", "capacity"])
    stations["name"] = [
        name[0].get("text") if name and isinstance(name, list) else name
        for name in stations["name"]
    ]
    if status.exists():
        counts = _gbfs_stations(status).filter(regex="^num_(bikes|vehicles)_available$")
        if counts.empty or not counts.index.isin(stations.index).any():
            raise InputError(f"{status.name} counts bicycles at no station of {information.name}")
        stations["bikes"] = counts.iloc[:, 0].reindex(stations.index, fill_value=0)
    return stations


def _gbfs_stations(path: Path) -> pd.DataFrame:
    try:
        stations = pd.DataFrame(json.loads(path.read_bytes())["data"]["stations"])
        stations.index = stations["station_id"].astype(str)
    except FileNotFoundError:
        raise InputError(f"GBFS stock needs {path.name} in {path.parent}") from None
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path.name} is not GBFS: it lists no data.stations by id") from None
    if stations.index.has_duplicates:
        twice = stations.index[stations.index.duplicated()][0]
        raise InputError(f"{path.name} lists station {twice} twice")
    return stations
