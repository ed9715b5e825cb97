"""Simple random samples from a frame, as the sampling package draws and lists them."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pykit.base.frames.joining import merge
from pykit.base.vectors.factors import factor
from pykit.core.errors import InputError
from pykit.core.random.stream import RandomStream


def times_drawn(rng: RandomStream, n: int, population: int) -> np.ndarray:
    """R's ``srswor``: 1 for each of `n` units that is drawn, and 0 for the others."""
    return np.bincount(rng.sample(int(population), int(n)), minlength=int(population))


def cluster_sample(rng: RandomStream, data: pd.DataFrame, name: str, size: int) -> pd.DataFrame:
    """R's ``cluster``: the rows of `size` clusters, by their positions from 1 and their chance."""
    clusters = factor(data[name].array)
    chosen = np.flatnonzero(times_drawn(rng, size, len(clusters.categories)))
    frame = pd.DataFrame({"cluster": clusters.codes, "row": np.arange(len(data))})
    rows = merge(frame, pd.DataFrame({"cluster": chosen}))["row"].to_numpy()
    found = data[[name]].iloc[rows].reset_index(drop=True)
    return found.assign(ID_unit=rows + 1, Prob=size / len(clusters.categories))


def stratified_sample(
    rng: RandomStream, data: pd.DataFrame, names: Any, sizes: Any
) -> pd.DataFrame:
    """R's ``strata``. `sizes` are for the strata in the order in which they first appear."""
    keys, sizes, parts = data[list(np.ravel(names))], np.ravel(sizes), []
    strata = keys.groupby(list(keys), sort=False, observed=True).ngroup().to_numpy()
    if np.isnan(strata).any() or strata.max() >= len(sizes):
        raise InputError("each row needs a stratum, and each stratum a size")
    for code in range(strata.max() + 1):
        members = np.flatnonzero(strata == code)
        rows = members[times_drawn(rng, sizes[code], len(members)) > 0]
        chance = sizes[code] / len(members)
        parts.append(keys.iloc[rows].assign(ID_unit=rows + 1, Prob=chance, Stratum=code + 1))
    return pd.concat(parts)


def sampled_rows(data: pd.DataFrame, sample: pd.DataFrame) -> pd.DataFrame:
    """R's ``getdata``: the sample's rows of the data, with its own columns last."""
    rows = data.iloc[sample["ID_unit"].to_numpy(int) - 1].drop(
        columns=list(sample), errors="ignore"
    )
    return pd.concat([rows, sample.set_axis(rows.index)], axis=1)
