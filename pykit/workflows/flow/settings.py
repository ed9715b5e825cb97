"""The workflow's options, checked once."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from pykit.core.arguments import floats, one_of, positive, whole
from pykit.core.errors import InputError
from pykit.spatial.maps.levels.grade import MAX_CLASSES
from pykit.spatial.smoothing.smoother import KERNELS, Smoother
from pykit.workflows.flow.periods import HOUR, period_length

MAX_SEEDS = 1000
MAX_TRUCKS, MAX_LOAD = 200, 500

Limits = tuple[float, float] | None


@dataclass(frozen=True)
class Settings:
    """`levels` and `limits` hold the check-outs' and then the check-ins'."""

    radius: float
    kernel: str
    cell: float
    period: int
    levels: tuple[int, int]
    limits: tuple[Limits, Limits]
    scale: float
    rates: str
    trigger: str
    stock_limits: tuple[float, ...] | None
    trucks: int
    truck_capacity: int
    response: tuple[float, ...]
    seeds: int

    @classmethod
    def checked(cls, **given: Any) -> Settings:
        """From the arguments of `flow_control`, by name."""

        def levels(name: str) -> int:
            return whole(name, given[name], minimum=2, maximum=MAX_CLASSES)

        return cls(
            radius=positive("radius", given["radius"]),
            kernel=one_of("kernel", given["kernel"], KERNELS),
            cell=positive("cell", given["cell"]),
            period=period_length(given["period"]),
            levels=(levels("checkout_levels"), levels("checkin_levels")),
            limits=(
                _rate_limits("checkout_limits", given["checkout_limits"]),
                _rate_limits("checkin_limits", given["checkin_limits"]),
            ),
            scale=positive("scale", given["scale"]),
            rates=one_of("rates", given["rates"], ("previous", "forecast")),
            trigger=one_of("trigger", given["trigger"], ("plan", "stock", "rate")),
            stock_limits=_stock_limits(given["stock_limits"]),
            trucks=whole("trucks", given["trucks"], minimum=0, maximum=MAX_TRUCKS),
            truck_capacity=whole("truck_capacity", given["truck_capacity"], maximum=MAX_LOAD),
            response=_shares(given["response"]),
            seeds=whole("seeds", given["seeds"], maximum=MAX_SEEDS),
        )

    @property
    def bandwidth(self) -> dict[str, Any]:
        """`kde`'s arguments. A Gaussian takes the standard deviation of the paper's quartic."""
        if self.kernel == "gaussian":
            return {"kernel": self.kernel, "sigma": self.radius / math.sqrt(8)}
        return {"kernel": self.kernel, "radius": self.radius}

    @property
    def reach(self) -> float:
        return Smoother.of(**self.bandwidth).reach

    @property
    def rate_unit(self) -> float:
        """What turns an intensity per square metre into trips a cell."""
        return self.cell**2 * self.scale

    def as_arguments(self) -> dict[str, Any]:
        """The settings as `flow_control` takes them."""
        arguments = {name: v for name, v in vars(self).items() if name not in ("levels", "limits")}
        return arguments | {
            "period": self.period / HOUR,
            "checkout_levels": self.levels[0],
            "checkin_levels": self.levels[1],
            "checkout_limits": self.limits[0],
            "checkin_limits": self.limits[1],
        }


def numbers(name: str, value: Any) -> tuple[float, ...]:
    """A number, several, or several in one text with commas between them."""
    return tuple(floats(name, value.split(",") if isinstance(value, str) else value).tolist())


def _rate_limits(name: str, value: Any) -> Limits:
    if value is None:
        return None
    limits = numbers(name, value)
    if len(limits) != 2 or not 0 <= limits[0] < limits[1]:
        raise InputError(f"{name} must be LOW,HIGH with 0 <= LOW < HIGH, got {value!r}")
    return limits[0], limits[1]


def _stock_limits(value: Any) -> tuple[float, ...] | None:
    if value is None:
        return None
    limits = numbers("stock_limits", value)
    if len(limits) != 4 or (np.diff([0, *limits]) < 0).any() or any(n % 1 for n in limits):
        raise InputError(
            "stock_limits must be four whole numbers of bicycles in ascending order "
            f"(shortage, lower, upper, oversupply), got {value!r}"
        )
    return limits


def _shares(value: Any) -> tuple[float, ...]:
    shares = numbers("response", value)
    if not shares or min(shares) < 0 or max(shares) > 1:
        raise InputError(f"response must be one or more shares from 0 to 1, got {value!r}")
    return tuple(sorted(set(shares)))
