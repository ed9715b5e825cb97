"""What every method of inference must bear: holes, duplicates, degrees, size and Ctrl-C."""

import _thread
import itertools
import time
import tracemalloc

import geopandas
import numpy as np
import pytest
import shapely

import pykit as pk
from pykit import base
from pykit.core import progress

FEW = {"simulations": 3, "seed": 1}
RING = shapely.Polygon([(0, 0), (9, 1), (10, 8), (1, 9)], [[(4, 3), (6, 3), (5, 6)]])


def relief(points):
    return pk.Surface.of(lambda x, y: (x + y / 2) / 1000, points.window, shape=40)


def halves(points):
    (xmin, ymin, xmax, ymax), middle = points.window.bounds, points.window.centre[0]
    return {"w": shapely.box(xmin, ymin, middle, ymax), "e": shapely.box(middle, ymin, xmax, ymax)}


def near(points):
    return 2 * (points.window.area / len(points)) ** 0.5


def risk(points):
    return pk.relative_risk(*points.split().values(), sigma=1500, shape=16)


METHODS = {
    "nearest_neighbours": pk.nearest_neighbours,
    "distance_map": lambda p: pk.distance_map(p, shape=16),
    "g_function": pk.g_function,
    "f_function": pk.f_function,
    "j_function": pk.j_function,
    "clark_evans": pk.clark_evans,
    "pair_correlation": lambda p: pk.pair_correlation(p, rmax=near(p)),
    "inhomogeneous_l": lambda p: pk.inhomogeneous_l(p, rmax=near(p), correction="modified_border"),
    "cross_l": lambda p: pk.cross_l(p, rmax=near(p)),
    "envelope": lambda p: pk.envelope(p, pk.ripley_l, rmax=near(p), **FEW),
    "deviation_test": lambda p: pk.deviation_test(p, pk.g_function, **FEW),
    "pooled_quadrat_test": lambda p: pk.pooled_quadrat_test(p.split(), nx=2),
    "band_test": lambda p: pk.band_test(p, relief(p)),
    "district_test": lambda p: pk.district_test(p, halves(p)),
    "covariate_effect": lambda p: pk.covariate_effect(p, relief(p)),
    "poisson_model": lambda p: pk.poisson_model(p, {"z": relief(p), "marks": "marks"}),
    "standard_errors": lambda p: risk(p).standard_errors(),
    "risk_test": lambda p: pk.risk_test(risk(p), **FEW),
    "adaptive_kde": lambda p: pk.adaptive_kde(p, sigma=800, shape=16),
    "smooth_marks": lambda p: pk.smooth_marks(p.with_marks(p.x), sigma=1500, shape=16),
}


@pytest.fixture(autouse=True)
def natively(monkeypatch):
    monkeypatch.setenv("PYKIT_ENGINE", "native")


def town(count):
    """In degrees, about a lake, with every tenth point twice."""
    area = shapely.transform(RING, lambda xy: xy / 100 + (121, 31))
    drawn = pk.random_points(count, area, seed=1)
    rows = np.r_[:count, :count:10]
    marks = np.resize(list("abb"), len(rows))
    return pk.Points.from_lonlat(drawn.x[rows], drawn.y[rows], window=area, marks=marks)


@pytest.mark.parametrize("name", METHODS)
def test_degrees_holes_and_duplicates_give_the_answer_of_the_plane(name):
    points = town(150)
    plane = pk.Points(points.x, points.y, window=points.window, marks=points.marks)
    ours, expected = (METHODS[name](each) for each in (points, plane))
    for key, quantity in expected.quantities().items():
        assert np.isfinite(np.asarray(quantity.values, float)).any()
        np.testing.assert_allclose(ours.quantities()[key].values, quantity.values, rtol=1e-9)
    if isinstance(ours, pk.Surface):
        assert ours.crs == points.crs
        lake = ours.lookup(*points.projection.to_metres(np.array([121.05]), np.array([31.04])))
        assert np.isnan(lake).all() == (name != "distance_map")


def test_no_point_is_drawn_in_a_hole():
    points = town(50)
    for drawn in (pk.random_points(900, points, seed=1), pk.poisson_points(1e-5, points, seed=1)):
        assert shapely.intersects_xy(points.window.geometry, drawn.x, drawn.y).all()
        assert drawn.crs == points.crs and len(drawn) > 500


@pytest.mark.parametrize("name", METHODS)
def test_memory_is_linear_in_the_points(name, monkeypatch):
    monkeypatch.setenv("PYKIT_THREADS", "1")
    METHODS[name](town(150))  # imports and kernels are loaded first

    def peak(points):
        tracemalloc.start()
        try:
            METHODS[name](points)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(town(12_000)) < 5 * peak(town(3_000))


@pytest.mark.parametrize("threads", ["1", "2"])
def test_a_simulation_shows_progress_and_stops_on_ctrl_c(threads, monkeypatch, interruptible):
    monkeypatch.setenv("PYKIT_THREADS", threads)
    tasks, drawn, enter = [], itertools.count(), progress.Task.__enter__
    monkeypatch.setattr(progress.Task, "__enter__", lambda task: tasks.append(task) or enter(task))

    def null(seed):
        if next(drawn) == 20:
            _thread.interrupt_main()
        time.sleep(0.002)
        return pk.random_points(30, seed=seed)

    with pytest.raises(KeyboardInterrupt):
        pk.envelope(pk.random_points(30, seed=1), null=null, simulations=50_000)
    [task] = [each for each in tasks if each.description == "Simulating"]
    assert task.total == 50_000 and task.done > 0 and next(drawn) < 1000


def test_a_pattern_from_simple_features_has_their_marks_and_no_degrees():
    shapes = geopandas.points_from_xy([1, 4, 2], [5, 6, 9])
    table = geopandas.GeoDataFrame({"kind": list("aba")}, geometry=shapes, crs=32651)
    points = base.as_pattern(table)
    assert points.window.bounds == (1, 5, 4, 9) and list(points.marks) == list("aba")
    with pytest.raises(pk.InputError, match="degrees"):
        base.as_pattern(table.to_crs(4326))
