"""Native plug-in and smoothed cross-validation matrices, with the conventions of ks.

All work on sphered data. ψ is a vector of integrated density derivatives of one order, whose
entry i has i of the derivatives along y.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pykit.core.errors import InputError
from pykit.spatial.ks.binning import KERNEL_REACH, PADDING, Nodes, determinant, square_root
from pykit.spatial.ks.pair_means import Pairs, normal_derivatives
from pykit.spatial.ks.quasi_newton import minimise

_LEAST_SPREAD = 1e-12  # of 1 - correlation²


@dataclass(frozen=True, eq=False)
class Selector:
    """Sphered points `z`, with `root` the square root of the covariance that they had."""

    z: np.ndarray
    root: np.ndarray
    binned: bool
    stages: int
    defect: str | None = None
    pairs: Any = Pairs  # what takes the means over pairs

    @classmethod
    def of(cls, xy: np.ndarray, binned: bool, stages: int) -> Selector:
        if len(xy) < 3:
            raise InputError(f"xy must have 3 or more points to choose H from, got {len(xy)}")
        centred = np.subtract(xy.T, xy[0, :, None], order="C")
        centred -= centred.mean(axis=1, keepdims=True)
        covariance = np.einsum("in,jn->ij", centred, centred) / (len(xy) - 1)
        if not determinant(covariance) > _LEAST_SPREAD * covariance[0, 0] * covariance[1, 1]:
            raise InputError(
                "xy lies on one line or in one place, so H cannot be chosen from it; give H"
            )
        root = square_root(covariance)
        return cls(centred.T @ np.linalg.inv(root), root, binned, stages)

    def choose(self, method: str) -> np.ndarray:
        """The matrix for the points as they were."""
        sphered = {"plugin": self._plugin, "scv": self._scv, "normal": self._normal}[method]()
        matrix = self.root @ sphered @ self.root
        return (matrix + matrix.T) / 2

    @property
    def scv_pilot_would_shift(self) -> bool:
        """Whether ks 1.15.1 shifts the one sum that it bins even when told not to."""
        pilot = self._pilot(4, _laplacians(_normal_psi(6)))
        return bool(Nodes.around(self.z, PADDING * pilot).shift((KERNEL_REACH + 4) * pilot).any())

    def _normal(self) -> np.ndarray:
        return np.eye(2) * len(self.z) ** (-1 / 3)

    def _plugin(self) -> np.ndarray:
        """Duong and Hazelton (2003), with SAMSE pilots."""
        psi6 = self._psi6()
        # From estimated ψ, ks takes these sums in place of the paper's Laplacians.
        sums = _laplacians(psi6) if self.stages == 1 else psi6[:3] + psi6[1]
        psi4 = self._psi(4, self._pilot(4, sums))

        def squared_bias(H: np.ndarray) -> float:
            terms = [H[0, 0], 2 * H[0, 1], H[1, 1]]
            return float(np.convolve(terms, terms) @ psi4) / 4

        return self._minimise(squared_bias)

    def _scv(self) -> np.ndarray:
        """Duong and Hazelton (2005)."""
        pilot = self._scv_pilot()
        smoothing = 2 * pilot**2 * np.eye(2)
        largest = (625 / 384 / len(self.z)) ** (1 / 3)  # Terrell's (1990) maximal smoothing
        if self.binned:
            pairs = self.pairs.binned(self.z, PADDING * largest**0.25, self.defect)
        else:
            pairs = self.pairs.exact(
                self.z, math.sqrt(2) * pilot, math.sqrt(8 * largest + 2 * pilot**2)
            )
        constant = pairs.mean(smoothing)

        def squared_bias(H: np.ndarray) -> float:
            # Binning can take it below 0.
            return max(pairs.mean(2 * H + smoothing) - 2 * pairs.mean(H + smoothing) + constant, 0)

        return self._minimise(squared_bias)

    def _scv_pilot(self) -> float:
        """The root of a quadratic in 1 / (n g⁸), whose terms were fitted to ks's answers."""
        H = replace(self, binned=True, stages=1)._plugin()
        psi = self._psi6()[np.indices((2,) * 6).sum(axis=0)]
        square = (2 * np.trace(H @ H) + 5 * np.trace(H) ** 2) / 24
        linear = -np.einsum("aaijkl,ij,kl", psi, H, H)
        constant = np.einsum("ikabcd,jlabcd,ij,kl", psi, psi, H, H)
        root = 4 * (linear + math.sqrt(linear**2 + square * constant)) / square
        return float(3 / (math.pi * len(self.z) * root)) ** (1 / 8)

    def _psi6(self) -> np.ndarray:
        if self.stages == 1:
            return _normal_psi(6)
        return self._psi(6, self._pilot(6, _laplacians(_normal_psi(8))))

    def _psi(self, order: int, pilot: float) -> np.ndarray:
        if self.binned:
            return self.pairs.binned(self.z, PADDING * pilot, self.defect).derivatives(order, pilot)
        return self.pairs.exact(self.z, pilot, pilot).derivatives(order, pilot)

    def _pilot(self, order: int, laplacians: np.ndarray) -> float:
        """The bandwidth with the least summed asymptotic error for ψ of this order."""
        kernel = _normal_psi(order, sd=1.0)[::2]
        own, cross, rough = kernel @ kernel, order * kernel @ laplacians, laplacians @ laplacians
        root = math.sqrt(cross**2 + 8 * (order + 2) * own * rough) - cross
        return float(4 * (order + 2) * own / (root * len(self.z))) ** (1 / (order + 4))

    def _minimise(self, squared_bias: Callable[[np.ndarray], float]) -> np.ndarray:
        """Over the entries of H's symmetric square root, from the normal-scale matrix."""

        def squared(entries: np.ndarray) -> np.ndarray:
            root = entries[[[0, 1], [1, 2]]]
            return root @ root

        def error(entries: np.ndarray) -> float:
            if not (spread := abs(entries[0] * entries[2] - entries[1] ** 2)):
                return math.inf
            return 1 / (4 * math.pi * len(self.z) * spread) + squared_bias(squared(entries))

        return squared(minimise(error, np.sqrt(self._normal())[[0, 0, 1], [0, 1, 1]]))


def _normal_psi(order: int, sd: float = math.sqrt(2)) -> np.ndarray:
    """ψ of standard normal data: the derivatives at 0 of a round normal density of variance 2."""
    at_zero = normal_derivatives(np.zeros(1), order, sd)[0]
    return at_zero * at_zero[::-1]


def _laplacians(psi: np.ndarray) -> np.ndarray:
    """ψ with two more derivatives along x plus ψ with two more along y, for the even entries."""
    return (psi[:-2] + psi[2:])[::2]
