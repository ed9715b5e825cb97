"""Compiling the kernels of the distributions ahead of their first use."""

from __future__ import annotations

from pykit.core.random.stream import RandomStream


def warm() -> None:
    RandomStream(1).rnorm()
    RandomStream(1).rnorm(1)
