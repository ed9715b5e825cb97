"""A smoothing kernel with its bandwidth."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pykit.core.arguments import floats, one_of, positive
from pykit.core.errors import InputError
from pykit.spatial.geometry.grid import pair

KERNELS = ("gaussian", "quartic", "epanechnikov", "disc")
# A compact kernel is (1 - d²/radius²) to this power; -1 marks the Gaussian.
_POWERS = {"gaussian": -1, "disc": 0, "epanechnikov": 1, "quartic": 2}
GAUSSIAN_REACH = 8.0  # sigmas; the kernel has fallen to 1e-14 of its peak
# A disc is this much wider in both engines, so that rounding never drops a point on its rim.
_RIM = 1 + 2e-11


@dataclass(frozen=True)
class Smoother:
    """A kernel whose standard deviations along x and y are `sx` and `sy`.

    Sums are taken in its round plane (see `rounded`), where it is isotropic with sigma `sx`.
    """

    kernel: str
    sx: float
    sy: float
    correlation: float = 0.0
    given_radius: float | None = None  # kept, so that 787 reads back as 787

    @classmethod
    def of(
        cls, kernel: str, sigma: Any = None, radius: Any = None, varcov: Any = None, adjust: Any = 1
    ) -> Smoother:
        """From exactly one of `sigma` (one number or two), `radius` and `varcov`."""
        one_of("kernel", kernel, KERNELS)
        adjust = positive("adjust", adjust)
        if sum(value is not None for value in (sigma, radius, varcov)) != 1:
            raise InputError("give one of sigma, radius and varcov")
        if radius is not None:
            if kernel == "gaussian":
                raise InputError(
                    'a Gaussian kernel has no radius: give sigma, or choose kernel="quartic"'
                )
            radius = positive("radius", radius) * adjust
            sigma = radius / math.sqrt(2 * _POWERS[kernel] + 4)
            return cls(kernel, sigma, sigma, given_radius=radius)
        if sigma is not None:
            sx, sy = (positive("sigma", value) * adjust for value in pair("sigma", sigma))
            return cls(kernel, sx, sy)
        matrix = floats("varcov", varcov, ndim=2)
        if matrix.shape == (2, 2) and matrix[0, 0] > 0 and matrix[1, 1] > 0:
            sx, sy = np.sqrt(np.diag(matrix)).tolist()
            upper, lower = float(matrix[0, 1] / (sx * sy)), float(matrix[1, 0] / (sx * sy))
            if abs(upper - lower) < 1e-9 and abs(upper) < 1 - 1e-12:
                return cls(kernel, sx * adjust, sy * adjust, upper)
        raise InputError(
            f"varcov must be a symmetric, positive definite 2 × 2 matrix, got {matrix.tolist()}"
        )

    def __post_init__(self) -> None:
        if min(self.sx, self.sy) < 1e-50 or max(self.sx, self.sy) > 1e50:
            raise InputError(f"sigma must be from 1e-50 to 1e50, got {self.sigma}")

    @property
    def power(self) -> int:
        return _POWERS[self.kernel]

    @property
    def is_gaussian(self) -> bool:
        return self.kernel == "gaussian"

    @property
    def is_isotropic(self) -> bool:
        return self.sx == self.sy and not self.correlation

    @property
    def is_separable(self) -> bool:
        """Whether it is a function of x times a function of y."""
        return self.is_gaussian and not self.correlation

    @property
    def sigma(self) -> float | tuple[float, float]:
        return self.sx if self.is_isotropic else (self.sx, self.sy)

    @property
    def radius(self) -> float | None:
        """Where an isotropic compact kernel ends."""
        return self._end if self.is_isotropic and not self.is_gaussian else None

    @property
    def varcov(self) -> np.ndarray:
        cross = self.correlation * self.sx * self.sy
        return np.array([[self.sx**2, cross], [cross, self.sy**2]])

    @property
    def reach(self) -> float:
        """Where the kernel ends, or is cut off, in its round plane."""
        return self._end * self._margin

    @property
    def _margin(self) -> float:
        return _RIM if self.kernel == "disc" else 1.0

    @property
    def _end(self) -> float:
        sigmas = GAUSSIAN_REACH if self.is_gaussian else math.sqrt(2 * self.power + 4)
        return self.given_radius or sigmas * self.sx

    @property
    def half_sides(self) -> tuple[float, float]:
        """How far it reaches along x and along y."""
        return self.reach, self.reach * self.sy / self.sx

    @property
    def peak(self) -> float:
        stretch = self.sy / self.sx * math.sqrt(1 - self.correlation**2)
        if self.is_gaussian:
            return 1 / (2 * math.pi * self.sx**2 * stretch)
        return (self.power + 1) / (math.pi * self._end**2 * stretch)

    @property
    def half_variance(self) -> Smoother:
        """For a Gaussian, its own square but for a factor of half its peak."""
        return replace(self, sx=self.sx / math.sqrt(2), sy=self.sy / math.sqrt(2))

    def rounded(
        self, x: np.ndarray, y: np.ndarray, origin: tuple[float, ...] = (0, 0)
    ) -> tuple[np.ndarray, np.ndarray]:
        """Locations sheared along y to make the kernel round; a near `origin` saves digits."""
        if self.is_isotropic:
            return x, y
        x, y = x - origin[0], y - origin[1]
        return x, (y * self.sx / self.sy - self.correlation * x) / math.sqrt(
            1 - self.correlation**2
        )

    def profile(self, squared: np.ndarray) -> np.ndarray:
        """The kernel as a share of its peak, at squared distances in its round plane."""
        if self.is_gaussian:
            return np.exp(-squared / (2 * self.sx**2))
        left = 1 - squared / self.reach**2
        return np.where(left >= 0, left**self.power, 0.0)

    def settings(self) -> dict[str, Any]:
        varcov = self.varcov.tolist() if self.correlation else None
        return {"kernel": self.kernel, "sigma": self.sigma, "radius": self.radius, "varcov": varcov}

    def for_r(self) -> dict[str, Any]:
        if self.is_isotropic:
            return {"kernel": self.kernel, "sigma": self.sx * self._margin}
        return {"kernel": self.kernel, "varcov": self.varcov * self._margin**2}

    def __str__(self) -> str:
        name = (
            self.kernel.capitalize() if self.kernel in ("gaussian", "epanechnikov") else self.kernel
        )
        if self.is_isotropic:
            radius = f", radius {self.radius:.6g}" if self.radius else ""
            return f"{name} kernel, sigma {self.sx:.6g}{radius}"
        tilt = f", correlation {self.correlation:.3g}" if self.correlation else ""
        return f"{name} kernel, sigma {self.sx:.6g} by {self.sy:.6g}{tilt}"
