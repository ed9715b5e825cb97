"""The variable-metric minimiser of Nash, Compact Numerical Methods for Computers, algorithm 21.

With the settings of R's ``optim(method = "BFGS")`` it stops where R stops, which is about 1e-4
short of the minimum; another minimiser would not give R's numbers.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

Objective = Callable[[np.ndarray], float]

_DIFFERENCE = 1e-3
_BACKTRACK = 0.2
_ACCEPTANCE = 1e-4
_TOLERANCE = 2.0**-26
_MOST_STEPS = 100


def minimise(objective: Objective, start: np.ndarray) -> np.ndarray:
    """The point at which the search ends."""
    point, value = start, objective(start)
    gradient, size = _gradient(objective, point), len(start)
    inverse, age, steps = np.eye(size), 0, 1  # age: updates since `inverse` was the identity
    while steps < _MOST_STEPS:
        if not age:
            inverse = np.eye(size)
        direction, before = -inverse @ gradient, value
        step = None
        if (slope := float(direction @ gradient)) < 0:
            step, value = _backtrack(objective, point, value, direction, slope)
            point = point if step is None else point + step
        if step is None or abs(value - before) <= _TOLERANCE * (abs(before) + _TOLERANCE):
            if not age:
                break
            age = 0
            continue
        previous, gradient = gradient, _gradient(objective, point)
        change, steps = gradient - previous, steps + 1
        if (curvature := step @ change) > 0 and age < 2 * size:
            mapped = inverse @ change
            cross = np.outer(mapped, step)
            stretch = (1 + mapped @ change / curvature) * np.outer(step, step)
            inverse, age = inverse + (stretch - cross - cross.T) / curvature, age + 1
        else:
            age = 0
    return point


def _backtrack(
    objective: Objective, point: np.ndarray, value: float, direction: np.ndarray, slope: float
) -> tuple[np.ndarray | None, float]:
    """The first step that falls enough, or None once steps are lost in rounding; and its value."""
    length, tried = 1.0, value
    while (10 + point != 10 + (point + length * direction)).any():
        tried = objective(point + length * direction)
        if tried <= value + _ACCEPTANCE * length * slope:
            return length * direction, tried
        length *= _BACKTRACK
    return None, tried


def _gradient(objective: Objective, point: np.ndarray) -> np.ndarray:
    offsets = _DIFFERENCE * np.eye(len(point))
    rises = [objective(point + offset) - objective(point - offset) for offset in offsets]
    return np.array(rises) / (2 * _DIFFERENCE)
