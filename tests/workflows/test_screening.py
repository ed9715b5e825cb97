import numpy as np
import pytest

import pykit as pk
from pykit.workflows.screening import MISSING, OUT_OF_RANGE, STRAY, SWAPPED, Screen


def city(lon, lat, n=400):
    return np.random.default_rng(0).normal((lon, lat), 0.05, (n, 2))


def codes(xy, **options):
    x, y = np.transpose(xy)
    return Screen.fit(x, y, **options).reasons(x, y)


@pytest.mark.parametrize(("lon", "lat"), [(121.4, 31.2), (-74.0, 40.7)])
def test_each_fault_has_its_reason(lon, lat):
    faults = [(np.nan, lat), (500, 500), (np.inf, lat), (lat, lon), (0, 0), (2.3, 48.8)]
    found = codes([*city(lon, lat), *faults])
    assert not found[:400].any()
    assert found[400:].tolist() == [MISSING, OUT_OF_RANGE, OUT_OF_RANGE, SWAPPED, STRAY, STRAY]


def test_placeholders_and_swaps_are_caught_however_many():
    good = city(-74, 40.7)
    found = codes([*good, *good[:100, ::-1], *np.zeros((900, 2))])
    assert found.tolist() == [0] * 400 + [SWAPPED] * 100 + [STRAY] * 900


@pytest.mark.parametrize(("rows", "most"), [(5, 0), (10, 1), (30, 3), (400, 5), (20_000, 20)])
def test_strays_are_a_handful(rows, most):
    def screened(away):
        x, y = np.vstack([city(121.4, 31.2, rows - away), city(2.3, 48.8, away)]).T
        screen = Screen.fit(x, y)
        return np.count_nonzero(screen.reasons(x, y)), screen.far_share

    assert screened(most) == (most, 0)
    assert screened(most + 1) == (0, pytest.approx((most + 1) / rows))


@pytest.mark.parametrize(
    "xy",
    [
        [*city(121.4, 31.2), *city(116.4, 39.9, 60)],
        np.column_stack([(city(0, 0)[:, 0] + 360) % 360 - 180, city(0, -17)[:, 1]]),
        [*city(0, 0), (0, 0)],
        [(121.4, 31.2)] * 50 + [(121.5, 31.3)],
        np.random.default_rng(1).uniform((-180, -90), (180, 90), (300, 2)),
    ],
    ids=["second city", "date line", "around 0,0", "one dock", "the world"],
)
def test_real_places_are_kept(xy):
    assert not codes(xy).any()


def test_planar_points():
    assert codes([*city(350, 3450) * 1000, (0, 0)], lonlat=False)[-2:].tolist() == [0, STRAY]
    assert not codes([(0, 0), (1, 1), (1, 1), (1, 1), (5, 2)], lonlat=False).any()


def test_a_sample_decides_for_every_batch():
    screen = Screen.fit(*city(121.4, 31.2).T)
    assert screen.reasons(np.array([121.7, 2.3]), np.array([31.0, 48.8])).tolist() == [0, STRAY]


def test_a_whole_file_of_the_wrong_kind_is_refused():
    with pytest.raises(pk.InputError, match="swapped"):
        codes(city(31.2, 121.4))
    with pytest.raises(pk.InputError, match="not degrees"):
        codes(city(350_000, 3_450_000))
