import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pykit as pk
from pykit.workflows.flow.advice.routes import Trucks
from tests.workflows.flow.made_trips import (
    MONDAY,
    PLANE,
    docked,
    flow,
    random_trips,
    trips_in_metres,
)

SEEDS = st.integers(0, 10**6)
PRICES = ["checkout_incentive", "checkin_incentive"]


def test_neighbouring_places_are_one_stop():
    xy = 550.0 * np.array([[0, 0], [1, 1], [8, 0]])
    change = np.array([-5, -10, 15])
    calls, moves = Trucks(3, 20, xy, 550, "native").route(change, np.abs(change) / 2)
    assert calls[["truck", "stop", "place", "bikes", "load"]].tolist() == [
        (1, 1, 0, 5, 5),
        (1, 1, 1, 10, 15),
        (1, 2, 2, -15, 0),
    ]
    assert moves.tolist() == [[0, 2, 5], [1, 2, 10]]


@settings(max_examples=15)
@given(SEEDS, st.integers(1, 4), st.integers(1, 25), st.sampled_from([800, 8000, 60_000]))
def test_every_route_can_be_driven(seed, count, capacity, spread):
    random = np.random.default_rng(seed)
    xy, bikes = random.normal(0, spread, (60, 2)), random.integers(1, 12, 30)
    change = np.concatenate([bikes, -random.permutation(bikes)])
    trucks = Trucks(count, capacity, xy, 550, "native")
    worth = 5.0 * np.abs(change)  # enough for the longest of these drives
    calls, moves = trucks.route(change, worth)
    assert (calls == trucks.route(change, worth).calls).all()
    assert 1 <= calls["truck"].max() <= count and calls["seconds"].max() <= 6 * 3600
    for truck in set(calls["truck"]):
        route = calls[calls["truck"] == truck]
        load = np.cumsum(route["bikes"])
        assert (route["load"] == load).all() and load.min() == load[
            -1
        ] == 0 < load.max() <= capacity
        metres = np.hypot(*np.diff(xy[route["place"]], axis=0).T)
        assert (np.diff(route["seconds"]) > metres / (20 / 3.6)).all()
    done = -np.bincount(calls["place"], calls["bikes"], 60)
    assert (done * change >= 0).all() and (np.abs(done) <= np.abs(change)).all()
    assert moves[:, 2].sum() == done.clip(0).sum()


def test_no_truck_drives_farther_than_a_move_is_worth():
    change, worth = np.array([1, -1]), np.array([1.0, 0.0])
    near, far = (Trucks(1, 20, np.array([[0, 0], [x, 0.0]]), 550, "native") for x in (5e3, 40e3))
    assert len(near.route(change, worth).calls) == 2 and not len(far.route(change, worth).calls)


def test_trucks_with_too_much_to_do_work_their_whole_shift():
    xy, change = np.random.default_rng(0).normal(0, 800, (60, 2)), np.repeat([9, -9], 30)
    calls = Trucks(2, 3, xy, 550, "native").route(change, np.abs(change) / 2).calls
    assert all(calls["seconds"][calls["truck"] == truck].max() > 5.5 * 3600 for truck in (1, 2))


def test_trucks_come_before_the_morning_to_where_it_will_empty():
    """The homes are fullest at midnight, so the present stock alone would call no truck."""
    days = 24 * np.arange(3)[:, None]
    out = trips_in_metres((days + np.linspace(7, 9, 40)).ravel(), (0, 0), (2200, 0))
    back = trips_in_metres((days + np.linspace(18, 20, 40)).ravel(), (2200, 0), (0, 0))
    lon, lat = PLANE.to_lonlat([0, 2200], [0, 0])
    result = flow(pd.concat([out, back]), stock=pd.DataFrame({"lon": lon, "lat": lat, "bikes": 25}))
    night = result.routes[:2]
    assert night["lon"].tolist() == pytest.approx(lon[::-1]) and night["bikes"][0] > 0
    assert not result.stock.query("period >= '2016-08-02'")["shortfall"].any()
    assert (night["time"].dt.hour < 6).all()


def test_trips_that_end_at_noon_have_the_coming_night_planned():
    result = flow(random_trips(0, count=900, hours=60))
    assert result.routes["period"].max() == pd.Timestamp("2016-08-04")
    assert "Next, from 00:00 on 4 August" in result.headline()
    assert flow(random_trips(0, count=900, hours=60), trucks=0).routes.empty


def test_no_truck_chases_noise_where_the_stock_is_ample():
    random = np.random.default_rng(0)
    trips = trips_in_metres(random.uniform(0, 120, 8000), *random.uniform(0, 5000, (2, 8000, 2)))
    assert flow(trips, stock=40).routes.empty


def test_by_default_some_events_earn_the_papers_price_and_the_rest_nothing():
    trips = docked(random_trips(0, count=1500, hours=72))
    default = pk.flow_control(trips, engine="native").incentives[PRICES].to_numpy()
    paper = flow(trips, trigger="rate").incentives[PRICES].to_numpy()
    assert default[default > 0] == pytest.approx(paper[default > 0], rel=1e-9)
    assert 0 < np.count_nonzero(default) < np.count_nonzero(paper)


@settings(max_examples=12)
@given(
    seed=SEEDS,
    cut=st.integers(4, 13),
    stations=st.booleans(),
    options=st.sampled_from(
        [{}, {"stock": 2}, {"rates": "forecast"}, {"trigger": "stock"}, {"trigger": "rate"}]
    ),
)
def test_no_advice_depends_on_a_later_trip(seed, cut, stations, options):
    # All that follows a moment is replaced, further afield. On even seeds it opens a period.
    moment = MONDAY + pd.Timedelta(hours=6 * cut + 3 * (seed % 2))
    trips, other = random_trips(seed, 1200, 96), random_trips(seed + 1, 500, 40, spread=2500)
    other[["start_time", "end_time"]] += moment - MONDAY
    if stations:
        trips, other = docked(trips), docked(other)
    kept = trips[trips["start_time"] < moment]
    options = {"trigger": "plan", **options}
    before, after = flow(trips, **options), flow(pd.concat([kept, other]), **options)

    paid = before.incentives.iloc[kept.index][PRICES], after.incentives[: len(kept)][PRICES]
    early = kept[["start_time", "end_time"]].to_numpy() < moment
    np.testing.assert_allclose(*(table.to_numpy()[early] for table in paid), atol=1e-9)
    routes, offers = (
        [
            getattr(result, name).query("period <= @moment", local_dict={"moment": moment})
            for result in (before, after)
        ]
        for name in ("routes", "cells")
    )
    assert len(routes[0]) or "stock" in options
    pd.testing.assert_frame_equal(*routes)
    offers = [t[t[PRICES].any(axis=1)][["period", "lon", "lat", *PRICES]] for t in offers]
    pd.testing.assert_frame_equal(*(table.reset_index(drop=True) for table in offers))


@pytest.mark.parametrize("stations", [False, True])
def test_an_area_changes_no_advice_for_the_places_that_it_keeps(stations):
    trips = random_trips(1, count=1500, hours=72)
    trips = docked(trips) if stations else trips
    west, south, east, north = box = 120.991, 30.999, 121.02, 31.009
    whole, part = flow(trips, trigger="plan"), flow(trips, trigger="plan", area=box)

    def inside(table, prefix=""):
        lon, lat = table[f"{prefix}lon"], table[f"{prefix}lat"]
        return lon.between(west, east) & lat.between(south, north)

    for name in ("cells", "stock", "routes"):
        ours, theirs = (
            t[inside(t)].reset_index(drop=True) for t in (getattr(part, name), getattr(whole, name))
        )
        assert 0 < len(ours) < len(getattr(whole, name))
        pd.testing.assert_frame_equal(ours, theirs)
    rows = part.incentives["row"] - 1
    for side, price in zip(("start_", "end_"), PRICES, strict=True):
        expected = (whole.incentives[price] * inside(trips, side))[rows]
        assert expected.any() and part.incentives[price].tolist() == pytest.approx(
            expected.tolist()
        )
    surface = part.surface()
    assert np.nansum(surface.values) < whole.surface().values.sum() and len(surface.values) <= 3


@pytest.mark.r
def test_r_plans_the_same_trucks():
    trips = random_trips(2, count=600)
    ours, theirs = (flow(trips, stock=6, engine=engine) for engine in ("native", "r"))
    assert len(ours.routes) and theirs.engines["dbscan"] == "r"
    pd.testing.assert_frame_equal(ours.routes, theirs.routes)
