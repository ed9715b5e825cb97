import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pykit as pk
from pykit.workflows.flow.density.forecast import forecast_rates
from pykit.workflows.flow.periods import HOUR, Periods
from tests.workflows.flow.made_trips import (
    MONDAY,
    PLANE,
    docked,
    flow,
    one_way,
    random_trips,
    trips_in_metres,
)

SEEDS = st.integers(0, 10**6)


@settings(max_examples=12)
@given(SEEDS, st.sampled_from([None, 12]), st.booleans())
def test_the_ledger_conserves_bicycles_and_no_truck_overdraws_a_place(seed, start, stations):
    trips = random_trips(seed, count=800, hours=60)
    result = flow(docked(trips) if stations else trips, stock=start)
    stock = result.stock.eval("left = closing - lent + trucked")
    assert len(result.dispatch) and (stock["left"] >= 0).all()
    assert (stock.groupby("period")["trucked"].sum() == 0).all()
    assert stock["trucked"].clip(lower=0).sum() == result.dispatch["bikes"].sum()
    places = stock.groupby(["lon", "lat"])
    carried = places["left"].shift().dropna()
    assert (stock["opening"][carried.index] == carried).all()
    unseen = stock["shortfall"].sum() - stock["lent"].sum()
    assert places["left"].last().sum() == places["opening"].first().sum() + unseen
    assert start or unseen <= 0.1 * stock["shortfall"].sum()


def test_a_shortfall_is_counted_and_made_good_from_the_nearest_bicycles():
    stock = flow(one_way(10, hours=6), stock=4).stock.query("checkouts + checkins > 0")
    assert stock[["opening", "closing", "shortfall", "lent"]].to_numpy().tolist() == [
        [4, 0, 6, 0],
        [4, 14, 0, 6],
    ]


def test_the_default_stock_covers_the_first_day_and_is_not_scaled():
    trips = random_trips(1, hours=48)
    stock = flow(trips).stock
    assert not stock.query("period < '2016-08-02'")["shortfall"].any()
    pd.testing.assert_frame_equal(flow(trips, scale=350).stock, stock)


def test_a_trip_left_over_from_last_month_is_not_the_first_day():
    trips = random_trips(1, count=600, hours=72)
    early = pd.concat([trips_in_metres(-60, (0, 0), (0, 0)), trips])
    assert not flow(early).stock.query("period < '2016-08-02'")["shortfall"].any()


def test_the_stock_can_come_from_a_table():
    lon, lat = PLANE.to_lonlat([0, 20, 90_000], [0, 0, 0])
    parked = pd.DataFrame({"Longitude": lon, "Latitude": lat, "bikes": [5, 7, 3]})
    with pytest.warns(pk.PykitWarning, match="3 bicycles"):
        stock = flow(one_way(2, hours=6), stock=parked).stock
    assert stock["opening"].tolist() == [12, 0]
    with pytest.raises(pk.InputError, match="row 2 of the stock table"):
        flow(one_way(2, hours=6), stock=parked.assign(bikes=[1, -1, 1]))


def test_one_day_without_a_stock_says_why_nothing_is_paid():
    told = repr(pk.flow_control(random_trips(0, hours=20), engine="native"))
    assert "only serves to estimate the stock" in told and 'trigger="rate"' in told


def test_the_stock_trigger_pays_only_past_the_limits():
    back = trips_in_metres(7, (2200, 0), (0, 0))
    trips = pd.concat([one_way(8, hours=6), back])
    by_rate = flow(trips).incentives.iloc[-1]
    for limits, on in {
        (0, 5, 15, 99): (1, 1),
        (0, 2, 15, 99): (1, 0),
        (0, 2, 18, 99): (0, 0),
    }.items():
        paid = flow(trips, trigger="stock", stock=10, stock_limits=limits).incentives.iloc[-1]
        assert paid.iloc[1:3].tolist() == (by_rate.iloc[1:3] * np.array(on)).tolist()
    assert by_rate.iloc[1:3].all()


@settings(max_examples=10)
@given(SEEDS, st.integers(0, 39))
def test_no_forecast_uses_its_own_or_a_later_period(seed, cut):
    random, periods = np.random.default_rng(seed), Periods(6 * HOUR, 1, 40)
    rates = random.gamma(2, size=(40, 6))
    changed = np.vstack([rates[:cut], random.gamma(9, size=(40 - cut, 6))])
    before, after = (forecast_rates(values, periods) for values in (rates, changed))
    assert (before[: cut + 1] == after[: cut + 1]).all() and (
        before[cut + 1] != after[cut + 1]
    ).any()


def test_the_forecast_learns_times_of_day_and_weekends():
    periods = Periods(6 * HOUR, MONDAY.value // 1000 // (6 * HOUR), 4 * 35)
    weekend = periods.starts().day_of_week >= 5
    pattern = np.random.default_rng(0).uniform(1, 9, (2, 4, 30))
    rates = pattern[weekend.astype(int), periods.slots()]
    np.testing.assert_allclose(forecast_rates(rates, periods)[-29:-1], rates[-28:], atol=0.35)


def test_forecast_errors_stand_beside_the_two_simple_rules():
    result = flow(pk.synthetic_trips(12_000, days=12))
    rmse = result.forecast_errors.query("kind == 'checkout'").set_index("method")["rmse"]
    assert rmse["forecast"] < rmse["same period a day earlier"] < rmse["previous period"]
    rates = result.cells.pivot(index="period", columns=["lon", "lat"], values="checkouts").fillna(0)
    steps = rates.diff()["2016-08-10":"2016-08-12"].to_numpy()
    assert rmse["previous period"] == pytest.approx(np.sqrt((steps**2).mean()))
    assert set(result.forecast["period"]) == {pd.Timestamp("2016-08-13")}
