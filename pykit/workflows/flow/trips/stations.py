"""The stations that trips name, and where each one is."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd

NO_STATION = -1


class Named(NamedTuple):
    """One partition's station `names`, and each start's and end's index into them."""

    names: pd.Index
    codes: tuple[np.ndarray, ...]


def name_stations(starts: pd.Series, ends: pd.Series) -> Named:
    (start, start_names), (end, end_names) = (pd.factorize(side) for side in (starts, ends))
    # A gap makes one partition's numbers floats, and they must still match the others'.
    written = [
        str(int(name) if isinstance(name, float) and name.is_integer() else name).strip() or None
        for name in (*start_names, *end_names)
    ]
    merged, names = pd.factorize(pd.Index(written, dtype=object))
    sides = zip(np.split(merged, [len(start_names)]), (start, end), strict=True)
    return Named(names, tuple(np.append(to, NO_STATION).astype(np.int32)[at] for to, at in sides))


def first_sightings(sightings: list[pd.DataFrame]) -> pd.DataFrame:
    """`lon` and `lat` by name: where each was first seen, so that no later trip moves it."""
    if not sightings:
        return pd.DataFrame({"lon": [], "lat": []})
    seen = pd.concat(sightings).sort_values(["name", "time", "lon", "lat"])
    return seen.drop_duplicates("name").set_index("name")[["lon", "lat"]]
