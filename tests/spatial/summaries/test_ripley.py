from dataclasses import replace

import numpy as np
import pytest
import shapely

import pykit as pk
from pykit.parity.verdicts import judge
from pykit.spatial.summaries import close_pairs
from pykit.spatial.summaries.missed_crossings import k_from_arcs
from tests.spatial.patterns import (
    DATA_SETS,
    SPATSTAT,
    assert_close,
    data_set,
    random_points,
    verdict,
)

COLUMNS = {
    "r": "r",
    "theo": "theoretical",
    "iso": "isotropic",
    "trans": "translation",
    "border": "border",
}
EVERY = ["isotropic", "translation", "border", "none"]


def test_corrections_match_their_definitions():
    points, r = random_points(1, 60), np.linspace(0, 6, 7)
    k = pk.ripley_k(points, r=r, correction=EVERY, engine="native")
    n, area, outline = len(points), points.window.area, points.window.geometry
    i, j = np.nonzero(~np.eye(n, dtype=bool))
    dx, dy = np.abs(points.x[i] - points.x[j]), np.abs(points.y[i] - points.y[j])
    near = np.hypot(dx, dy) <= r[:, None]
    assert_close(k.uncorrected, near.sum(1) * area / (n * (n - 1)))
    assert_close(k.translation, near @ (area / ((26 - dx) * (20 - dy))) * area / (n * (n - 1)))
    inner = shapely.distance(outline.boundary, shapely.points(points.x, points.y)) > r[:, None]
    assert_close(k.border, (near & inner[:, i]).sum(1) / inner.sum(1) * area / n)


def test_isotropic_weights_are_right_where_circles_meet_corners():
    outline = shapely.Polygon([(0, 0), (20, 0), (20, 10), (10, 10), (10, 20), (4, 20), (0, 16)])
    xy = np.array([[10, 19], [10, 9], [4, 18], [10, 10], [7, 14], [0, 16], [3, 4]])
    centres, distances = np.repeat(xy, 7, 0), np.hypot(*(xy[:, None] - xy).reshape(-1, 2).T)
    close = (distances > 0) & (distances < 11)
    circles = shapely.boundary(
        shapely.buffer(shapely.points(centres[close]), distances[close], quad_segs=500)
    )
    weights = shapely.length(circles) / shapely.length(shapely.intersection(circles, outline))
    k = pk.ripley_k(pk.Points(xy, window=outline), r=[11], correction="isotropic", engine="native")
    assert k.values[0] == pytest.approx(weights.sum() * outline.area / 42, rel=1e-5)


def test_l_of_a_uniform_pattern_is_r():
    points = pk.Points(np.random.default_rng(0).random((2500, 2)), window=(0, 0, 1, 1))
    curve = pk.ripley_l(points, engine="native")
    for estimate in curve.estimates.values():
        np.testing.assert_allclose(estimate, curve.r, atol=0.003)
    assert len(curve.plot().lines) == 4


@pytest.mark.r
@pytest.mark.parametrize("name", DATA_SETS)
@pytest.mark.parametrize(("method", "function"), [(pk.ripley_k, "Kest"), (pk.ripley_l, "Lest")])
def test_spatstats_own_calls_on_its_own_data(name, method, function):
    ours = method(data_set(name), engine="native").to_frame()
    theirs = SPATSTAT.call("on_data_set", fun=function, name=name)
    assert {COLUMNS[column] for column in theirs} == set(ours)
    for column, values in theirs.items():
        if (name, column) != ("chorley", "iso"):  # see the known defect below
            assert_close(ours[COLUMNS[column]], values)


@pytest.mark.r
@pytest.mark.parametrize("method", [pk.ripley_k, pk.ripley_l])
def test_the_defect_is_proven_when_the_wider_window_has_missed_crossings_of_its_own(method):
    angles = np.linspace(0, 2 * np.pi, 14, endpoint=False) + 0.1
    polygon = shapely.Polygon(np.column_stack([np.cos(angles), np.sin(angles)]))
    wider = polygon.buffer(
        1e-6 * np.ptp(shapely.get_coordinates(polygon), axis=0).max(), join_style="mitre"
    )
    vertices = np.vstack([shapely.get_coordinates(shape)[:14] for shape in (polygon, wider)])
    # Each centre has a neighbour just as far away as a vertex of one window or the other.
    inward = np.random.default_rng(3).uniform(0.7, 0.85, (28, 1))
    centres = vertices * inward + 0.2 * vertices[:, ::-1] * [1, -1]
    reach = np.hypot(*(centres - vertices).T) / np.hypot(*vertices.T)
    points = pk.Points(np.vstack([centres, centres - vertices * reach[:, None]]), window=polygon)
    check = pk.crosscheck(method, points, correction="isotropic")
    assert check.verdict == "known-defect"


@pytest.mark.r
def test_spatstats_missed_crossings_are_a_known_defect_and_excuse_nothing_else():
    check = pk.crosscheck(pk.ripley_k, data_set("chorley"), correction="isotropic", rmax=2)
    assert check.verdict == "known-defect"
    ours, theirs = check.results["native"], check.results["r"]
    for a, b in [
        (replace(ours, isotropic=ours.isotropic * 1.001), theirs),
        (ours, replace(theirs, isotropic=theirs.isotropic * 1.001)),
    ]:
        assert "different" in {finding.verdict for finding in judge(a, "r", b.quantities())}
    assert verdict(replace(ours, theoretical=ours.r), **dict(theirs.to_frame())) == "different"


@pytest.mark.r
def test_a_native_fault_that_a_wider_window_hides_is_no_known_defect(monkeypatch):
    points, sound = data_set("chorley"), close_pairs.directed_edges

    def faulty(window):
        return sound(window)[1:] if window == points.window else sound(window)

    monkeypatch.setattr(close_pairs, "directed_edges", faulty)
    check = pk.crosscheck(pk.ripley_k, points, correction="isotropic", rmax=2)
    assert check.verdict == "different"


@pytest.mark.parametrize("seed", range(3))
def test_measured_arcs_give_the_native_k(seed):
    lattice = np.random.default_rng(seed).integers(0, 21, (80, 2))
    ell = shapely.box(0, 0, 20, 20) - shapely.box(0, 0, 10, 10)
    on_edges = pk.Points(lattice[lattice.max(axis=1) >= 10], window=ell)
    for points in (random_points(seed, polygon=True), on_edges):
        k = pk.ripley_k(points, correction="isotropic", engine="native")
        assert_close(k_from_arcs(points, k.r), k.values)


@pytest.mark.r
@pytest.mark.parametrize("points", [
    random_points(1, polygon=True),
    random_points(2, polygon=True),
    pk.Points(np.random.default_rng(0).integers(0, 21, (150, 2)), window=(0, 0, 20, 20)),
], ids=["polygon", "another", "lattice"])  # fmt: skip
@pytest.mark.parametrize(
    "distances", [{}, {"rmax": 30}, {"r": np.arange(16)}, {"r": [1, 2, 5, 10]}]
)
@pytest.mark.parametrize("correction", [EVERY, "border", "none"])
def test_engines_agree(points, distances, correction):
    check = pk.crosscheck(pk.ripley_k, points, correction=correction, **distances)
    assert check.verdict in ("identical", "close"), check


@pytest.mark.parametrize("engine", ["native", "r"])
@pytest.mark.parametrize(
    ("n", "options", "message"),
    [
        (1, {}, "2 or more"),
        (9, {"r": [2, 1]}, "ascending"),
        (9, {"r": [1], "rmax": 1}, "not both"),
        (9, {"correction": "rigid"}, "correction must be one of"),
    ],
)
def test_every_engine_refuses_alike(n, options, message, engine):
    with pytest.raises(pk.InputError, match=message):
        pk.ripley_k(pk.Points(range(n), range(n)), engine=engine, **options)
