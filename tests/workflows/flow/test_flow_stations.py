import json

import numpy as np
import pandas as pd
import pytest

import pykit as pk
from pykit.workflows.flow.trips.columns import find_columns
from tests.workflows.flow.made_trips import PLANE, docked, flow, one_way, trips_in_metres

LON, LAT = PLANE.to_lonlat([0, 2400, 2800], [0, 0, 0])
NAMES = ["0/0", "2400/0", "=Spare"]
TABLE = pd.DataFrame(
    {"name": NAMES, "lon": LON, "lat": LAT, "bikes": [30, 2, 0], "capacity": [30, 5, 40]}
)
TRIPS = docked(one_way(10, hours=6, end=(2400, 0)))


def write_gbfs(folder, version, table=TABLE, flags=({}, {}, {})):
    def name(text):
        return [{"text": text, "language": "en"}] if version == 3 else text

    count = "num_vehicles_available" if version == 3 else "num_bikes_available"
    rows = list(table.itertuples())
    feeds = {
        "information": [
            {
                "station_id": f"s{r.Index}",
                "name": name(r.name),
                "lon": r.lon,
                "lat": r.lat,
                "capacity": r.capacity,
            }
            for r in rows
        ],
        "status": [
            {"station_id": f"s{r.Index}", count: r.bikes} | flags[r.Index] for r in reversed(rows)
        ],
    }
    for feed, stations in feeds.items():
        (folder / f"station_{feed}.json").write_text(json.dumps({"data": {"stations": stations}}))
    return folder


def test_names_are_preferred_to_ids():
    headers = [*TRIPS.columns[:6], "from_station_id", "from_station_name", "end station id"]
    found = find_columns(headers)
    assert (found["start_station"], found["end_station"]) == tuple(headers[-2:])
    assert "start_station" not in find_columns(headers[:-1])


def test_stations_are_the_places_and_other_ends_fall_in_cells():
    loose = trips_in_metres([2, 3], (0, 0), [(5500, 0), (0, 5500)])
    loose = loose.assign(start_station_name=" 0/0", end_station_name=[None, "2400/0"])
    result = flow(pd.concat([TRIPS, loose]))
    assert result.stations[["name", "checkouts", "checkins"]].to_numpy().tolist() == [
        ["0/0", 12, 0],
        ["2400/0", 0, 10],
    ]
    assert result.stock["name"].tolist() == ["0/0", "2400/0", "", ""]
    assert flow(one_way(10, hours=6)).stations is None


@pytest.mark.parametrize(
    "source", ["table", "gbfs 2", "gbfs 3", "other names", "trips without names"]
)
def test_a_return_to_a_full_dock_is_a_failure(source, tmp_path):
    stock, trips = TABLE, TRIPS
    if source.startswith("gbfs"):
        stock = write_gbfs(tmp_path, int(source[-1]))
    elif source == "other names":
        trips = TRIPS.assign(start_station_name=1, end_station_name=2)
    elif source == "trips without names":
        trips = TRIPS.iloc[:, :6]
    result = flow(trips, stock=stock)
    assert result.stations["name"].tolist() == NAMES
    assert result.stations["capacity"].tolist() == [30, 5, 40]
    assert result.stations["stock"].tolist() == [20, 5, 7]
    assert result.periods["overflow"].sum() == result.replay["full_docks"][0] == 7


def test_trucks_free_docks_and_never_overfill_them():
    trips = docked(one_way(200, hours=120, end=(2400, 0)))
    result = flow(trips, stock=TABLE.assign(bikes=[500, 0, 0], capacity=[500, 30, 400]))
    full = result.replay.drop_duplicates("policy").set_index("policy")["full_docks"]
    assert full["trucks"] < full["no control"] == 170
    assert result.stock.query("name == '2400/0'")["opening"].max() <= 30
    assert "170 returns find a full dock" in result.headline()


@pytest.mark.parametrize(
    "flags",
    [{"is_installed": False}, {"is_renting": 0}, {"is_returning": False}, {"is_renting": "false"}],
)
def test_a_closed_station_gets_no_trucks_and_no_riders(flags, tmp_path):
    trips = docked(one_way(200, hours=120, end=(2400, 0)))
    lon, lat = PLANE.to_lonlat([0, 2400, 400], [0, 0, 0])
    table = TABLE.assign(lon=lon, lat=lat, bikes=[20, 0, 90], capacity=[60, 30, 400])
    in_service = dict.fromkeys(["is_installed", "is_renting", "is_returning"], True)
    opened = flow(trips, stock=write_gbfs(tmp_path, 3, table, [in_service] * 3))
    assert "=Spare" in opened.routes["name"].tolist()
    write_gbfs(tmp_path, 3, table, [in_service, {}, in_service | flags])
    with pytest.warns(pk.PykitWarning, match="marks 1 station as closed.*'=Spare'"):
        closed = flow(trips, stock=tmp_path)
    without = flow(trips, stock=table[:2])
    assert closed.stations["stock"].iloc[-1] == (0 if "is_installed" in flags else 90)
    pd.testing.assert_frame_equal(closed.routes, without.routes)
    failures = ["unmet_checkouts", "full_docks"]
    pd.testing.assert_frame_equal(closed.replay[failures], without.replay[failures])


def test_a_closed_station_opens_once_trips_do_what_it_ruled_out(tmp_path):
    write_gbfs(tmp_path, 2, flags=[{"is_renting": False}, {"is_renting": False}, {}])
    with pytest.warns(pk.PykitWarning, match="2 stations as closed"):
        result = flow(TRIPS, stock=tmp_path)
    starts, only_ends, spare = result._run.places.open_from
    assert (starts, spare) == (1, 0) and only_ends > len(result.periods)
    assert result.stock["opening"][0] == 30


@pytest.mark.filterwarnings("error")
def test_a_status_from_outside_opening_hours_closes_no_station(tmp_path):
    write_gbfs(tmp_path, 2, flags=[{"is_renting": False, "is_returning": False}] * 3)
    assert flow(TRIPS, stock=tmp_path).stations["stock"].tolist() == [20, 5, 7]


def test_a_closed_parking_area_adds_no_bicycles_to_its_cell(tmp_path):
    write_gbfs(tmp_path, 2, TABLE.assign(capacity=0), [{}, {"is_renting": False}, {}])
    with pytest.warns(pk.PykitWarning, match="1 station as closed"):
        stock = flow(TRIPS.iloc[:, :6], stock=tmp_path).stock
    assert stock["opening"][stock["period"] == stock["period"][0]].sum() == 30


def test_capacities_alone_leave_the_stock_to_be_estimated(tmp_path):
    (write_gbfs(tmp_path, 2) / "station_status.json").unlink()
    stock = flow(TRIPS, stock=tmp_path / "station_information.json").stock
    assert 10 <= stock["opening"][0] <= 30 and not stock["shortfall"].any()


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("information", None, "needs station_information.json"),
        ("information", "<html>", "is not GBFS"),
        (
            "status",
            '{"data": {"stations": [{"station_id": 9, "num_bikes_available": 1}]}}',
            "at no",
        ),
        ("status", '{"data": {"stations": [{"station_id": 9}, {"station_id": 9}]}}', "9 twice"),
    ],
)
def test_a_bad_feed_is_named(tmp_path, name, text, message):
    path = write_gbfs(tmp_path, 2) / f"station_{name}.json"
    path.write_text(text) if text else path.unlink()
    with pytest.raises(pk.InputError, match=message):
        flow(TRIPS, stock=tmp_path)


def test_a_bad_capacity_is_named():
    with pytest.raises(pk.InputError, match="row 3 of the stock table"):
        flow(TRIPS, stock=TABLE.assign(capacity=[30, np.nan, -1]))


@pytest.mark.parametrize(
    "columns",
    [
        {"Station": NAMES[:2], "Bikes": [30, 2], "Docks": [30, 5]},
        {"name": NAMES[:2], "bike count": [30, 2], "dock_count": [30, 5]},
        {"name": NAMES[:2], "available": [30, 2], "Number of docks": [30, 5]},
        {"name": NAMES[:2], "num_bikes_available": [30, 2], "num_bikes_disabled": [9, 9]}
        | {"num_docks_available": [0, 3]},
    ],
)
@pytest.mark.filterwarnings("error")
def test_a_typed_table_needs_no_coordinates(columns):
    result = flow(TRIPS, stock=pd.DataFrame(columns)[::-1])
    assert result.stations["capacity"].tolist() == [30, 5]
    assert result.stock["opening"].tolist() == [30, 2]


def test_stations_listed_by_name_give_no_advice_before_their_first_trip():
    late = trips_in_metres([100], (400, 0), (0, 0))
    trips = docked(pd.concat([one_way(200, hours=120, end=(2400, 0)), late]))
    stock = pd.DataFrame({"name": ["400/0", *NAMES[:2]], "bikes": [90, 20, 0]})
    whole = flow(trips, stock=stock).routes.query("period <= '2016-08-04'")
    with pytest.warns(pk.PykitWarning, match="no trip names them: '400/0'"):
        early = flow(trips[trips["start_time"] < "2016-08-04"], stock=stock).routes
    assert len(early)
    pd.testing.assert_frame_equal(early, whole)


def test_names_match_whatever_their_case_and_spacing():
    trips = TRIPS.assign(start_station_name="Grove St PATH", end_station_name="City Hall")
    stock = pd.DataFrame({"name": ["grove st  path", "CITY HALL"], "dpcapacity": [30, 5]})
    assert flow(trips, stock=stock).stations["capacity"].tolist() == [5, 30]


@pytest.mark.parametrize(
    ("stock", "message"),
    [
        (TABLE.drop(columns="bikes").assign(lon=-3.2, name=""), "no place in the stock table"),
        (pd.DataFrame({"name": ["Elsewhere"], "bikes": [1]}), "no trip names a station"),
        (pd.DataFrame({"name": ["a", "A"], "bikes": [1, 2]}), "lists 'A' twice"),
    ],
)
def test_a_table_that_fits_no_trip_is_refused(stock, message):
    with pytest.raises(pk.InputError, match=message):
        flow(TRIPS, stock=stock)


@pytest.mark.parametrize(
    ("stock", "message"),
    [
        (TABLE[1:], "lacks 1 station, with 50.0% .* start empty and never fill: '0/0'"),
        (TABLE.assign(capacity=[30, 1, 40]), "row 2 .* more bicycles than docks"),
    ],
)
def test_a_doubtful_table_is_reported(stock, message):
    with pytest.warns(pk.PykitWarning, match=message):
        flow(TRIPS, stock=stock)


@pytest.mark.parametrize("updated", [1562342057, "2019-07-05T11:54:17-04:00"])
def test_a_status_gives_its_date_and_the_capacities_that_are_not_stated(tmp_path, updated):
    information, status = sorted(write_gbfs(tmp_path, 2).iterdir())
    information.write_text(information.read_text().replace("capacity", "other"))
    feed = json.loads(status.read_text()) | {"last_updated": updated}
    feed["data"]["stations"][1]["num_docks_available"] = 3
    status.write_text(json.dumps(feed))
    with pytest.warns(pk.PykitWarning, match="dates from 2019-07-05, .* on 2016-08-01"):
        assert flow(TRIPS, stock=tmp_path).replay["full_docks"][0] == 7
