import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pykit as pk
from pykit.workflows.flow.advice.dispatch import cheapest_transport, plan_trucks
from pykit.workflows.flow.density.forecast import forecast_rates
from pykit.workflows.flow.periods import HOUR, Periods
from pykit.workflows.flow.replay import replay
from tests.workflows.flow.made_trips import MONDAY, PLANE, flow, random_trips, trips_in_metres

AMOUNTS = st.lists(st.integers(1, 3), min_size=1, max_size=3)
SEEDS = st.integers(0, 10**6)


def one_way(count, hours, end=(2200, 0)):
    return trips_in_metres(np.linspace(0.1, hours - 0.5, count), (0, 0), end)


@settings(max_examples=25)
@given(AMOUNTS, AMOUNTS.filter(lambda amounts: len(amounts) < 3), SEEDS)
def test_the_transport_plan_is_the_cheapest_of_all(supply, demand, seed):
    supply, demand = np.array(supply), np.array(demand)
    cost = np.random.default_rng(seed).integers(1, 6, (len(supply), len(demand))).astype(float)
    plans = np.reshape(list(itertools.product(range(4), repeat=cost.size)), (-1, *cost.shape))

    def allowed(plans):
        full = plans.sum(axis=(1, 2)) == min(supply.sum(), demand.sum())
        return full & (plans.sum(axis=2) <= supply).all(1) & (plans.sum(axis=1) <= demand).all(1)

    plan = cheapest_transport(supply, demand, cost)
    assert allowed(plan[None]).all()
    assert (plan * cost).sum() == (plans[allowed(plans)] * cost).sum(axis=(1, 2)).min()


def test_adjacent_cells_make_one_zone():
    places = 550.0 * np.array([[0, 0], [1, 1], [5, 0], [20, 0]])
    moves, change = plan_trucks(np.array([10, 30, -21, 9]), places, 550)
    assert [move[:3] for move in moves] == [(1, 2, 21)]
    assert change.tolist() == [-5, -16, 21, 0]


def test_trucks_bring_both_cells_back_and_feed_the_next_period():
    result = flow(one_way(180, hours=12), stock=100, stock_limits=(25, 50, 150, 175))
    first = result.dispatch.iloc[0]
    assert (first["period"], first["km"]) == (MONDAY, 2.2)
    assert (first["from_lon"], first["to_lon"]) == pytest.approx((121.023035, 121), abs=1e-5)
    stock = result.stock.query("checkouts + checkins > 0")
    assert stock["state"][:2].tolist() == ["shortage", "oversupply"]
    assert stock["opening"].tolist() == [100, 100, 98, 100]  # two bicycles were still on their way


@settings(max_examples=12)
@given(SEEDS, st.sampled_from([None, 0, 4]))
def test_the_ledger_conserves_bicycles_and_no_truck_overdraws_a_cell(seed, start):
    trips = random_trips(seed, count=800, hours=60)
    result = flow(trips, stock=start, noise=0.5)
    stock = result.stock
    assert start == 0 or len(result.dispatch)
    assert (stock["closing"] + stock["trucked"] >= 0).all() and (stock["opening"] >= 0).all()
    assert (stock.groupby("period")["trucked"].sum() == 0).all()
    assert stock["trucked"].clip(lower=0).sum() == result.dispatch["bikes"].sum()
    cells = stock.assign(left=stock["closing"] + stock["trucked"]).groupby(["lon", "lat"])
    carried = cells["left"].shift().dropna()
    assert (stock["opening"][carried.index] == carried).all()
    assert cells["left"].last().sum() == cells["opening"].first().sum() + stock["shortfall"].sum()


def test_at_zero_the_stock_stays_and_the_shortfall_is_counted():
    origin = flow(one_way(10, hours=6), stock=4).stock.query("checkouts > 0").iloc[0]
    assert (origin["opening"], origin["closing"], origin["shortfall"]) == (4, 0, 6)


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


@pytest.mark.parametrize("seed", range(3))
def test_no_truck_is_sent_after_poisson_noise(seed):
    random = np.random.default_rng(seed)
    start, end = random.uniform(0, 5000, (2, 8000, 2))
    trips = trips_in_metres(random.uniform(0, 120, 8000), start, end)
    result = flow(trips, stock=5)
    assert {"shortage", "oversupply"} <= set(result.stock["state"])
    assert result.dispatch.empty
    assert len(flow(trips, stock=5, noise=0).dispatch)


def test_the_stock_trigger_is_the_default():
    trips = random_trips(0, count=900, hours=72)
    default = pk.flow_control(trips, engine="native").incentives["total"]
    assert default.equals(flow(trips, trigger="stock").incentives["total"])
    assert 0 < default.sum() < flow(trips, trigger="rate").incentives["total"].sum()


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


@pytest.mark.r
def test_r_plans_the_same_trucks():
    trips = random_trips(2, count=600)
    ours, theirs = (flow(trips, stock=6, noise=1, engine=engine) for engine in ("native", "r"))
    assert len(ours.dispatch) and theirs.engines["dbscan"] == "r"
    pd.testing.assert_frame_equal(ours.dispatch, theirs.dispatch)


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


@settings(max_examples=6)
@given(SEEDS, st.sampled_from(["rate", "stock"]))
def test_the_replay_conserves_bicycles_and_no_response_changes_nothing(seed, trigger):
    result = flow(random_trips(seed, count=500, hours=48), stock=3, noise=1, trigger=trigger)
    game = replay.Replay.of(result._run, result._history.pieces)
    for trucks in (False, True):
        plain, stock = game.play(False, trucks, 0, seed)
        offered, same_stock = game.play(True, trucks, 0, seed)
        assert (stock == same_stock).all() and offered["incentives_paid"] > 0
        assert offered | {"incentives_paid": 0} == plain
        _, moved = game.play(True, trucks, 0.7, seed)
        assert (moved != stock).any() and moved.min() >= 0
        assert moved.sum() == stock.sum() == game.fleet.start.sum()


def test_riders_who_find_no_bicycle_are_counted_and_trucks_serve_them():
    parked = pd.DataFrame({"lon": [121.0], "lat": [31.0], "bikes": [50]})
    table = flow(one_way(160, hours=24), stock=parked, simulate=True, seeds=2).replay
    rows = table.drop_duplicates("policy").set_index("policy")
    assert rows["unmet_checkouts"].tolist() == [110, 0, 110, 0]
    assert rows["bike_km"]["trucks"] == pytest.approx(160 * 2.2)


def test_incentives_help_where_a_short_walk_undoes_the_flow():
    parked = pd.DataFrame({"lon": [121.0], "lat": [31.0], "bikes": [60]})
    trips = trips_in_metres(np.linspace(0.1, 47, 200), (-260, 0), (560, 0))
    result = flow(trips, stock=parked, simulate=True, response=(0.5, 1), seeds=3, noise=99)
    unmet = result.replay.set_index(["policy", "response"])
    assert unmet["unmet_checkouts"].tolist()[0] == 140
    assert unmet["unmet_checkouts"]["incentives", 1] < 100
    low, mean, high = (
        unmet[f"unmet_checkouts{end}"]["incentives", 0.5] for end in ("_low", "", "_high")
    )
    assert low < mean < high
    assert "incentives help, if riders respond as assumed" in result.headline()


def test_the_replay_has_a_stated_limit(monkeypatch):
    monkeypatch.setattr(replay, "MAX_REPLAY_TRIPS", 100)
    with pytest.raises(pk.InputError, match="leave out simulate=True"):
        flow(random_trips(0), simulate=True)
