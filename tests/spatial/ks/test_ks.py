from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import multivariate_normal

import pykit as pk
from pykit.core.errors import EngineUnsupported
from pykit.spatial.ks import direct
from pykit.spatial.ks.binning import SHIFT, SHORT_KERNEL, ks_shifts
from pykit.spatial.ks.estimate import KsEstimate
from pykit.spatial.ks.pair_means import Pairs, normal_derivatives
from pykit.spatial.reference.gaps import relative_error
from tests.spatial import patterns
from tests.support import r_functions

pytestmark = pytest.mark.filterwarnings("ignore:ks moves", "ignore:duplicates")
KS = r_functions(__file__.replace("test_ks.py", "ks_judge.R"))
IN_R = {"plugin": "Hpi", "scv": "Hscv", "normal": "Hns"}
TILTED = np.array([[0.3, 0.2], [0.2, 0.5]])


def sample(n, seed=0):
    random = np.random.default_rng(seed)
    wide = random.normal(size=(n // 2, 2)) @ [[1, 0.5], [0, 2]]
    return np.vstack([wide, random.normal((3, 1), 0.6, (n - n // 2, 2))])


def brute_force(xy, H, at, weights=None):
    kernels = multivariate_normal(cov=H).pdf(at[:, None] - xy)
    return np.average(kernels.reshape(len(at), len(xy)), axis=1, weights=weights)


def verdict(ours, theirs):
    return patterns.verdict(ours, **theirs)


def with_even_kernel(xy, even):
    """A bandwidth for which ks 1.15.1 shifts both axes, or neither."""
    for scale in np.linspace(0.5, 1.5, 200):
        density = pk.ks_kde(xy, scale * TILTED, binned=True, engine="native")
        if (density.estimate.shift == even).all():
            return density.H
    raise AssertionError


@pytest.mark.parametrize("engine", ["native", pytest.param("r", marks=pytest.mark.r)])
@pytest.mark.parametrize("H", [TILTED, [[1, 9], [9, 100]]])
def test_the_default_is_the_exact_sum_at_any_size(engine, H):
    xy, at, weights = sample(600), sample(7, 1), np.arange(600.0)
    density = pk.ks_kde(xy, H, weights=weights, shape=(20, 30), at=at, engine=engine)
    exact = brute_force(xy, H, np.column_stack(density.grid.centres()), weights)
    assert density.values.shape == (20, 30)
    assert relative_error(density.values, exact) < 1e-12
    for found in (density.estimates, density.at(*at.T)):
        assert relative_error(found, brute_force(xy, H, at, weights)) < 1e-12


def test_statsmodels_is_a_third_opinion_for_a_diagonal_matrix():
    xy, engines = sample(50), ["statsmodels", "native"]
    check = pk.crosscheck(pk.ks_kde, xy, np.diag([0.2, 0.5]), shape=12, at=xy[:2], engines=engines)
    assert check.verdict == "close"
    with pytest.raises(EngineUnsupported, match="diagonal"):
        pk.ks_kde(xy, TILTED, engine="statsmodels")


def test_contours_hold_their_share_of_the_weight():
    xy = sample(2000)
    weights = np.where(xy[:, 0] > 2, 10.0, 1.0)
    density = pk.ks_kde(xy, TILTED, weights=weights, engine="native")
    heights = density.at(*xy.T)
    shares = [np.average(heights >= level, weights=weights) for level in density.contour_levels()]
    np.testing.assert_allclose(shares, [0.25, 0.5, 0.75], atol=0.002)
    assert len(density.plot_contours().get_legend().get_texts()) == 3


def test_points_bring_their_weights_and_crs():
    lon, lat = sample(40).T / 100 + [[121.4], [31.2]]
    points = pk.Points.from_lonlat(lon, lat, weights=np.arange(40))
    density = pk.ks_kde(points, engine="native")
    assert density.crs == points.crs
    assert density.mass == pytest.approx(1, abs=1e-4)
    assert np.average(density.to_frame()["lon"], weights=density.values.ravel()) == pytest.approx(
        np.average(lon, weights=np.arange(40)), abs=1e-5
    )
    assert len(density.bandwidth.plot().lines) == 2


@pytest.mark.parametrize("outlier", [0, 5000])
def test_lattice_sums_over_pairs_are_exact(outlier):
    xy = sample(150)
    xy[0] += outlier
    gaps = (xy[:, None] - xy).reshape(-1, 2)
    pairs = Pairs.exact(xy, 0.3, 0.9)
    across, up = (normal_derivatives(values, 6, 0.3) for values in gaps.T)
    assert relative_error(pairs.derivatives(6, 0.3), (across[:, ::-1] * up).mean(axis=0)) < 1e-10
    assert pairs.mean(TILTED) == pytest.approx(
        multivariate_normal(cov=TILTED).pdf(gaps).mean(), 1e-11
    )


@pytest.mark.parametrize("method", ["plugin", "scv"])
def test_large_inputs_approach_the_normal_optimum(method):
    xy = np.random.default_rng(0).multivariate_normal([5e5, 5e6], TILTED, 100_000)
    H = pk.ks_bandwidth(xy, method, engine="native").H
    assert relative_error(H, TILTED * len(xy) ** (-1 / 3)) < 0.06


@pytest.mark.r
@pytest.mark.parametrize("stages", [1, 2])
@pytest.mark.parametrize("seed", range(3))
def test_selectors_match_r_where_the_defect_does_not_reach(seed, stages):
    clean = (
        xy for n in range(60, 200) for xy in [sample(n, seed).round(seed + 1) * [1, 100] + 5e6]
    )
    xy = next(
        xy for xy in clean if not pk.ks_bandwidth(xy, "normal").selector.scv_pilot_would_shift
    )
    for method in IN_R:
        check = pk.crosscheck(pk.ks_bandwidth, xy, method, stages=stages)
        assert check.verdict in ("identical", "close")


@pytest.mark.r
@pytest.mark.parametrize("name", ["cells", "redwood", "chorley", "bei"])
def test_rs_own_defaults_on_real_patterns(name):
    xy = KS.call("pattern", name=name)
    for method, function in IN_R.items():
        if len(xy) > 500 and method == "scv":
            continue  # R takes many seconds; see the next test
        ours = pk.ks_bandwidth(xy, method, binned="auto", engine="native")
        found = verdict(ours, {"H": KS.call("selected", name=function, x=xy)})
        touched = ours.selector.binned or (method == "scv" and ours.selector.scv_pilot_would_shift)
        assert found in ("identical", "close") or (touched and found == "known-defect")
    ours = pk.ks_kde(xy, binned="auto", support=3.7, engine="native")
    found = verdict(ours, KS.call("density", x=xy))
    assert found == "close" or (len(xy) > 500 and found == "known-defect")


@pytest.mark.r
def test_binned_smoothed_cross_validation_on_bei():
    # ks 1.15.1: with(spatstat.data::bei, ks::Hscv(cbind(x, y)))
    theirs = [[1592.0304346096552, -263.96413077470646], [-263.96413077470646, 425.51791952714598]]
    ours = pk.ks_bandwidth(KS.call("pattern", name="bei"), "scv", binned="auto", engine="native")
    assert verdict(ours, {"H": np.array(theirs)}) == "known-defect"


@pytest.mark.r
@pytest.mark.parametrize(
    "options", [{"support": 3.7}, {"support": 2, "bounds": (-1, -1, 2, 3)}, {}]
)
def test_engines_agree_on_truncated_and_cropped_surfaces(options):
    xy = sample(120) + 1e3 * (not options)
    check = pk.crosscheck(pk.ks_kde, xy, TILTED, weights=np.arange(120), at=xy[:3], **options)
    assert check.verdict == "close"


@pytest.mark.r
@pytest.mark.parametrize("approx", [True, False])
def test_contour_levels_are_rs(approx):
    xy, percent = sample(120), np.array([10, 50, 97.5])
    theirs = KS.call("contour_levels", x=xy, H=TILTED, cont=percent, approx=approx)
    ours = pk.ks_kde(xy, TILTED, support=3.7, engine="native").contour_levels(
        percent, approx=approx
    )
    np.testing.assert_allclose(ours, theirs, rtol=1e-9)


@pytest.mark.r
@pytest.mark.parametrize("even", [True, False])
def test_a_binned_surface_is_a_known_defect_only_where_r_shifts_it(even):
    xy = sample(700)
    H = with_even_kernel(xy, even)
    check = pk.crosscheck(pk.ks_kde, xy, H, binned=True, at=xy[:5], weights=np.arange(700))
    assert check.ok
    assert (SHIFT in "".join(check.table["note"])) == (even and ks_shifts())
    assert pk.ks_kde(xy, H, binned=True).engine == "native"


def with_defect(density, defect):
    copied = replace(density, **density.estimate.natively(defect))
    return {name: quantity.values for name, quantity in copied.quantities().items()}


def test_a_shifted_surface_is_excused_and_nothing_else():
    xy = sample(700)
    ours = pk.ks_kde(xy, with_even_kernel(xy, True), binned=True, at=xy[:4], engine="native")
    theirs = with_defect(ours, SHIFT)
    np.testing.assert_allclose(theirs["values"][1:, 1:], ours.values[:-1, :-1], atol=1e-15)
    assert verdict(ours, theirs) == verdict(ours, with_defect(ours, SHORT_KERNEL)) == "known-defect"
    for planted in (np.roll(ours.values, -1, 0), ours.values.T, theirs["values"] * 1.0001):
        assert verdict(ours, {**theirs, "values": planted}) == "different"
    for name in ("values", "estimates"):
        assert verdict(replace(ours, **{name: getattr(ours, name) * 1.0001}), theirs) == "different"
    exact = pk.ks_kde(xy, ours.H, engine="native")
    assert verdict(exact, {"values": np.roll(exact.values, (1, 1), (0, 1))}) == "different"


def test_a_native_engine_that_shifts_the_other_way_is_not_excused(monkeypatch):
    xy, sound = sample(700), KsEstimate._convolved
    monkeypatch.setattr(
        KsEstimate, "_convolved", lambda e, defect: np.roll(sound(e, defect), 0 if defect else -1)
    )
    ours = pk.ks_kde(xy, with_even_kernel(xy, True), binned=True, engine="native")
    assert verdict(ours, with_defect(ours, SHIFT)) == "different"


def test_a_shifted_matrix_is_excused_only_beside_a_right_one(monkeypatch):
    ours = pk.ks_bandwidth(sample(700), binned=True, engine="native")
    theirs = ours.with_defect(SHIFT).H
    assert verdict(ours, {"H": theirs}) == "known-defect"
    assert verdict(ours, {"H": theirs * 1.0001}) == "different"
    assert verdict(replace(ours, H=ours.H * 1.0001), {"H": theirs}) == "different"
    sound = Pairs.derivatives
    monkeypatch.setattr(
        Pairs, "derivatives", lambda p, *a: sound(p, *a) * (1 if p.defect else 1.01)
    )
    faulty = pk.ks_bandwidth(sample(700), binned=True, engine="native")
    assert verdict(faulty, {"H": theirs}) == "different"


@pytest.mark.parametrize("options", [{}, {"support": 3.7}, {"binned": True}])
@pytest.mark.parametrize("method", ["plugin", "scv"])
def test_direct_sums_give_the_native_result(method, options):
    xy = sample(90) * [1, 1e4] + 1e5
    ours = pk.ks_kde(xy, method, weights=np.arange(90), at=xy[:4], engine="native", **options)
    assert ours.bandwidth.error() < 1e-6
    for name, values in direct.density(ours.estimate).items():
        assert relative_error(getattr(ours, name), values) < 1e-9


@pytest.mark.r
def test_no_default_bandwidth_rests_on_a_shifted_pilot():
    samples = (sample(n) for n in range(60, 200))
    xy = next(xy for xy in samples if pk.ks_bandwidth(xy, "normal").selector.scv_pilot_would_shift)
    assert pk.ks_bandwidth(xy, "scv").engine == "native"
    if ks_shifts():
        with pytest.raises(EngineUnsupported, match="pilot"):
            pk.ks_bandwidth(xy, "scv", engine="r")
        for function in (pk.ks_bandwidth, pk.ks_kde):
            assert pk.crosscheck(function, xy, "scv").verdict == "known-defect"


@pytest.mark.r
def test_binning_within_bounds_reports_the_points_that_it_drops():
    with pytest.warns(pk.PykitWarning, match="beyond bounds"):
        check = pk.crosscheck(pk.ks_kde, sample(200), TILTED, binned=True, bounds=(-1, -1, 2, 3))
    check.assert_agrees()


def test_default_nodes_hold_the_mass_despite_an_outlier(recwarn):
    xy = [*sample(5), (400, 300)]
    density = pk.ks_kde(xy, TILTED, engine="native")
    assert density.mass == pytest.approx(1, abs=1e-3)
    assert density.values[-20:, -20:].sum() * density.cell_area == pytest.approx(1 / 6, abs=1e-3)
    assert not recwarn
    assert pk.ks_kde(xy, TILTED, shape=151, engine="native").values.shape == (151, 151)


def test_nodes_too_far_apart_are_reported():
    with pytest.warns(pk.PykitWarning, match="too far apart"):
        pk.ks_kde([*sample(50), (5000, 5000)], TILTED, engine="native")


def test_a_result_outlives_changes_to_its_input():
    xy, H = sample(30), TILTED.copy()
    density = pk.ks_kde(xy, H, engine="native")
    before = density.at(1, 1)
    xy += 1
    H *= 2
    assert density.at(1, 1) == before


@pytest.mark.parametrize(
    ("xy", "options", "named"),
    [
        (np.empty((0, 2)), {}, "xy"),
        ([[1, 2]], {}, "xy"),
        ([[1, 2]] * 9, {}, "one place"),
        ([[x, 0.1] for x in range(9)], {}, "one line"),
        ([[x, x / 3] for x in range(9)], {}, "one line"),
        ([[1, np.nan]] * 9, {}, "xy"),
        (sample(9), {"H": [[1, 2], [2, 1]]}, "H"),
        (sample(9), {"H": 0.5}, "H"),
        (sample(9), {"H": "lscv"}, "H"),
        (sample(9), {"weights": -np.ones(9)}, "weights"),
        (sample(9), {"weights": np.zeros(9)}, "weights"),
        (sample(9), {"binned": "yes"}, "binned"),
        (sample(9), {"shape": 10**5}, "limit"),
        (sample(9), {"at": [1, 2, 3]}, "at"),
    ],
)
def test_bad_input_is_named(xy, options, named):
    with pytest.raises(pk.InputError, match=named):
        pk.ks_kde(xy, **options, engine="native")
