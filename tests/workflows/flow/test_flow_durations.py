import pandas as pd
import pytest

from pykit.core.errors import InputError
from pykit.io.times import to_times
from pykit.workflows.flow.trips.durations import elapsed, to_durations


@pytest.mark.parametrize("zone", [None, "America/Chicago"])
@pytest.mark.parametrize(
    ("start", "end", "minutes"),
    [
        ("2021-11-07 01:50", "2021-11-07 01:05", 15),
        ("2021-11-07 01:50-05:00", "2021-11-07 01:05-06:00", 15),
        ("2021-03-14 02:30", "2021-03-14 02:45", 15),
        ("2021-11-08 01:50", "2021-11-08 01:05", -45),
    ],
)
def test_daylight_saving_loses_no_trip(zone, start, end, minutes):
    start, end = (to_times(pd.Series([cell]), name="t", timezone=zone) for cell in (start, end))
    assert elapsed(start, end, zone).tolist() == [pd.Timedelta(minutes=minutes)]


@pytest.mark.parametrize(
    ("cell", "name"),
    [
        *(
            (cell, "duration")
            for cell in (870, "870", "0:14:30", "14:30", "PT14M30S", "14min. 30sec.")
        ),
        (14.5, "Duration (min)"),
        (870_000, "duration_ms"),
    ],
)
def test_durations(cell, name):
    assert to_durations(pd.Series([cell, None]), name=name).tolist() == [
        pd.Timedelta(seconds=870),
        pd.NaT,
    ]


def test_durations_that_may_be_minutes_are_not_taken_for_seconds():
    with pytest.raises(InputError, match="duration_minutes"):
        to_durations(pd.Series([9, 14, 22]), name="duration")
