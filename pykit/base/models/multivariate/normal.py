"""Draws from the multivariate normal distribution, as mvtnorm makes them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pykit.base.frames.columns import has_names

if TYPE_CHECKING:
    from pykit.core.random.stream import RandomStream


def rmvnorm(rng: RandomStream, n: int, mean: Any = None, covariance: Any = None) -> Any:
    """A row for each of `n` draws, by the symmetric root of the covariance.

    >>> import pykit as pk
    >>> rmvnorm(pk.RandomStream(1), 1, [0, 10]).round(3)
    array([[-0.626, 10.184]])
    """
    spread = np.eye(np.size(mean)) if covariance is None else np.asarray(covariance, float)
    values, vectors = np.linalg.eigh(spread)
    root = vectors * np.sqrt(values.clip(0)) @ vectors.T
    drawn = rng.rnorm(n * len(values)).reshape(n, len(values)) @ root
    drawn += 0 if mean is None else np.ravel(mean)
    is_named = isinstance(mean, pd.Series) and has_names(mean.index)
    return pd.DataFrame(drawn, columns=mean.index) if is_named else drawn
