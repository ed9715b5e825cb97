"""Parquet, Excel, R, SPSS and Stata."""

import datetime as dt
import sys
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

from pykit.core.errors import InputError, PykitWarning
from pykit.io.tables import count_rows, read_batches, read_table
from pykit.io.times import to_times
from tests.support import r_functions


def test_parquet_keeps_types_and_streams(tmp_path):
    frame = pd.DataFrame(
        {
            "id": pd.array([2**60 + 1, None, 3]),
            "start": pd.to_datetime(["2020-08-01"] * 3).tz_localize("Asia/Shanghai"),
            "size": pd.Categorical(["S", "L", "S"], ["S", "L"], ordered=True),
            "x": [1.5, np.nan, 2.5],
        }
    )
    path = tmp_path / "t.parquet"
    frame.set_axis([5, 2, 9]).to_parquet(path, row_group_size=2)
    read = read_table(path)
    pd.testing.assert_frame_equal(read, frame)
    read.loc[0, "x"] = 0  # Arrow's own memory would be read-only
    parts = list(read_batches(path, columns=["X", "id"], rows=2))
    assert [part.shape for part in parts] == [(2, 2), (1, 2)]
    assert count_rows(path) == 3


def test_parquet_in_a_folder_and_in_a_zip(tmp_path):
    (tmp_path / "parts").mkdir()
    for part in (2, 10):
        pd.DataFrame({"a": [part]}).to_parquet(tmp_path / f"parts/part.{part}.parquet")
    assert read_table(tmp_path / "parts")["a"].tolist() == [2, 10]
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.write(tmp_path / "parts/part.2.parquet", "inner/t.parquet")
    assert read_table(tmp_path / "t.zip")["a"].tolist() == [2]


def test_a_parquet_folder_has_its_partition_keys_and_not_sparks_leftovers(tmp_path):
    for folder, value in (("city=Bern", 1), ("city=Rome", 2), ("_temporary/0/city=Rome", 2)):
        (tmp_path / folder).mkdir(parents=True)
        pd.DataFrame({"a": [value]}).to_parquet(tmp_path / folder / "part-0.parquet")
    (tmp_path / "README.md").write_text("About")
    assert read_table(tmp_path).to_dict("list") == {"a": [1, 2], "city": ["Bern", "Rome"]}
    assert next(read_batches(tmp_path, columns=["city"]))["city"].tolist() == ["Bern"]


def test_text_that_a_file_declares_stays_text(tmp_path):
    frame = pd.DataFrame({"a": ["1,2", "3"], "b": ["NA", "-"]})
    frame.to_parquet(tmp_path / "t.parquet")
    pd.testing.assert_frame_equal(read_table(tmp_path / "t.parquet"), frame)


@pytest.mark.parametrize("form", ["%tc", "%tcCCYY-NN-DD_HH:MM:SS", "%tcDDmonCCYY_HH:MM"])
def test_stata_times_count_from_1960(tmp_path, form):
    moment = pd.Timestamp("2021-03-04 05:06:07")
    since = moment - pd.Timestamp("1960-01-01")
    frame = pd.DataFrame({"at": [since.total_seconds() * 1000], "on": [float(since.days)]})
    pyreadstat.write_dta(frame, tmp_path / "t.dta", variable_format={"at": form, "on": "%tdCCYY"})
    assert read_table(tmp_path / "t.dta").iloc[0].tolist() == [moment, moment.floor("D")]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_excel_below_a_title_and_above_a_total(tmp_path):
    start = dt.datetime(2020, 8, 1, 8, 30)
    rows = [
        ["August"],
        [],
        [None, "id", " start ", "x", "n"],
        [None, "007", start, 1.5, 3],
        [],
        [None, "008", None, "n/a", 4],
        [None, "Total", None, 1.5, 7],
    ]
    with pytest.warns(PykitWarning, match="total"):
        frame = read_table(workbook(tmp_path / "t.xlsx", Notes=[["Read me"]], Trips=rows))
    expected = {"id": ["007", "008"], "start": [start, None], "x": [1.5, np.nan], "n": [3, 4]}
    pd.testing.assert_frame_equal(frame, pd.DataFrame(expected))


def test_excel_times_beside_typed_ones(tmp_path):
    rows = [["start", "n"], [dt.datetime(2020, 8, 1, 8, 30), 1], ["13/08/2020 09:00", 2]]
    times = to_times(read_table(workbook(tmp_path / "t.xlsx", A=rows))["start"], name="start")
    assert times.tolist() == [pd.Timestamp("2020-08-01 08:30"), pd.Timestamp("2020-08-13 09:00")]


def test_excel_with_several_tables_needs_a_sheet(tmp_path):
    path = workbook(tmp_path / "t.xlsx", May=[["a", "b"], [1, 2]], June=[["a", "b"], [3, 4]])
    with pytest.raises(InputError, match=r"'May', 'June'.*--sheet"):
        read_table(path)
    assert read_table(path, sheet="june")["a"].tolist() == [3]
    with pytest.raises(InputError, match="no sheet 'July'"):
        read_table(path, sheet="July")


def test_spss_labels_and_declared_missing_values(tmp_path):
    pyreadstat.write_sav(
        pd.DataFrame({"rating": [3.0, 1, 9], "age": [30.0, 99, 41], "scale": [1.0, 2, 3]}),
        tmp_path / "t.sav",
        variable_value_labels={
            "rating": {1: "low", 2: "mid", 3: "high", 9: "refused"},
            "age": {99: "refused"},
            "scale": {1: "not at all", 5: "very"},
        },
        missing_ranges={"rating": [9], "age": [99]},
        variable_measure={"rating": "ordinal"},
    )
    rating = pd.Categorical(["high", "low", None], ["low", "mid", "high"], ordered=True)
    expected = pd.DataFrame({"rating": rating, "age": [30, np.nan, 41], "scale": [1.0, 2, 3]})
    pd.testing.assert_frame_equal(read_table(tmp_path / "t.sav"), expected)


def test_stata_labels_and_lettered_missing_values(tmp_path):
    pyreadstat.write_dta(
        pd.DataFrame({"sex": [2, 1, "a"], "city": ["上海", "", "Bern"]}),
        tmp_path / "t.dta",
        variable_value_labels={"sex": {1: "male", 2: "female", "a": "refused"}},
        missing_user_values={"sex": ["a"]},
    )
    sex = pd.Categorical(["female", "male", None], ["male", "female"])
    expected = pd.DataFrame({"sex": sex, "city": ["上海", None, "Bern"]})
    pd.testing.assert_frame_equal(read_table(tmp_path / "t.dta"), expected)


@pytest.mark.r
def test_files_saved_by_r(tmp_path):
    r_functions(Path(__file__).with_name("saved_by_r.R")).call(
        "save_examples", folder=str(tmp_path)
    )
    for frame in (
        read_table(tmp_path / "answers.rds"),
        read_table(tmp_path / "both.RData", sheet="answers"),
    ):
        assert frame["rating"].dtype == pd.CategoricalDtype(["low", "mid", "high"], ordered=True)
        assert frame.iloc[1].drop("rating").isna().all() and pd.isna(frame["rating"][2])
        assert frame.iloc[0].tolist() == [
            *("low", True, 1, "上海", pd.Timestamp("2020-08-01")),
            *(pd.Timestamp("2020-08-01 08:30", tz="Asia/Shanghai"), pd.Timedelta(seconds=90)),
        ]
    scores = read_table(tmp_path / "both.RData", sheet="scores")
    assert scores.to_dict("list") == {"a": [1, 2], "b": [3, 4]}
    assert read_table(tmp_path / "ascii.RData").equals(scores)
    with pytest.raises(InputError, match=r"'answers', 'scores'.*--sheet"):
        read_table(tmp_path / "both.RData")


@pytest.mark.r
@pytest.mark.filterwarnings("ignore:.*package.stats")
def test_whatever_r_saves_for_a_table_opens(tmp_path):
    r_functions(Path(__file__).with_name("saved_by_r.R")).call("save_kinds", folder=str(tmp_path))
    with pytest.warns(PykitWarning, match="'fits' is left out"):
        frame = read_table(tmp_path / "workspace.RData")
    nan = np.nan
    expected = {
        "haven": pd.Categorical(["high", "low", None], ["low", "mid", "high"]),
        "age": [30, nan, nan],
        "sex": pd.Categorical(["male", "female", None], ["female", "male"]),
        "hmisc": pd.Categorical(["b", "a", "b"]),
        "big": pd.array([1001, -1, None]).astype(float),
        "clock": pd.to_datetime(["2020-08-01 08:30", None, "2020-01-03 09:00"]).tz_localize(
            "Europe/Paris"
        ),
        "gap": pd.Categorical(["x", None, "x"]),
        "m.a": [1, 2, 3],
        "m.b": [4, 5, 6],
        "scaled": [-1.0, 0, 1],
        "inner.z": ["1,2", "-", "None"],
        "ticks": ["1; 2", None, "3"],
        "lon": [4.5, 5.5, 6.5],
        "lat": [50.0, 51, 52],
        "age (2)": [7, 8, 9],
    }
    pd.testing.assert_frame_equal(frame, pd.DataFrame(expected))


def test_the_published_car_survey(real_data):
    frame = read_table(real_data / "surveys/auto.RData")
    assert frame.shape == (793, 46) and frame["leasing"].dtype == bool
    assert frame["consumption"].cat.ordered
    assert frame["consumption"].cat.categories.tolist() == ["low", "ok", "high", "too high"]


@pytest.mark.parametrize("ending", ["xlsx", "parquet", "rds", "sav", "dta", "zip", "csv.gz"])
def test_a_damaged_file_is_one_line(tmp_path, ending):
    (tmp_path / f"t.{ending}").write_text("a,b\n1,2\n")
    with pytest.raises(InputError, match=r"\Acannot read .*\Z"):
        read_table(tmp_path / f"t.{ending}")


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "python_calamine", None)
    with pytest.raises(InputError, match=r'pip install "\.\[files\]"'):
        read_table(workbook(tmp_path / "t.xlsx", A=[["a"], [1]]))
