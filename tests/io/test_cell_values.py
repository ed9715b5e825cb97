"""What a cell means: numbers, identifiers, labels and missing values."""

import numpy as np
import pandas as pd
import pytest

from pykit.core.errors import InputError, PykitWarning
from pykit.io.columns import find_column
from pykit.io.tables import read_table
from pykit.io.values import to_numbers

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def typed(tmp_path):
    """The cells as they come back from a file."""

    def read(cells, sep=",", decimal=None, **others):
        names = [f"r{row}" for row in range(len(cells))]
        frame = pd.DataFrame({"id": names, "x": cells, **others})
        frame.to_csv(tmp_path / "t.csv", sep=sep, index=False)
        column = read_table(tmp_path / "t.csv", decimal=decimal)["x"]
        return [None if pd.isna(value) else value for value in column]

    return read


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["None", "Some", "Many", ""], ["None", "Some", "Many", None]),
        (["None", "Basic", "NA"], ["None", "Basic", None]),
        (["NA", "EU", "APAC"], ["NA", "EU", "APAC"]),
        (["NA", "ZA", "BW", ""], ["NA", "ZA", "BW", None]),
        (["NA", "YES", "NO"], [None, "YES", "NO"]),
        (["Male", "NA", "n/a", "NULL"], ["Male", None, None, None]),
        (["1", "None", "3", "NA"], ["1", "None", "3", None]),
        (["++", "-", "--", "0", "+"], ["++", "-", "--", "0", "+"]),
        (["None", "1", "2", "3 or more"], ["None", "1", "2", "3 or more"]),
        (["-", "+/-", "-"], ["-", "+/-", "-"]),
        (["-", "-", ""], ["-", "-", None]),
        (["007", "012", "100"], ["007", "012", "100"]),
        (["9007199254740993", "", "1"], [9007199254740993, None, 1]),
        (["123456789012345678901", "1"], ["123456789012345678901", "1"]),
        (["TRUE", "false", "NA"], [True, False, None]),
        (["1,3", "2", "1,2,4", "4"], ["1,3", "2", "1,2,4", "4"]),
        (["1", "2", "3", "4+"], ["1", "2", "3", "4+"]),
        (["18-24", "25-34"], ["18-24", "25-34"]),
        (["1,5", "2,25", "oops"], ["1.5", "2.25", "oops"]),
        (["$52,032", "$7,110"], [52032, 7110]),
        (["$1,200.50", "(3.25)", "+4", "1e3", "Inf"], [1200.5, -3.25, 4, 1000, np.inf]),
        (["121.458", "121.462"], [121.458, 121.462]),
        ([1, "2", 3.5, None], [1, 2, 3.5, None]),
    ],
)
def test_a_column_shows_what_its_cells_mean(typed, cells, expected):
    assert typed(cells) == expected


def test_na_is_missing_among_place_codes_if_the_file_writes_it_for_numbers(typed):
    assert typed(["CA", "NA", "NY"], age=["30", "NA", "41"]) == ["CA", None, "NY"]


@pytest.mark.parametrize(
    ("cells", "sep", "expected", "said"),
    [
        (["30", "None", "41"], ",", [30, None, 41], "'None' in column 'x' is read as missing"),
        (["3.5", "-", "4"], ",", [3.5, None, 4], "'-' in column 'x' is read as missing"),
        (["Male", "-", "Female"], ",", ["Male", None, "Female"], "'-' in column 'x'"),
        (["45,000", "52,500", "110,000"], ",", [45_000, 52_500, 110_000], "45 or 45000.*--decimal"),
        (["31,000", "800", "7,500"], ";", [31_000, 800, 7500], "31 or 31000.*--decimal"),
        (["31.000", "800", "7.250"], ";", [31_000, 800, 7250], "31 or 31000.*--decimal"),
        ([f"{n},200" for n in range(20, 40)], ";", list(range(20_200, 40_000, 1000)), "20200"),
        (["2,4", "1", "1,2", "4"], ",", ["2,4", "1", "1,2", "4"], "2.4 or two ticked answers"),
        (["£5", "€7.5", "£9"], ",", ["£5", "€7.5", "£9"], "column 'x' mixes £, €"),
    ],
)
def test_a_reading_that_has_a_rival_is_named(typed, cells, sep, expected, said):
    with pytest.warns(PykitWarning, match=said):
        assert typed(cells, sep) == expected


@pytest.mark.parametrize(
    ("cells", "sep", "with_point", "with_comma"),
    [
        (["45,123", "52,871"], ";", [45_123, 52_871], [45.123, 52.871]),
        (["1,500", "2,000", "2,500"], ";", [1500, 2000, 2500], [1.5, 2, 2.5]),
        (["45.000", "950"], "\t", [45, 950], [45_000, 950]),
        (
            ["1.234", "1,5", "2.25", "3,5"],
            ";",
            ["1.234", "1,5", "2.25", "3,5"],
            [1234, 1.5, 2.25, 3.5],
        ),
        (["1,2", "2", "1,3", "3"], ";", ["1,2", "2", "1,3", "3"], [1.2, 2, 1.3, 3]),
    ],
)
def test_two_readings_stop_until_the_mark_is_given(typed, cells, sep, with_point, with_comma):
    with pytest.raises(InputError, match=f"{cells[0]} in column 'x' could be .* or .*--decimal"):
        typed(cells, sep)
    assert typed(cells, sep, "point") == with_point
    assert typed(cells, sep, "comma") == with_comma


def test_other_columns_show_the_mark(typed):
    assert typed(["45,123", "52,871"], ";", y=["0,5", "7,25"]) == [45.123, 52.871]
    assert typed(["45,123", "52,871"], ";", y=["0.5", "7.25"]) == [45_123, 52_871]
    assert typed(["1,2", "2"], y=["0.5", "7.25"]) == ["1,2", "2"]


def test_a_frame_is_taken_as_it_is():
    frame = pd.DataFrame(
        {
            "text": ["NA", " 1,5", ""],
            "digits": ["1", "2", "-"],
            "grade": pd.Categorical([" low", "None", None]),
            "whole": pd.array([1, None, 3]),
            "mixed": [True, None, "x"],
        }
    )
    given = frame.set_axis([7, 7, 9]).rename(columns={"text": " text "})
    taken = read_table(given)
    pd.testing.assert_frame_equal(taken, frame)
    taken.loc[0, "whole"] = 99
    assert given["whole"].iloc[0] == 1


def test_to_numbers_takes_any_column():
    for column in ([1, None], pd.array([1, None]), ["1", "x"], pd.Categorical(["1", None])):
        np.testing.assert_array_equal(to_numbers(pd.Series(column)), [1, np.nan])


def test_find_column_is_tolerant_but_never_guesses():
    assert find_column(["startTime", "开始 时间"], "START TIME") == "startTime"
    assert find_column(["Q1.1", "Q11"], "q1_1") == "Q1.1"
    assert find_column(["age", "Age"], "Age") == "Age"
    with pytest.raises(InputError, match="any of 'age', 'Age'"):
        find_column(["age", "Age"], "AGE")
    with pytest.raises(InputError, match=r"did you mean 'income'.*'id', 'income'"):
        find_column(["id", "income"], "incom")
