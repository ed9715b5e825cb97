"""spatstat's pixels: points moved to the centres of their cells, then convolved."""

from __future__ import annotations

from functools import reduce

import numpy as np

from pykit.core.arguments import read_only
from pykit.core.threads import run_split, thread_count
from pykit.spatial.geometry.grid import Bounds, Grid
from pykit.spatial.geometry.points import Points
from pykit.spatial.smoothing.binning_kernels import count_in_pixels
from pykit.spatial.smoothing.smoother import Smoother

_FFT_NOISE = 1e-15
_TAIL = 1.1  # times the reach, where a Gaussian is below rounding


def read_pixels(image: np.ndarray, bounds: Bounds, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The nearest pixel's value, with R's own rounding for a location between two."""

    def index(values: np.ndarray, low: float, high: float, count: int) -> np.ndarray:
        if count == 1:
            return np.zeros(len(values), np.intp)
        half = (high - low) / count / 2
        centres = np.linspace(low + half, high - half, count)
        position = np.rint(1 + (values - centres[0]) / (centres[1] - centres[0]))
        return np.clip(position, 1, count).astype(np.intp) - 1

    (rows, columns), (xmin, ymin, xmax, ymax) = image.shape, bounds
    return image[index(y, ymin, ymax, rows), index(x, xmin, xmax, columns)]


def binned_intensity(points: Points, smoother: Smoother, grid: Grid, edge: str) -> np.ndarray:
    """The values of ``density.ppp``, also for cells outside the window."""
    if edge == "none":
        return convolve(per_area(points, points.weights, grid), smoother, grid)
    share = raster_share(points.window.raster(grid), smoother, grid)
    share[share == 0] = 1  # a narrow kernel on a pixel off the raster; spatstat divides by noise
    if edge == "uniform":
        return convolve(per_area(points, points.weights, grid), smoother, grid) / share
    share = read_pixels(share, points.window.frame_of(grid), points.x, points.y)
    weights = (1 if points.weights is None else points.weights) / share
    return convolve(per_area(points, weights, grid), smoother, grid)


def per_area(points: Points, weights: np.ndarray | None, grid: Grid) -> np.ndarray:
    """The weight in each pixel, over its area."""
    weights = read_only(np.empty(0) if weights is None else weights)
    layout = (grid.x[0], grid.y[0]), (float(grid.dx), float(grid.dy)), grid.shape
    arguments, grain = (points.x, points.y, weights, *layout), max(grid.size, 100_000)
    parts = run_split(count_in_pixels, len(points), *arguments, grain=grain, chunks_a_thread=1)
    return reduce(np.add, parts) / grid.cell_area


def raster_share(mask: np.ndarray, smoother: Smoother, grid: Grid) -> np.ndarray:
    """For each pixel, the share of the sampled kernel that falls on the mask."""
    if smoother.is_separable and mask.all():
        return np.outer(
            *(
                _convolve(np.ones(count), taps, (0,))
                for count, taps in zip(grid.shape, _axis_taps(smoother, grid), strict=True)
            )
        )
    return convolve(mask.astype(float), smoother, grid)


def convolve(image: np.ndarray, smoother: Smoother, grid: Grid) -> np.ndarray:
    """Smooth with the kernel sampled at offsets from -N to N-1 cells and scaled to sum to 1."""
    if smoother.is_separable:
        up, across = _axis_taps(smoother, grid)
        image = _convolve(_convolve(image, up[:, None], (0,)), across[None, :], (1,))
    else:
        up, across = _offsets(smoother, grid)
        u, v = smoother.rounded(across[None, :], up[:, None])
        taps = smoother.profile(u**2 + v**2)
        image = _convolve(image, taps / taps.sum(), (0, 1))
    return np.where(image > _FFT_NOISE * image.max(), image, 0.0)


def _offsets(smoother: Smoother, grid: Grid) -> list[np.ndarray]:
    """The offsets along y and along x at which the kernel is not negligible."""
    offsets = []
    for count, step, reach in zip(
        grid.shape, (grid.dy, grid.dx), smoother.half_sides[::-1], strict=True
    ):
        cells = int(min(count, _TAIL * reach / step + 2))
        offsets.append(np.arange(-cells, cells) * step)
    return offsets


def _axis_taps(smoother: Smoother, grid: Grid) -> list[np.ndarray]:
    up, across = _offsets(smoother, grid)
    taps = np.exp(-((up / smoother.sy) ** 2) / 2), np.exp(-((across / smoother.sx) ** 2) / 2)
    return [axis / axis.sum() for axis in taps]


def _convolve(image: np.ndarray, taps: np.ndarray, axes: tuple[int, ...]) -> np.ndarray:
    """Convolution along `axes` without wrap-around; the offset of 0 is in the middle of `taps`."""
    from scipy import fft

    sizes = [fft.next_fast_len(image.shape[a] + taps.shape[a] // 2, real=True) for a in axes]
    workers = thread_count() if image.size > 50_000 else 1
    spectrum = fft.rfftn(image, sizes, axes, workers=workers)
    spectrum *= fft.rfftn(taps, sizes, axes, workers=workers)
    full = fft.irfftn(spectrum, sizes, axes, workers=workers, overwrite_x=True)
    starts = [size // 2 for size in taps.shape]
    return full[tuple(slice(s, s + n) for s, n in zip(starts, image.shape, strict=True))]
