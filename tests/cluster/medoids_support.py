"""Synthetic inputs and the R judge for the tests of kmedoids, hclust and dbscan."""

from pathlib import Path

import numpy as np
import pandas as pd

from tests.support import r_functions

JUDGE = r_functions(Path(__file__).with_name("medoids_judge.R"))
# "tenths" ties on paper but not in floating point.
KINDS = ("continuous", "likert", "tenths")


def synthetic(kind, seed, rows=None):
    """A data set, a number of clusters and a metric."""
    rng = np.random.default_rng(seed)
    shape = (rows or rng.integers(40, 160), rng.integers(2, 8))
    if kind == "continuous":
        X = rng.normal(size=shape) + 2.0 * rng.integers(0, 3, (shape[0], 1))
    else:
        X = rng.integers(1, 6, shape) * (0.1 if kind == "tenths" else 1.0)
    return X, int(rng.integers(1, 9)), ("euclidean", "manhattan")[seed % 2]


def mixed_frame(seed, rows=90):
    rng = np.random.default_rng(seed)
    levels = ["low", "middle", "high"]
    frame = pd.DataFrame(
        {
            "age": rng.integers(18, 70, rows),
            "balance": rng.normal(size=rows),
            "region": pd.Categorical(rng.choice(["north", "east", "南"], rows)),
            "income": pd.Categorical(rng.choice(levels, rows), levels, ordered=True),
            "owner": rng.random(rows) < 0.4,
        }
    )
    for column in ("balance", "region", "income"):
        frame.loc[rng.random(rows) < 0.1, column] = np.nan
    return frame
