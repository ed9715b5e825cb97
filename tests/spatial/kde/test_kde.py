import multiprocessing
import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

import pykit as pk
from pykit.spatial.geometry.window import Window
from pykit.spatial.kde.kde import kde_batch
from pykit.spatial.smoothing.edges import Edge
from pykit.spatial.smoothing.smoother import Smoother
from tests.spatial.patterns import (
    KERNELS,
    assert_close,
    brute_force,
    kernel_values,
    random_points,
    random_polygon,
)

TILTED = np.array([[2.0, 0.8], [0.8, 1.0]])


@pytest.fixture(autouse=True)
def _natively(monkeypatch):
    monkeypatch.setenv("PYKIT_ENGINE", "native")


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("varcov", [0.01 * np.eye(2), np.eye(2), 400 * np.eye(2), TILTED])
def test_cells_and_locations_hold_the_brute_force_sum(kernel, varcov):
    points = random_points(1, 1500, weighted=True)
    surface = pk.kde(points, kernel=kernel, varcov=varcov, shape=(25, 31))
    assert_close(
        surface.values.ravel(), brute_force(points, kernel, varcov, *surface.grid.centres()), 1e-12
    )
    x, y = np.random.default_rng(2).uniform(-5, 30, (2, 800))
    assert_close(surface.at(x, y), brute_force(points, kernel, varcov, x, y), 1e-12)


@given(
    st.integers(0, 10**6), st.sampled_from(KERNELS), st.floats(0.05, 30), st.sampled_from([0, 5e6])
)
@pytest.mark.filterwarnings("ignore:lengths in")
def test_sums_hold_with_duplicates_strays_and_large_coordinates(seed, kernel, sigma, offset):
    random = np.random.default_rng(seed)
    places = random.normal(0, 3, (random.integers(1, 300), 2))
    xy = np.vstack([places[random.integers(len(places), size=1000)], [[1e5, -1e4]]]) + offset
    points = pk.Points(*xy.T, crs="EPSG:32651")
    values = pk.kde_at_points(points, kernel=kernel, sigma=sigma, leave_one_out=False).values
    assert_close(values, brute_force(points, kernel, sigma**2 * np.eye(2), *xy.T), 1e-11)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("varcov", [0.002 * np.eye(2), 0.1 * np.eye(2), TILTED])
def test_leaving_one_out_is_accurate_even_for_lonely_points(kernel, varcov):
    points = random_points(3, 1100, weighted=True)
    pairs = kernel_values(
        kernel, varcov, points.x[:, None] - points.x, points.y[:, None] - points.y
    )
    np.fill_diagonal(pairs, 0)
    values = pk.kde_at_points(points, kernel=kernel, varcov=varcov).values
    np.testing.assert_allclose(values, pairs @ points.weights, rtol=1e-9, atol=1e-300)


def test_a_quartic_with_sigma_1_reaches_2_83():
    surface = pk.kde(pk.Points([5], [5], window=(0, 0, 10, 10)), kernel="quartic", sigma=1)
    assert surface.radius == pytest.approx(8**0.5)
    assert surface.at(7.82, 5) > 0 == surface.at(7.83, 5)
    assert "sigma 1, radius 2.828" in repr(surface)


def test_a_radius_far_below_the_cell_reports_the_mass_held():
    points = pk.Points([275, 500], [275, 500], window=(0, 0, 1100, 1100))
    surface = pk.kde(points, kernel="disc", radius=10, cell=550)
    assert surface.values.ravel().tolist() == [pytest.approx(1 / (100 * np.pi)), 0, 0, 0]
    assert surface.mass_share == pytest.approx(550**2 / (200 * np.pi))
    assert "The grid holds" in repr(surface)


@pytest.mark.parametrize("kernel", KERNELS)
def test_binning_leaves_no_noise_where_zero_is_right(kernel):
    points = pk.Points([1, 1.2], [1, 1], window=(0, 0, 26, 20))
    values = pk.kde(points, kernel=kernel, sigma=0.3, method="binned").values
    assert values.min() == values[64:].max() == 0


def test_binning_sends_halves_to_even_cells():
    points = pk.Points(np.arange(7), np.zeros(7), window=(0, 0, 6, 2))
    surface = pk.kde(points, sigma=0.01, cell=1, method="binned")
    assert surface.values[0].round(9).tolist() == [2, 0, 2, 0, 2, 1]
    assert surface.at([2.5, 3], 0.5) == pytest.approx([2, 1])


def share_by_rings(geometry, kernel, varcov, x, y):
    """Sum the window's part of each thin elliptical ring, times the kernel on it."""
    reach = {"gaussian": 6, "quartic": 8**0.5, "epanechnikov": 6**0.5, "disc": 2}[kernel]
    root = np.linalg.cholesky(varcov)
    standard = shapely.transform(geometry, lambda xy: (xy - (x, y)) @ np.linalg.inv(root).T)
    radii = np.linspace(0, reach, 121)
    discs = shapely.buffer(shapely.Point(0, 0), radii, quad_segs=64)
    rings = np.diff(shapely.area(shapely.intersection(discs, standard)))
    return rings @ kernel_values(kernel, np.eye(2), (radii[1:] + radii[:-1]) / 2, 0)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("varcov", [0.3 * np.eye(2), 30 * np.eye(2), TILTED])
@pytest.mark.parametrize("geometry", [shapely.box(0, 0, 26, 20), random_polygon(4)])
def test_the_edge_correction_is_within_a_thousandth(kernel, varcov, geometry):
    window = Window.from_shapes(geometry)
    corner, next_corner = window.rings[0][:2]
    inner = shapely.get_coordinates(geometry.representative_point())[0]
    x, y = np.array([corner, (corner + next_corner) / 2, inner, window.rings[-1][2] + 0.1]).T
    shares = Edge("uniform").share(window, Smoother.of(kernel, varcov=varcov), x, y)
    expected = [
        share_by_rings(geometry, kernel, varcov, *place) for place in zip(x, y, strict=True)
    ]
    np.testing.assert_allclose(shares, expected, rtol=5e-4)


@pytest.mark.parametrize("kernel", ["gaussian", "quartic"])
def test_corners_of_a_large_window_hold_a_quarter(kernel):
    points = pk.Points([0, 6e4, 3e4, 3e4], [0, 6e4, 0, 3e4], window=(0, 0, 6e4, 6e4))
    plain, corrected = (
        pk.kde_at_points(points, kernel=kernel, sigma=278, edge=edge, leave_one_out=False).values
        for edge in ("none", "uniform")
    )
    np.testing.assert_allclose(corrected / plain, [4, 4, 2, 1])


@pytest.mark.parametrize("kernel", KERNELS)
def test_diggles_correction_keeps_the_mass(kernel):
    points = random_points(5, polygon=True, weighted=True)
    surface = pk.kde(points, kernel=kernel, sigma=1.5, edge="diggle", shape=400)
    assert surface.mass_share == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("edge", ["none", "uniform", "diggle"])
def test_at_gives_the_cells_own_values(edge):
    surface = pk.kde(random_points(6, polygon=True), kernel="quartic", radius=3, cell=1, edge=edge)
    frame = pickle.loads(pickle.dumps(surface)).to_frame()
    assert len(frame) == np.isfinite(surface.values).sum() < surface.grid.size
    assert_close(surface.at(frame["x"], frame["y"]), frame["value"], 1e-12)


def test_a_surface_from_degrees_answers_in_degrees():
    points = pk.Points.from_lonlat([121.40, 121.42], [31.20, 31.22])
    surface = pk.kde(points, kernel="quartic", radius=787, cell=550)
    frame = surface.to_frame()
    assert_close(surface.at_lonlat(frame["lon"], frame["lat"]), frame["value"], 1e-5)


def test_a_batch_is_its_surfaces():
    patterns = [random_points(7), pk.Points([], [], window=(0, 0, 26, 20)), random_points(8)]
    options = {"kernel": "quartic", "radius": 2, "cell": 1.5}
    at = [([1, 27], [1, 5])] * 3
    batch = kde_batch(patterns, at=at, **options)
    for surface, values, points in zip(batch, batch.at_values, patterns, strict=True):
        alone = pk.kde(points, **options)
        np.testing.assert_array_equal(surface.values, alone.values)
        np.testing.assert_array_equal(values, alone.at(*at[0]))
    assert len(batch.to_frame()) == batch.values.size


def large_sum(kernel):
    return pk.kde_at_points(random_points(9, 20_000), kernel=kernel, sigma=0.5).values


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("kernel", ["gaussian", "quartic"])
def test_threads_and_forks_change_nothing(kernel, monkeypatch):
    monkeypatch.setenv("PYKIT_THREADS", "1")
    alone = large_sum(kernel)
    monkeypatch.setenv("PYKIT_THREADS", "5")
    with multiprocessing.get_context("fork").Pool(1) as processes, ThreadPoolExecutor(2) as threads:
        answers = [processes.apply(large_sum, [kernel]), *threads.map(large_sum, [kernel] * 2)]
    assert_close(answers, [alone] * 3, 1e-12)


SHANGHAI = np.random.default_rng(0).uniform((121.2, 31.0), (121.7, 31.4), (100, 2))


@pytest.mark.parametrize(
    "xy", [SHANGHAI, SHANGHAI[:, ::-1], np.vstack([SHANGHAI, [0, 0]]), SHANGHAI - (121.5, -20.3)]
)
def test_degrees_with_a_radius_in_metres_are_refused(xy):
    with pytest.raises(pk.InputError, match=r"Points\.from_lonlat"):
        pk.kde(pk.Points(xy), kernel="quartic", radius=787, cell=550)


@pytest.mark.parametrize(
    ("points", "sigma"),
    [
        (pk.Points(SHANGHAI % 1, window=(0, 0, 1, 1)), 100),
        (pk.Points(SHANGHAI + 300), 50),
        (pk.Points(SHANGHAI), 0.01),
        (random_points(1), 500),
        (pk.Points([50.5], [50.5], window=(0, 0, 1000, 1000)), 278),
    ],
)
def test_honest_planar_data_are_not_taken_for_degrees(points, sigma):
    assert pk.kde(points, sigma=sigma, shape=4).sigma == sigma


@pytest.mark.parametrize("engine", ["native", "r"])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sigma": 0}, "sigma must be"),
        ({"sigma": np.nan}, "sigma must be"),
        ({"sigma": (1, 2, 3)}, "one number or two"),
        ({"sigma": "silverman"}, "sigma must be one of"),
        ({"sigma": 1, "radius": 1, "kernel": "disc"}, "one of sigma, radius and varcov"),
        ({"radius": 1}, "no radius"),
        ({"varcov": [[1, 2], [2, 1]]}, "positive definite"),
        ({"kernel": "cosine"}, "kernel must be one of"),
        ({"edge": True}, "edge must be one of"),
        ({"cell": 1, "shape": 4}, "not both"),
        ({"cell": 1e-300}, "above the limit"),
        ({"shape": 100_000}, "above the limit"),
    ],
)
def test_every_engine_refuses_alike(options, message, engine):
    with pytest.raises(pk.InputError, match=message):
        pk.kde(random_points(1), engine=engine, **options)


def test_lonely_points_beside_a_busy_dock_are_exact_in_little_memory():
    angles = np.arange(8) * np.pi / 4
    around = 6.5 * np.column_stack([np.cos(angles), np.sin(angles)])
    points = pk.Points(np.vstack([around, np.zeros((300_000, 2))]))
    tracemalloc.start()
    values = pk.kde_at_points(points, sigma=1, engine="native").values
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    others = pk.Points(points.x[1:], points.y[1:])
    expected = brute_force(others, "gaussian", np.eye(2), [6.5], [0])
    np.testing.assert_allclose(values[:8], expected[0], rtol=1e-10)
    assert peak < 100e6


def test_weightless_neighbours_do_not_hide_a_distant_one():
    points = pk.Points([0, 1, 2, 3, 4, 5, 20], [0] * 7, weights=[0, 0, 0, 0, 0, 0, 2])
    values = pk.kde_at_points(points, sigma=1, engine="native").values
    expected = np.exp(-((20 - points.x[:6]) ** 2) / 2) / np.pi
    np.testing.assert_allclose(values[:6], expected, rtol=1e-12)


@pytest.mark.parametrize(
    ("function", "options"),
    [
        (pk.kde, {"edge": "diggle", "method": "binned"}),
        (pk.kde_at_points, {"edge": "uniform", "edge_raster": True, "leave_one_out": False}),
    ],
)
def test_the_default_engine_never_divides_by_noise(function, options, monkeypatch):
    monkeypatch.delenv("PYKIT_ENGINE")
    # The second point lies on a spur that holds no pixel's centre.
    window = shapely.box(0, 0, 64, 128) | shapely.box(64, 50.1, 128, 50.3)
    points = pk.Points([30, 100], [30, 50.2], window=window)
    ours, default = (function(points, sigma=1, **options, engine=e) for e in ("native", "auto"))
    assert default.engine == "native"
    assert_close(default.values, ours.values)


EUROPE = np.random.default_rng(0).uniform((-10, 36), (30, 60), (100, 2))
CHOOSING_A_LENGTH = [
    pk.kde,
    pk.kde_at_points,
    pk.bandwidth,
    pk.ripley_k,
    lambda points: pk.kde(points, sigma="scott"),
    lambda points: pk.relative_risk(points, points),
]


@pytest.mark.filterwarnings("ignore:.*limit of its search")
@pytest.mark.parametrize("function", CHOOSING_A_LENGTH)
@pytest.mark.parametrize("xy", [SHANGHAI, SHANGHAI[:, ::-1], -SHANGHAI, EUROPE])
def test_no_length_is_chosen_for_bare_degrees_unless_they_are_called_planar(function, xy):
    with pytest.raises(pk.InputError, match=r"from_lonlat.*planar=True"):
        function(pk.Points(xy))
    assert function(pk.Points(xy, planar=True)).engine == "native"


@pytest.mark.parametrize("xy", [SHANGHAI % 1, EUROPE.round(1), EUROPE - (10, 48), EUROPE * 100])
def test_ordinary_planar_data_get_the_default_bandwidth(xy):
    assert pk.kde(pk.Points(xy), shape=4).sigma == pytest.approx(np.ptp(xy, axis=0).min() / 8)


@pytest.mark.parametrize("xy", [EUROPE.round(1), EUROPE - (10, 48)])
def test_columns_named_as_degrees_are_refused_wherever_they_lie(xy):
    frame = pd.DataFrame(xy, columns=["start_lng", "Start Lat"])
    for points in (frame, pk.Points(frame["start_lng"], frame["Start Lat"])):
        with pytest.raises(pk.InputError, match="from_lonlat"):
            pk.kde(points)
    assert pk.kde(pk.Points(frame, planar=True), shape=4).sigma == np.ptp(xy, axis=0).min() / 8


@pytest.mark.parametrize(("sigma", "shape"), [(4, (128, 128)), (2, (128, 500)), (1, (300, 1000))])
def test_default_cells_resolve_the_kernel(sigma, shape, recwarn):
    points = pk.Points([101.5, 502.1, 777], [100, 150.3, 210], window=(0, 0, 1000, 300))
    options = {"sigma": sigma, "engine": "native"}
    surface = pk.kde(points, **options)
    assert surface.values.shape == shape
    assert surface.mass == pytest.approx(3, rel=0.02)
    assert pk.kde_batch([points], **options).grid == surface.grid
    assert pk.relative_risk(points, points, **options).grid == surface.grid
    assert pk.kde(points, method="binned", **options).values.shape == (128, 128)
    assert not recwarn


def test_a_kernel_too_narrow_for_any_default_grid_is_named():
    with pytest.warns(pk.PykitWarning, match="too coarse"):
        pk.kde(random_points(1), sigma=0.001, engine="native")
