import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pykit as pk
from pykit.io import tables
from pykit.workflows.flow.trips import events
from tests.workflows.flow.made_trips import (
    MONDAY,
    PLANE,
    flow,
    prices_one_by_one,
    random_trips,
    trips_in_metres,
)

PRICES = ["checkout_incentive", "checkin_incentive"]


def test_the_worked_example_comes_to_218():
    checkouts = pk.grade([900, 3600], classes=12, limits=(900, 3600), engine="native")
    checkins = pk.grade([800, 3100], classes=11, limits=(800, 3100), engine="native")
    assert (checkins.level(1700), checkouts.level(3200)) == (7, 2)
    out, back = pk.incentive(1600, checkins.lower(1700)), pk.incentive(2750, checkouts.lower(3200))
    assert round(out + back) == 218
    assert pk.incentive(rate=1600, threshold=1636, order=1) + back == 218


def test_fixed_limits_give_the_papers_tables():
    result = flow(random_trips(0), checkout_limits=(900, 3600), checkin_limits="800,3100")
    lower = result.levels.query("period == @MONDAY").groupby("kind")["lower"].apply(list)
    assert lower["checkout"] == list(range(3375, 899, -225))
    table_2 = [2891, 2681, 2472, 2263, 2055, 1845, 1636, 1427, 1218, 1009, 800]
    assert lower["checkin"] == pytest.approx(table_2, abs=1)


def test_incentive_pays_nothing_without_a_gap_or_a_threshold():
    assert pk.incentive([5, 7, 1], [5, 6, -np.inf]).tolist() == [0, 0, 0]
    assert pk.incentive(0, 1, order=5000) == 0


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        ((1, 2, 0), "order"),
        ((1, 2, 1.5), "order"),
        ((-1, 2), "rate"),
        ((np.nan, 2), "rate"),
        ((1, np.inf), "threshold"),
        ((1, "high"), "threshold"),
        (([1, 2], [1, 2, 3]), "shape"),
    ],
)
def test_incentive_names_a_bad_argument(arguments, name):
    with pytest.raises(pk.InputError, match=name):
        pk.incentive(*arguments)


@pytest.mark.parametrize("engine", ["native", pytest.param("r", marks=pytest.mark.r)])
@pytest.mark.parametrize("seed", [1, 2])
def test_every_price_equals_the_papers_rule_applied_one_by_one(seed, engine):
    trips = random_trips(seed)
    paid = flow(trips, engine=engine).incentives
    expected = prices_one_by_one(trips)
    assert (expected > 0).sum() > 50
    np.testing.assert_allclose(paid[PRICES], expected, rtol=0, atol=1e-9)
    assert (paid["total"] == paid[PRICES].sum(axis=1)).all()


def test_the_papers_numbers_are_options():
    trips = random_trips(3)
    options = {"radius": 1000, "cell": 400, "scale": 350}
    paid = flow(trips, period="3h", checkout_levels=5, checkin_levels=7, **options).incentives
    expected = prices_one_by_one(trips, hours=3, levels=(5, 7), **options)
    np.testing.assert_allclose(paid[PRICES], expected, rtol=0, atol=1e-7)


def test_partitions_and_batches_change_nothing(monkeypatch):
    trips = random_trips(4)
    whole = flow(trips)
    monkeypatch.setattr(tables, "BATCH_ROWS", 37)
    monkeypatch.setattr(events, "EVENTS_A_BATCH", 150)
    split = flow(trips)
    for name in ("incentives", "cells", "levels", "stock"):
        pd.testing.assert_frame_equal(getattr(split, name), getattr(whole, name), check_exact=True)


@pytest.mark.parametrize("kernel", ["quartic", "epanechnikov", "gaussian"])
def test_rates_are_trips_a_cell(kernel):
    cells = flow(random_trips(5), kernel=kernel, cell=100).cells
    assert cells[["checkouts", "checkins"]].sum().tolist() == pytest.approx([300, 300], rel=2e-3)


def test_the_first_period_and_one_after_an_empty_period_pay_nothing():
    hours = [1, 2, 13, 19]
    west, east = (0, 0), (2200, 0)
    paid = flow(trips_in_metres(hours, [west, west, east, west], [east, east, west, east]))
    assert (paid.incentives["total"] > 0).tolist() == [False, False, False, True]


@pytest.mark.parametrize("engine", ["native", pytest.param("r", marks=pytest.mark.r)])
def test_a_rate_exactly_on_a_break_joins_the_higher_level(engine):
    places = np.repeat([(2200 * count, 0) for count in range(1, 13)], range(1, 13), axis=0)
    cells = flow(trips_in_metres([1] * len(places), places, places), engine=engine).cells
    peaks = cells.nlargest(200, "checkouts")
    x, y = PLANE.to_metres(peaks["lon"], peaks["lat"])
    centres = peaks[(np.abs(y) < 1) & (np.round(x) % 2200 == 0)]
    assert centres["checkout_level"].tolist() == [1, *range(1, 12)]


@settings(max_examples=10)
@given(st.integers(0, 10**6), st.sampled_from([50, 700]))
def test_a_cells_payout_stays_below_its_largest_gap(seed, spread):
    trips = random_trips(seed, count=600, hours=12, spread=spread)
    result = flow(trips)
    for side, kind in (("start", "checkout"), ("end", "checkin")):
        x, y = PLANE.to_metres(trips[f"{side}_lon"], trips[f"{side}_lat"])
        time = trips[f"{side}_time"].sort_values(kind="stable")
        keys = [time.dt.floor("6h"), *(pd.Series(np.round(axis / 550)) for axis in (x, y))]
        paid = result.incentives[f"{kind}_incentive"][time.index]
        gaps = paid * 2.0 ** (paid.groupby(keys).cumcount() + 1)
        payout, largest = paid.groupby(keys).sum(), gaps.groupby(keys).max()
        assert (payout < largest)[largest > 0].all()


@pytest.mark.parametrize("options", [{}, {"rates": "forecast"}, {"trigger": "stock", "stock": 3}])
def test_a_quote_is_what_the_trip_then_earns(options):
    trips = random_trips(6, hours=36)
    start, end = PLANE.to_lonlat(1150, 40), PLANE.to_lonlat(-30, 60)
    quote = flow(trips, **options).quote(start, end, "2016-08-02 06:06", "2016-08-02 06:16")
    taken = pd.concat([trips, trips_in_metres(30.1, (1150, 40), (-30, 60))])
    earned = flow(taken, **options).incentives.iloc[-1]
    assert quote.total > 0
    assert list(quote) == pytest.approx(earned[[*PRICES, "total"]].tolist())


def test_a_quote_is_for_the_next_period_by_default():
    result = flow(trips_in_metres([1, 2], (0, 0), (2200, 0)))
    here, there = PLANE.to_lonlat(2200, 0), PLANE.to_lonlat(0, 0)
    peak = 2 * 3 / np.pi * (550 / 787) ** 2
    assert list(result.quote(here, there))[:2] == pytest.approx([peak * 5 / 11, peak * 11 / 24])
    assert result.quote(here, there, order=2).total == result.quote(here, there).total / 2
    assert result.quote((120, 30), (120, 30)).total == 0
    with pytest.raises(pk.InputError, match="before 2016-08-01 12:00"):
        result.quote(here, there, "2016-08-03")
    with pytest.raises(pk.InputError, match="swapped"):
        result.quote(here[::-1], there)


def test_changing_the_input_afterwards_changes_nothing():
    trips = random_trips(7)
    result, trip = (
        flow(trips),
        (PLANE.to_lonlat(1100, 0), PLANE.to_lonlat(0, 0), "2016-08-01 15:00"),
    )
    quote = result.quote(*trip)
    trips.loc[:, "start_time"] = MONDAY
    assert result.quote(*trip) == quote
