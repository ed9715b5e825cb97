import numpy as np
import pandas as pd
import pytest
import shapely

import pykit as pk
from pykit.core.errors import EngineUnsupported
from pykit.spatial.kde.kde import kde_batch
from tests.spatial.patterns import (
    DATA_SETS,
    EDGES,
    KERNELS,
    SPATSTAT,
    assert_close,
    brute_force,
    data_set,
    random_points,
)

pytestmark = pytest.mark.r
PAPER = {"kernel": "quartic", "radius": 787, "cell": 550}


@pytest.mark.parametrize("name", DATA_SETS)
@pytest.mark.parametrize("edge", EDGES)
def test_spatstats_own_calls_on_its_own_data(name, edge):
    points, call = (
        data_set(name),
        {"name": name, "edge": edge != "none", "diggle": edge == "diggle"},
    )
    assert_close(
        pk.kde(points, edge=edge, method="binned", engine="native").values,
        SPATSTAT.call("on_data_set", fun="density.ppp", **call),
    )
    sigma = min(points.window.sides) / 20
    assert_close(
        pk.kde_at_points(points, sigma=sigma, edge=edge, edge_raster=True, engine="native").values,
        SPATSTAT.call("on_data_set", fun="density.ppp", sigma=sigma, at="points", **call),
    )


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({"adjust": 0.5, "shape": (20, 30)}, {"adjust": 0.5, "dimyx": (20, 30)}),
        ({"sigma": 0.4, "kernel": "epanechnikov"},) * 2,
        ({"varcov": np.diag([0.05, 0.07]) ** 2},) * 2,
        ({"sigma": 0.1, "shape": 15}, {"sigma": 0.1, "eps": 0.07}),
    ],
)
def test_the_arguments_of_density_ppp(ours, theirs):
    assert_close(
        pk.kde(data_set("cells"), edge="uniform", method="binned", engine="native", **ours).values,
        SPATSTAT.call("on_data_set", fun="density.ppp", name="cells", **theirs),
    )


@pytest.mark.parametrize("polygon", [False, True])
@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("edge", EDGES)
def test_engines_agree_on_weighted_random_patterns(polygon, kernel, edge):
    points = random_points(len(kernel), polygon=polygon, weighted=True)
    options = {"kernel": kernel, "edge": edge, "edge_raster": True}
    tilted = {"varcov": [[2, 0.8], [0.8, 1]], **options}
    pk.crosscheck(pk.kde, points, sigma=1.5, shape=(20, 31), **options).assert_agrees()
    pk.crosscheck(pk.kde, points, cell=0.9, method="binned", **tilted).assert_agrees()
    pk.crosscheck(pk.kde_at_points, points, leave_one_out=polygon, **tilted).assert_agrees()


@pytest.mark.parametrize("kernel", ["gaussian", "quartic"])
def test_an_anisotropic_sum_from_r_is_the_true_one(kernel):
    points, varcov = random_points(1), np.array([[1, -0.5], [-0.5, 4]])
    surface = pk.kde(points, kernel=kernel, varcov=varcov, shape=12, engine="r")
    assert_close(
        surface.values.ravel(), brute_force(points, kernel, varcov, *surface.grid.centres())
    )


@pytest.mark.parametrize("edge", EDGES)
@pytest.mark.parametrize(
    "window",
    [
        shapely.box(0, 0, 8, 8) - shapely.box(1.5, 2.5, 3.5, 5.5),
        shapely.Polygon([(0, 0), (8, 8), (0, 8)]),
        shapely.Polygon([(0, 8), (8, 0), (8, 8)]),
    ],
)
def test_masks_agree_where_centres_lie_on_edges(window, edge):
    points = pk.Points([4, 5], [6, 7], window=window)
    pk.crosscheck(pk.kde, points, cell=1, edge=edge, method="binned").assert_agrees()
    assert pk.kde(points, cell=1, edge=edge, method="binned").engine == "native"


@pytest.mark.parametrize("x", [[], [3.3], [3.0] * 5])
@pytest.mark.parametrize("options", [{"edge": "uniform"}, {"kernel": "quartic"}])
def test_engines_agree_on_no_points_one_point_and_one_place(x, options):
    points = pk.Points(x, x, window=(0, 0, 10, 10))
    pk.crosscheck(pk.kde, points, shape=8, **options).assert_agrees()
    pk.crosscheck(pk.kde, points, shape=8, method="binned", **options).assert_agrees()
    pk.crosscheck(pk.kde_at_points, points, **options).assert_agrees()


def test_auto_takes_r_only_for_a_quick_and_accurate_answer(monkeypatch):
    monkeypatch.delenv("PYKIT_ENGINE", raising=False)
    points = random_points(1)
    assert pk.kde(points, edge="uniform").engine == "r"
    assert pk.kde(points, edge="uniform", kernel="quartic").engine == "native"
    assert pk.kde(random_points(1, 50_000)).engine == "native"
    with pytest.raises(EngineUnsupported, match="edge_raster"):
        pk.kde(points, edge="uniform", kernel="quartic", engine="r")
    with pytest.raises(EngineUnsupported, match="pairs in memory"):
        pk.kde(random_points(1, 50_000), kernel="quartic", engine="r")


def test_r_gives_no_negative_intensity_and_answers_anywhere():
    points = pk.Points([1], [1], window=(0, 0, 26, 20))
    assert pk.kde(points, kernel="disc", radius=2, method="binned", engine="r").values.min() == 0
    surface = pk.kde(points, kernel="disc", radius=2, engine="r")
    assert surface.at(-0.5, 1) == pytest.approx(1 / (4 * np.pi))


@pytest.mark.filterwarnings("error")
def test_batches_agree():
    patterns = [random_points(1, weighted=True), pk.Points([], [], window=(0, 0, 26, 20))]
    at = [([1, 1, 27], [1, 1, 5]), ([], [])]
    pk.crosscheck(kde_batch, patterns, at=at, kernel="quartic", radius=2, cell=1.5).assert_agrees()


@pytest.fixture(scope="module")
def starts(real_data):
    return pd.read_csv(real_data / "shanghai/all_trips_without_times.csv").to_numpy()[:, :2].T


def test_all_shanghai_starts(starts):
    points = pk.Points.from_lonlat(*starts)
    check = pk.crosscheck(pk.kde, points, **PAPER)
    grid = check.results["r"].grid
    expected = np.zeros(grid.shape)
    for row, y in enumerate(grid.y):
        near = np.abs(points.y - y) < 800
        squared = (points.x[near, None] - grid.x) ** 2 + (points.y[near, None] - y) ** 2
        expected[row] = (np.maximum(1 - squared / 787**2, 0) ** 2).sum(0) * 3 / (np.pi * 787**2)
    assert len(points) == 102_361
    for surface in check.results.values():
        assert_close(surface.values, expected)
    pk.crosscheck(pk.kde, points, method="binned", **PAPER).assert_agrees()


@pytest.mark.filterwarnings("ignore::pykit.core.errors.PykitWarning")
def test_the_starts_in_jingan(starts, real_data):
    districts = pk.read_geometry(real_data / "shanghai/districts.geojson")
    points = pk.Points.from_lonlat(
        *starts, window=districts.shapes[districts.names.index("静安区")]
    )
    assert len(points) + len(points.outside) == 102_361
    for edge in EDGES:
        pk.crosscheck(pk.kde, points, edge=edge, edge_raster=True, **PAPER).assert_agrees()
        pk.crosscheck(pk.kde, points, edge=edge, method="binned", **PAPER).assert_agrees()
    pk.crosscheck(pk.kde_at_points, points, sigma=100).assert_agrees()
    pk.crosscheck(pk.bandwidth, points, "diggle").assert_agrees()
    pk.crosscheck(pk.ripley_k, points).assert_agrees()
    pk.crosscheck(pk.quadrat_test, points).assert_agrees()


@pytest.mark.parametrize("radius", [1, 2, 5, 13])
def test_a_point_on_the_rim_of_a_disc_counts_in_both_engines(radius):
    points = pk.Points(
        np.random.default_rng(0).integers(0, 20, (200, 2)), window=(-0.5, -0.5, 19.5, 19.5)
    )
    options = {"kernel": "disc", "radius": radius}
    pk.crosscheck(pk.kde_at_points, points, **options).assert_agrees()
    for method in ("exact", "binned"):
        pk.crosscheck(pk.kde, points, cell=1, method=method, **options).assert_agrees()
