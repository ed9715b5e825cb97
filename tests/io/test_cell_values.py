"""What a cell means: numbers, identifiers, labels and missing values."""

import numpy as np
import pandas as pd
import pytest

from pykit.core.errors import InputError
from pykit.io.columns import find_column
from pykit.io.tables import read_table
from pykit.io.values import to_numbers, unify_labels


def typed(cells, **others):
    column = read_table(pd.DataFrame({"x": cells, **others}))["x"]
    return [None if pd.isna(value) else value for value in column]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["None", "Some", "Many", ""], ["None", "Some", "Many", None]),
        (["None", "Basic", "NA"], ["None", "Basic", None]),
        (["NA", "EU", "APAC"], ["NA", "EU", "APAC"]),
        (["NA", "ZA", "BW", ""], ["NA", "ZA", "BW", None]),
        (["NA", "YES", "NO"], [None, "YES", "NO"]),
        (["Male", "NA", "n/a", "NULL"], ["Male", None, None, None]),
        (["1", "None", "3", "NA"], [1, None, 3, None]),
        (["007", "012", "100"], ["007", "012", "100"]),
        (["9007199254740993", "", "1"], [9007199254740993, None, 1]),
        (["123456789012345678901", "1"], ["123456789012345678901", "1"]),
        (["TRUE", "false", "NA"], [True, False, None]),
        (["1,3", "2", "1,2,4", "4"], ["1,3", "2", "1,2,4", "4"]),
        (["1", "2", "3", "4+"], ["1", "2", "3", "4+"]),
        (["18-24", "25-34"], ["18-24", "25-34"]),
        (["1,5", "2,25", "oops"], ["1.5", "2.25", "oops"]),
        (["45,000", "52,500", "110,000"], [45_000, 52_500, 110_000]),
        (["$52,032", "$7,110"], [52032, 7110]),
        (["$1,200.50", "(3.25)", "+4", "1e3", "Inf"], [1200.5, -3.25, 4, 1000, np.inf]),
        (["121.458", "121.462"], [121.458, 121.462]),
        ([1, "2", 3.5, None], [1, 2, 3.5, None]),
    ],
)
def test_a_column_shows_what_its_cells_mean(cells, expected):
    assert typed(cells) == expected


def test_a_word_that_marks_missing_numbers_marks_missing_labels_too():
    assert typed(["Male", "None", "Female"], age=["30", "None", "41"]) == ["Male", None, "Female"]
    assert typed(["CA", "NA", "NY"], age=["30", "NA", "41"]) == ["CA", None, "NY"]


def test_a_frame_is_tidied_and_left_as_it_was():
    grades = pd.Categorical([" low", "high", None], [" low", "high"], ordered=True)
    frame = pd.DataFrame({" a ": [1.0, 2, 3], 5: grades, "b": [True, None, False]}, index=[7, 7, 9])
    before = frame.copy()
    tidy = read_table(frame)
    assert list(tidy) == ["a", "5", "b"] and list(tidy.index) == [0, 1, 2]
    assert tidy["5"].dtype == pd.CategoricalDtype(["low", "high"], ordered=True)
    assert tidy["b"].dtype == "boolean"
    tidy.loc[0, "a"] = 99
    pd.testing.assert_frame_equal(frame, before)


def test_to_numbers_takes_any_column():
    for column in ([1, None], pd.array([1, None]), ["1", "x"], pd.Categorical(["1", None])):
        np.testing.assert_array_equal(to_numbers(pd.Series(column)), [1, np.nan])


def test_unify_labels_keeps_a_factors_order_and_gaps():
    levels = ["Low", "low ", "High", "HIGH."]
    column = pd.Series(pd.Categorical(["High", "low ", "Low", None, "Low"], levels, ordered=True))
    merged = unify_labels(column)
    assert merged.dtype == pd.CategoricalDtype(["Low", "High"], ordered=True)
    assert merged.cat.codes.tolist() == [1, 0, 0, -1, 0]


def test_find_column_is_tolerant_but_never_guesses():
    assert find_column(["startTime", "开始 时间"], "START TIME") == "startTime"
    assert find_column(["Q1.1", "Q11"], "q1_1") == "Q1.1"
    assert find_column(["age", "Age"], "Age") == "Age"
    with pytest.raises(InputError, match="any of 'age', 'Age'"):
        find_column(["age", "Age"], "AGE")
    with pytest.raises(InputError, match=r"did you mean 'income'.*'id', 'income'"):
        find_column(["id", "income"], "incom")
