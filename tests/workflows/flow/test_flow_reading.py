import json

import numpy as np
import pandas as pd
import pytest
import shapely

import pykit as pk
from pykit.io import tables
from pykit.workflows.flow.trips.columns import POSITIONAL, find_columns
from tests.workflows.flow.made_trips import PLANE, flow, random_trips, trips_in_metres

TIMES = ["start_time", "end_time"]


@pytest.fixture(scope="module")
def trips():
    table = random_trips(1, count=200).round(dict.fromkeys(POSITIONAL[1:3] + POSITIONAL[4:], 6))
    table[TIMES] += pd.Timedelta(days=11)  # 12 and 13 August, so that a day can be told
    return table


@pytest.fixture(scope="module")
def clean(trips):
    return flow(trips)


def assert_same(result, clean):
    assert result.rejected.empty
    assert result.periods["period"].tolist() == clean.periods["period"].tolist()
    np.testing.assert_allclose(result.incentives["total"], clean.incentives["total"], atol=1e-9)


def written(trips, form):
    return trips.assign(**{name: trips[name].dt.strftime(form) for name in TIMES})


@pytest.mark.parametrize(
    "headers",
    [
        "start_time,start_location_x,start_location_y,end_time,end_location_x,end_location_y",
        "started_at,start_lng,start_lat,ended_at,end_lng,end_lat",
        "starttime,start station longitude,start station latitude,stoptime,"
        "end station longitude,end station latitude",
        "Start Date,StartLon,StartLat,End Date,EndLon,EndLat",
        "CHECKOUT TIME,lon_from,lat_from,Check-in Time,lon_to,lat_to",
        "pickup_datetime,origin_x,origin_y,dropoff_datetime,destination_x,destination_y",
        "开始时间,起点经度,起点纬度,结束时间,终点经度,终点纬度",
    ],
)
def test_columns_are_recognised_by_the_usual_words(headers):
    others = [
        "id",
        "start_day",
        "start_hour",
        "weekend",
        "start station id",
        "end_station",
        "track",
    ]
    headers = headers.split(",")
    found = find_columns([*others, "tripduration", *headers[::-1]])
    stations = {"start_station": "start station id", "end_station": "end_station"}
    assert found == dict(zip(POSITIONAL, headers, strict=True)) | stations


def test_unknown_columns_are_named_by_role_or_by_position():
    headers = ["ST", "SX", "SY", "ET", "EX", "EY"]
    expected = dict(zip(POSITIONAL, headers, strict=True))
    pairs = ",".join(f"{role}={header.lower()}" for role, header in expected.items())
    for given in (expected, pairs, headers, ",".join(headers)):
        assert find_columns(["ID", *headers], given) == expected
    with pytest.raises(pk.InputError, match=r"no column found for start_time.*columns="):
        find_columns(headers)
    with pytest.raises(pk.InputError, match="could each be start_lon"):
        find_columns([*POSITIONAL, "start_lng"])


VARIANTS = {
    "day first": lambda t: written(t, "%d/%m/%Y %H:%M"),
    "month first": lambda t: written(t, "%m/%d/%Y %I:%M %p"),
    "offset": lambda t: written(t, "%Y-%m-%dT%H:%M:%S+08:00"),
    "seconds": lambda t: t.assign(tripduration=(t.end_time - t.start_time).dt.seconds).drop(
        columns="end_time"
    ),
    "minutes": lambda t: t.assign(duration_min=(t.end_time - t.start_time).dt.seconds / 60).drop(
        columns="end_time"
    ),
    "two dates": lambda t: written(t, "%H:%M:%S").assign(
        start_date=t.start_time.dt.date, end_date=t.end_time.dt.date
    ),
    "one date": lambda t: written(t, "%H:%M").assign(Date=t.start_time.dt.strftime("%d.%m.%Y")),
    "a spare date": lambda t: t.assign(start_date=t.start_time.dt.date),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_ways_of_writing_times_give_the_clean_result(variant, trips, clean, tmp_path):
    VARIANTS[variant](trips).to_csv(tmp_path / "trips.csv", index=False)
    assert_same(flow(tmp_path / "trips.csv"), clean)


def test_times_in_utc_are_cut_on_the_local_clock(trips, clean):
    utc = trips.assign(**{name: trips[name] - pd.Timedelta(hours=8) for name in TIMES})
    epoch = utc.assign(**{name: utc[name].dt.as_unit("s").astype("int64") for name in TIMES})
    trip = PLANE.to_lonlat(1100, 0), PLANE.to_lonlat(0, 0), "2016-08-12 14:10"
    for table in (written(utc, "%Y-%m-%dT%H:%M:%SZ"), epoch):
        result = flow(table, timezone="Asia/Shanghai")
        assert_same(result, clean)
        assert result.quote(*trip) == clean.quote(*trip)


def test_decimal_commas_survive_a_stray_word(trips, tmp_path):
    text = trips.to_csv(index=False, sep=";", decimal=",")
    (tmp_path / "t.csv").write_text(
        text + "2016-08-12 01:00;2016-08-12 01:10;lost;31,0;121,0;31,0\n"
    )
    assert flow(tmp_path / "t.csv", decimal=",").trips == len(trips)


@pytest.mark.parametrize("day", ["2021-03-14", "2021-11-07"])
@pytest.mark.parametrize("zoned", [True, False])
def test_daylight_saving_days_lose_no_trips(day, zoned):
    start = pd.date_range(day, periods=60, freq="7min", tz="America/Chicago")
    table = trips_in_metres(np.zeros(60), (0, 0), (900, 0))
    table["start_time"], table["end_time"] = start, start + pd.Timedelta(minutes=25)
    table = written(table, "%Y-%m-%d %H:%M:%S" + "%z" * zoned)
    result = flow(table, period="30min", timezone="America/Chicago" if zoned else None)
    assert result.trips == 60
    periods = result.periods.query("checkouts > 0").set_index("period")["checkouts"]
    assert periods.to_dict() == start.tz_localize(None).floor("30min").value_counts().to_dict()


def test_a_late_batch_or_another_file_settles_day_against_month(
    trips, clean, tmp_path, monkeypatch
):
    monkeypatch.setattr(tables, "BATCH_ROWS", 20)
    early = trips["end_time"] < "2016-08-13"
    paths = [tmp_path / "early.csv", tmp_path / "late.csv"]
    for path, rows in zip(paths, (early, ~early), strict=True):
        written(trips[rows], "%d/%m/%Y %H:%M").to_csv(path, index=False)
    assert flow(paths).periods["checkouts"].tolist() == clean.periods["checkouts"].tolist()
    with pytest.raises(pk.InputError, match="date_format="):
        flow(paths[0])
    assert flow(paths[0], date_format="day-first").periods["period"][0].month == 8


def test_several_files_keep_their_own_row_numbers(trips, clean, tmp_path):
    trips[:120].to_csv(tmp_path / "a.csv", index=False)
    later = trips[120:].rename(columns={"start_time": "Started At"})
    pd.concat([later, later[:1].assign(end_lat=np.nan)]).to_parquet(tmp_path / "b.parquet")
    result = flow([tmp_path / "a.csv", tmp_path / "b.parquet"])
    assert result.incentives["total"].tolist() == clean.incentives["total"].tolist()
    assert result.incentives[["file", "row"]].iloc[119:121].values.tolist() == [
        ["a.csv", 120],
        ["b.parquet", 1],
    ]
    assert result.rejected.values.tolist() == [["b.parquet", 81, "end: missing coordinates"]]
    with pytest.raises(pk.InputError, match="twice"):
        flow([tmp_path / "a.csv"] * 2)


def test_each_unusable_row_is_rejected_with_its_reason_and_changes_nothing(trips, clean):
    faults = {
        "start: missing coordinates": {"start_lon": np.nan},
        "end: coordinates out of range": {"end_lat": np.inf},
        "start: swapped coordinates": {"start_lon": 31.0, "start_lat": 121.0},
        "end: stray coordinates, far from the rest": {"end_lon": 0, "end_lat": 0},
        "start: stray coordinates, far from the rest": {"start_lon": -74, "start_lat": 40.7},
        "start: missing or unreadable time": {"start_time": "soon"},
        "ends before it starts": {"end_time": "2016-08-01 00:00:00"},
        "start: stray time, far from the rest": {"start_time": "1916-08-12 08:00:00"},
        "end: stray time, far from the rest": {"end_time": "2017-08-12 08:00:00"},
    }
    text = written(trips, "%Y-%m-%d %H:%M:%S")
    result = flow(pd.concat([text, *(text[:1].assign(**fault) for fault in faults.values())]))
    assert result.rejected.values.tolist() == [[201 + i, why] for i, why in enumerate(faults)]
    pd.testing.assert_frame_equal(result.incentives, clean.incentives)
    pd.testing.assert_frame_equal(result.cells, clean.cells)


def test_two_far_apart_months_are_both_kept(trips):
    later = trips.assign(**{name: trips[name] + pd.Timedelta(days=90) for name in TIMES})
    assert flow(pd.concat([trips, later[:20]])).trips == 220


@pytest.mark.parametrize(("early", "rejected"), [(40, 0), (8, 0), (3, 3)])
def test_only_a_handful_of_trips_years_away_are_strays(trips, early, rejected):
    moved = trips[:early].assign(**{name: trips[name] - pd.DateOffset(years=6) for name in TIMES})
    result = flow(pd.concat([moved, trips[early:]]), period=24)
    assert result.rejected["row"].tolist() == list(range(1, rejected + 1))
    last = moved["start_time"].max().date()
    named = f"{last} ({early} trips) and 2016-08-12 to 2016-08-13 ({200 - early} trips)"
    assert (named in result.headline()) == (not rejected)


def test_scattered_dates_are_strays_only_if_few_in_all(trips):
    def with_slips(count):
        slips = pd.to_timedelta(np.arange(200) * 40 * (np.arange(200) <= count), unit="D")
        return flow(trips.assign(**{name: trips[name] - slips for name in TIMES}), period=24)

    assert (len(with_slips(5).rejected), len(with_slips(40).rejected)) == (5, 0)


@pytest.mark.parametrize(("away", "rejected"), [(40, 0), (8, 0), (5, 5)])
def test_only_a_handful_of_trips_in_another_town_are_strays(trips, away, rejected):
    east = np.arange(len(trips)) < away
    result = flow(
        trips.assign(start_lon=trips["start_lon"] + east, end_lon=trips["end_lon"] + east)
    )
    assert result.rejected["row"].tolist() == list(range(1, rejected + 1))


def test_days_without_trips_do_not_dilute_the_average_day():
    day = trips_in_metres([8] * 10, (0, 0), (2200, 0))
    later = day.assign(**{name: day[name] + pd.Timedelta(days=9) for name in TIMES})
    assert "loses 10 bicycles" in repr(flow(pd.concat([day, later])))


def test_one_trip_and_trips_in_one_place_work(tmp_path):
    for hours in ([8], np.linspace(0, 100, 30)):
        result = flow(trips_in_metres(hours, (0, 0), (0, 0)), simulate=True, seeds=1)
        result.save(tmp_path)
        assert result.trips == len(hours) and result.dispatch.empty


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t[:0], "no trips"),
        (lambda t: t.assign(start_time="soon"), "200 × start: missing or unreadable time"),
        (lambda t: t.drop(columns="end_lat"), "no column found for end_lat"),
        (
            lambda t: t.rename(columns=lambda n: n.replace("lon", "y").replace("lat", "x")),
            "swapped",
        ),
        (lambda t: written(t, "%H:%M"), "no date"),
        (lambda t: pd.concat([t, t.assign(start_lon=2.3, end_lon=2.3)]), "area="),
        (
            lambda t: pd.concat([t, t.assign(**dict.fromkeys(TIMES, "1916-08-01 08:00"))]),
            r"1916-08-01 \(200 trips\) and 2016-08-12 to .*period=",
        ),
    ],
)
def test_unusable_tables_are_refused_by_cause(trips, change, message):
    with pytest.raises(pk.InputError, match=message):
        flow(change(trips))


@pytest.mark.parametrize(
    "option",
    [
        {"radius": 0},
        {"cell": np.nan},
        {"cell": 0.01},
        {"period": 5},
        {"period": "often"},
        {"kernel": "cosine"},
        {"checkin_levels": 1},
        {"checkout_limits": (5, 2)},
        {"scale": -1},
        {"rates": "tomorrow"},
        {"trigger": "both"},
        {"stock": -3},
        {"stock_limits": (4, 3, 2, 1)},
        {"response": 1.5},
        {"trucks": -1},
        {"truck_capacity": 0},
        {"area": (122, 31, 121, 32)},
        {"timezone": "Mars"},
        {"engine": "julia"},
    ],
)
def test_a_bad_option_is_named(trips, option):
    with pytest.raises(pk.InputError, match=next(iter(option))):
        flow(trips, **option)


def test_an_area_clips_the_trips_and_totals_its_districts(tmp_path):
    boxes = {"静安": (120.99, 30.99, 121.005, 31.01), "=1+1": (121.005, 30.99, 121.015, 31.01)}
    features = [
        {"properties": {"name": name}, "geometry": shapely.box(*box).__geo_interface__}
        for name, box in boxes.items()
    ]
    (tmp_path / "area.geojson").write_text(json.dumps({"features": features}))
    trips = random_trips(2)
    result = flow(trips, area=tmp_path / "area.geojson")
    inside = {
        side: np.array(
            [
                shapely.contains_xy(shapely.box(*box), trips[f"{side}_lon"], trips[f"{side}_lat"])
                for box in boxes.values()
            ]
        )
        for side in ("start", "end")
    }
    districts, paid = result.districts, result.incentives
    assert districts["district"].tolist() == list(boxes)
    assert districts["checkouts"].tolist() == inside["start"].sum(axis=1).tolist()
    assert districts["checkins"].tolist() == inside["end"].sum(axis=1).tolist()
    neither = ~(inside["start"] | inside["end"]).any(axis=0)
    assert result.rejected["row"].tolist() == (np.flatnonzero(neither) + 1).tolist()
    expected = inside["start"][:, paid["row"] - 1] @ paid["checkout_incentive"]
    assert districts["checkout_incentive"].tolist() == pytest.approx(expected.tolist())
    assert districts["total"].sum() == pytest.approx(paid["total"].sum())
    assert result.cells["lon"].between(120.99, 121.015).all()
    result.save(tmp_path / "out")
    assert "'=1+1" in (tmp_path / "out" / "districts.csv").read_text(encoding="utf-8")


def test_an_area_picks_one_city_from_two_that_no_grid_can_hold():
    trips = random_trips(3)
    both = pd.concat([trips, trips.assign(start_lon=2.3, end_lon=2.3)])
    with pytest.warns(pk.PykitWarning, match="rests on the area's alone"):
        result = flow(both, area=(120.9, 30.9, 121.1, 31.1))
    assert result.incentives.equals(flow(trips).incentives) and result.districts is None


def test_synthetic_trips_are_seeded_and_have_a_tide():
    trips = pk.synthetic_trips(8000, days=2)
    assert trips.equals(pk.synthetic_trips(8000, days=2)) and trips.attrs["synthetic"]
    assert not trips.equals(pk.synthetic_trips(8000, days=2, seed=2))
    stock = flow(trips).stock
    temple = stock[np.hypot(stock["lon"] - 121.445, stock["lat"] - 31.223) < 0.006]
    net = (temple["checkins"] - temple["checkouts"]).groupby(temple["period"].dt.hour).sum()
    assert net[6] > 100 and net[18] < -50


@pytest.mark.parametrize(
    ("name", "used", "rejected"),
    [
        ("shanghai/trips_12792.csv", 12_792, 0),
        ("shanghai/original_layout_3_rows.csv", 3, 0),
        ("trips/202102-divvy-tripdata.zip", 49_408, 214),
        ("trips/JC-202101-citibike-tripdata.csv", 11_624, 0),
    ],
)
def test_published_files_need_no_options(real_data, name, used, rejected):
    result = flow(real_data / name)
    assert (result.trips, len(result.rejected)) == (used, rejected)
