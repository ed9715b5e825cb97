import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pykit as pk
from benchmarks.replays import second_half
from pykit.workflows.flow.outputs.findings import replay_finding
from pykit.workflows.flow.replay import replay
from tests.workflows.flow.made_trips import (
    PLANE,
    docked,
    flow,
    one_way,
    random_trips,
    trips_in_metres,
)


def parked(*bikes):
    lon, lat = PLANE.to_lonlat([0, 2200], [0, 0])
    return pd.DataFrame({"lon": lon, "lat": lat, "bikes": bikes})


def by_policy(result, measure):
    return result.replay.drop_duplicates("policy").set_index("policy")[measure]


@settings(max_examples=8)
@given(st.integers(0, 10**6), st.sampled_from(["rate", "stock", "plan"]), st.booleans())
def test_the_replay_conserves_bicycles_and_no_response_changes_nothing(seed, trigger, stations):
    trips = random_trips(seed, count=700, hours=72)
    result = flow(docked(trips) if stations else trips, stock=3, trigger=trigger)
    game = replay.Replay.of(result._run, result._history.pieces, None)
    for trucks in (False, True):
        plain, stock = game.play(False, trucks, 0, seed)
        offered, same_stock = game.play(True, trucks, 0, seed)
        assert (stock == same_stock).all() and (plain[:, :-1] == offered[:, :-1]).all()
        _, moved = game.play(True, trucks, 0.7, seed)
        assert moved.min() >= 0 and moved.sum() == stock.sum() == game.run.fleet.start.sum()


def test_riders_who_find_no_bicycle_are_counted_and_trucks_serve_some():
    result = flow(
        pd.concat([one_way(100, 24), trips_in_metres(np.full(30, 32), (0, 0), (2200, 0))]),
        stock=parked(50, 0),
    )
    assert by_policy(result, "unmet_checkouts").tolist() == [80, 71, 80]
    assert by_policy(result, "bikes_moved").tolist() == [0, 9, 0]
    assert by_policy(result, "bike_km")["trucks"] == pytest.approx(9 * 2.2)


@pytest.mark.parametrize("zone", [None, "Asia/Shanghai"])
def test_bicycles_on_a_truck_serve_nobody_until_it_arrives(zone):
    trips = pd.concat([one_way(100, 24), trips_in_metres(np.full(30, 24.1), (0, 0), (2200, 0))])
    for time in ("start_time", "end_time"):
        trips[time] = trips[time].dt.tz_localize(zone)
    result = flow(trips, stock=parked(50, 0), timezone=zone)
    assert by_policy(result, "unmet_checkouts")["trucks"] == 80
    assert by_policy(result, "bikes_moved")["trucks"] == 9


def test_incentives_help_where_a_short_walk_undoes_the_flow():
    trips = trips_in_metres(np.linspace(0.1, 47, 200), (-260, 0), (560, 0))
    result = flow(trips, stock=parked(60, 0), response=(0.5, 1), seeds=3)
    unmet = result.replay.set_index(["policy", "response"]).filter(like="unmet")
    assert unmet.iloc[0, 0] == 140 and unmet.loc["incentives", 1].max() < 100
    mean, low, high = unmet.loc["incentives", 0.5]
    assert low < mean < high and "incentives help." in result.headline()


def test_the_demo_shows_trucks_that_help():
    result = pk.flow_control(pk.synthetic_trips(), engine="native")
    unmet = by_policy(result, "unmet_checkouts")
    assert unmet["trucks"] < 0.6 * unmet["no control"] and "trucks help and" in result.headline()


def test_a_run_without_a_verdict_says_why(monkeypatch):
    assert "cannot judge the advice" in flow(random_trips(0, hours=20)).headline()
    monkeypatch.setattr(replay, "BRIEF_REPLAY_TRIPS", 100)
    result = flow(random_trips(0))
    assert result.replay is None and "was not replayed" in result.headline()
    assert "both" in flow(random_trips(0), simulate=True).replay["policy"].tolist()
    monkeypatch.setattr(replay, "MAX_REPLAY_TRIPS", 100)
    with pytest.raises(pk.InputError, match="leave out simulate=True"):
        flow(random_trips(0), simulate=True)


@pytest.mark.parametrize(
    ("name", "target"),
    [("trips/202102-divvy-tripdata.zip", 0.6), ("shanghai/trips_12792.csv", 0.35)],
)
def test_the_defaults_help_on_the_public_files(real_data, name, target):
    trips, table = second_half(real_data / name, seeds=3)
    unmet = table["unmet_checkouts"]
    assert unmet["trucks", 0] <= (1 - target) * unmet["no control", 0]
    assert table["bikes_moved"]["trucks", 0] <= 0.1 * trips
    assert (unmet["incentives"] <= unmet["no control", 0]).all()


def test_the_verdict_claims_only_what_was_replayed():
    # The only visit is after the last trip.
    result = flow(one_way(100, 24), stock=parked(50, 0))
    assert len(result.routes) and "trucks are not tried" in result.headline()
    assert "is estimated" not in result.headline()

    result = flow(one_way(100, 72))
    assert "is estimated from the first day" in result.headline()
    table = result.replay.assign(unmet_checkouts=[1000, 1, 950], unmet_checkouts_high=1001)
    told = replay_finding(result._run, table).text
    assert "incentives do not help" in told and "over 99% fewer" in told
    told = replay_finding(result._run, table.assign(full_docks=[1, 0, 0])).text
    assert "1 return finds a full dock" in told and "fewer failures" in told
    told = replay_finding(result._run, table.assign(unmet_checkouts=[8, 7, 8])).text
    assert "trucks help little" in told
