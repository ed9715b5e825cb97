"""The paper's price of a check-out or check-in."""

from __future__ import annotations

from typing import Any

import numpy as np

from pykit.core.arguments import floats
from pykit.core.errors import InputError
from pykit.workflows.flow.density.levels import TIE

# Later events in a cell and period would earn under 1e-12 of the gap, and are paid nothing.
LAST_PAID_ORDER = 40


def incentive(rate: Any, threshold: Any, order: Any = 1) -> Any:
    """The reward for one check-out or check-in: (threshold − rate) / 2^order, or 0 if negative.

    Parameters
    ----------
    rate : float or array
        The previous period's rate of this kind of event at the point.
    threshold : float or array
        The lower threshold of the level, for the opposite kind of event, that the point lies in.
        The bottom level has none, given as −inf by `Grading.lower`, and pays nothing.
    order : int or array
        The event's place among those of its kind in its cell and period, from 1.

    Returns
    -------
    float or ndarray
        In the units of the rates, with the arguments' broadcast shape.

    References
    ----------
    Chen and Chen (2021), Dockless shared bicycle flow control by using kernel density estimation
    based clustering, Advances in Technology Innovation 6(3), 146-156, equations 3 to 5.

    Examples
    --------
    >>> import pykit as pk
    >>> pk.incentive(rate=1600, threshold=1636, order=1) + pk.incentive(2750, 3150)
    218.0
    >>> pk.incentive(1600, 1636, order=[1, 2, 3])
    array([18. ,  9. ,  4.5])
    """
    single = not any(np.ndim(value) for value in (rate, threshold, order))
    rate, order = floats("rate", rate, ndim=None), floats("order", order, ndim=None)
    if np.asarray(threshold).dtype.kind == "f":
        threshold = np.where(np.isneginf(threshold), 0, threshold)
    threshold = floats("threshold", threshold, ndim=None)
    if (rate < 0).any():
        raise InputError(f"rate must not be negative, got {rate.min():g}")
    if (wrong := order[(order < 1) | (order % 1 != 0)]).size:
        raise InputError(f"order must be a whole number of 1 or more, got {wrong[0]:g}")
    try:
        reward = np.ldexp(np.maximum(threshold - rate, 0), -np.minimum(order, 3000).astype(np.intc))
    except ValueError:
        shapes = f"{rate.shape}, {threshold.shape} and {order.shape}"
        raise InputError(f"rate, threshold and order must have one shape, got {shapes}") from None
    return reward.item() if single else reward


def price(rate: np.ndarray, threshold: np.ndarray, order: Any) -> np.ndarray:
    """`incentive` as the workflow pays it: nothing for a tie, or past `LAST_PAID_ORDER`."""
    earns = (rate < threshold * (1 - TIE)) & (order <= LAST_PAID_ORDER)
    return np.where(earns, incentive(rate, threshold, order), 0.0)
