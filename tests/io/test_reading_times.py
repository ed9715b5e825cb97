import datetime as dt

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pykit.core.errors import InputError
from pykit.io.times import join_date_time, settle_date_format, to_times

MOMENT = pd.Timestamp("2020-08-13 00:43:00")


def read(*cells, **options):
    return to_times(pd.Series(cells), name="start", **options).tolist()


@pytest.mark.parametrize(
    "cell",
    [
        *("2020-08-13 00:43:00", "2020-08-13T00:43", "2020-8-13 0:43:00", "2020/8/13 0:43"),
        *("2020-08-13 00:43:00.0000", "2020-08-13 00:43:00.000000000", "2020-08-13 00:43:00,0"),
        *("13/08/2020 00:43", "8/13/2020 12:43 AM", "8/13/20, 12:43\u202fa.m.", "13.08.2020 00.43"),
        *("13 Aug 2020 00:43", "13-AUG-20 12:43:00 am", "Thursday, August 13th, 2020 12:43 AM"),
        *("2020年8月13日 0时43分", "2020/8/13 上午12:43:00", "20200813T004300", 20200813004300),
        *(202008130043, 44056.029861, "44056.029861", 1597279380, 1597279380000, 1597279380.0),
        *("2020-08-13T00:43:00+08:00", "2020-08-13T00:43:00Z", "2020-08-13 00:43:00 UTC"),
        *("2020-08-13 00:43:00 CST", MOMENT, MOMENT.to_pydatetime()),
    ],
    ids=str,
)
def test_one_moment_in_many_spellings(cell):
    assert read(cell, None, cell) == [MOMENT, pd.NaT, MOMENT]


@pytest.mark.parametrize(
    "cell",
    ["soon", "", "2020-02-30 10:00:00", "2020-13-01 10:00", "2020-08-01 25:00", "10:00", "0"],
)
def test_an_impossible_time_is_missing_and_spoils_no_other(cell):
    assert read(str(MOMENT), cell, str(MOMENT)) == [MOMENT, pd.NaT, MOMENT]


def test_stray_numbers_are_missing():
    assert read(1597279380, 0, float("inf"), 1597279380) == [MOMENT, pd.NaT, pd.NaT, MOMENT]


FORMATS = [
    "%Y-%m-%d %H:%M:%S.%f",
    "%d/%m/%Y %H:%M:%S.%f",
    "%m/%d/%Y %I:%M:%S.%f %p",
    "%d %b %Y %T.%f",
]


@given(
    st.lists(st.datetimes(dt.datetime(1900, 1, 1), dt.datetime(2200, 1, 1))),
    st.sampled_from(FORMATS),
)
def test_what_strftime_writes_comes_back(moments, form):
    moments = [MOMENT, *moments]
    assert read(*(moment.strftime(form) for moment in moments)) == moments


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        (["01/08/2020 10:00", "02/08/2020 10:00"], "no day is above 12.*--date-format"),
        (["13/08/2020 10:00", "08/14/2020 10:00"], "mixes day-first.*--date-format"),
        (
            ["03/01/2021 09:00", "03/02/2021 09:00"] * 9 + ["23/02/2021 09:00"],
            "03/01/2021 in column 'start' could be 03 January.*01 March.*23/02/2021.*--date-format",
        ),
        (["20/08/01 10:00", "20/08/02 10:00"], "first or last.*--date-format"),
        (["2020-08-01T10:00Z", "2020-08-01T10:00+08:00"], "mixes offsets.*--timezone"),
    ],
)
def test_doubt_names_its_flag(cells, said):
    with pytest.raises(InputError, match=said):
        read(*cells)


@pytest.mark.parametrize(
    ("cell", "form"),
    [
        ("01/08/2020 10:00", "day-first"),
        ("08/01/2020 10:00", "month-first"),
        ("01/08/2020 10:00", "%d/%m/%Y %H:%M"),
        ("01/08/2020 10:00:00", "%d/%m/%Y"),
        ("20/08/01 10:00", "%y/%m/%d %H:%M"),
        ("10h00 01082020", "%Hh%M %d%m%Y"),
        ("010820201000", "%d%m%Y%H%M"),
        ("01/08/2020 10:00 +0800", "%d/%m/%Y %H:%M %z"),
    ],
)
def test_a_stated_format(cell, form):
    assert read(cell, date_format=form) == [pd.Timestamp("2020-08-01 10:00")]


@pytest.mark.parametrize(
    "bad", [{"date_format": "dmy"}, {"date_format": "%Q"}, {"timezone": "Mars"}]
)
def test_bad_options_are_named(bad):
    with pytest.raises(InputError, match="--" + next(iter(bad)).replace("_", "-")):
        read("2020-08-01", **bad)


def test_the_order_is_settled_once_and_no_later_than_needed():
    early, late = pd.Series(["01/08/2020 10:00"]), pd.Series(["13/08/2020 10:00"])
    assert settle_date_format([pd.Series(["01/01/2020 10:00"]), early, late]) == "day-first"
    columns = iter([pd.Series(["2020-08-01"]), late])
    assert settle_date_format(columns) is None and next(columns) is late
    with pytest.raises(InputError, match="--date-format"):
        settle_date_format([early, early])


def test_one_late_day_settles_the_order_if_it_keeps_the_dates_together():
    days = [*range(1, 13)] * 5 + [13]
    assert read(*(f"{day}/08/2020 10:00" for day in days)) == [
        pd.Timestamp(2020, 8, day, 10) for day in days
    ]


def test_offsets_and_epochs_go_to_the_zone():
    local = pd.Timestamp("2020-08-13 08:43", tz="Asia/Shanghai")
    mixed = [
        "2020-08-13T00:43:00Z",
        "2020-08-12 19:43-0500",
        "2020-08-13 08:43",
        "2020-08-13 06:13+05:30",
    ]
    for cells in (mixed, [1597279380], ["2020-08-13T02:43:00+02:00"], [MOMENT.tz_localize("UTC")]):
        times = to_times(pd.Series(cells), name="start", timezone="Asia/Shanghai")
        assert (times == local).all() and (times.dt.hour == 8).all()


@pytest.mark.parametrize("date", ["2020-08-13", "13/08/2020", 44056, 20200813, MOMENT.floor("D")])
@pytest.mark.parametrize(
    "clock", ["0:43", "12:43:00 AM", dt.time(0, 43), 43 / 1440, pd.Timedelta(minutes=43)]
)
def test_date_and_time_in_separate_columns(date, clock):
    joined = join_date_time(pd.Series([date, date], [4, 2]), pd.Series([clock, None], [4, 2]))
    assert to_times(joined, name="start").to_dict() == {4: MOMENT, 2: pd.NaT}


@pytest.mark.parametrize(
    ("clock", "expected"),
    [
        *(("12:00:01 AM", "00:00:01"), ("12:30 PM", "12:30:00"), ("1:02:03.25PM", "13:02:03.25")),
        *(("13:05 PM", "13:05:00"), ("00:30 AM", "00:30:00"), ("24:00", "24:00:00")),
        *(("13:05 AM", None), ("24:01", None), ("10:60", None), ("10:00:62", None)),
    ],
)
def test_the_edges_of_the_clock(clock, expected):
    (found,) = read(f"8/13/2020 {clock}")
    assert found - MOMENT.normalize() == pd.Timedelta(expected) if expected else found is pd.NaT
