import numpy as np
import pandas as pd
import pytest

import pykit as pk
from pykit import base
from pykit.core.errors import InputError, PykitWarning


@pytest.mark.r
@pytest.mark.parametrize("seed", range(8))
def test_merge_gives_r_s_rows_in_r_s_order(seed):
    rng = np.random.default_rng(seed)

    def side(rows, name):
        numbers = rng.choice([1, 2, 10, 11, 2.5, 30, np.nan, 40 + rows], rows)
        words = pd.array(rng.choice(np.array(["b", "B", "a", None]), rows), "str")
        return pd.DataFrame({"k": numbers, "w": words, name: np.arange(rows)})

    x, y = side(rng.integers(1, 400), "i"), side(rng.integers(1, 30), "j")
    by, how = [["k"], ["w", "k"]][seed % 2], ["inner", "left", "right", "outer"][seed // 2]
    flags = {"left": how in ("left", "outer"), "right": how in ("right", "outer")}
    code = "merge(x, y, unlist(by), all.x = left, all.y = right)"
    theirs = pk.r.run(code, x=x, y=y, by=by, **flags)
    pk.compare(base.merge(x, y, by, how=how), theirs, same_order=True).assert_agrees()


def test_columns_go_by_position_and_share_nothing():
    values = np.array([1.0, 2.0])
    frame = base.data_frame({"a": pd.Series([5, 6], [9, 3]), "b": values})
    values[0] = 0
    assert frame.to_dict("list") == {"a": [5, 6], "b": [1, 2]}


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: base.data_frame({"a": [1, 2, 3], "b": [1, 2]}), "2 values of 'b' do not fill 3"),
        (lambda: base.bind_rows(pd.DataFrame({"a": [1]}), {"b": 2}), "cannot go under"),
        (lambda: base.table([1, 2], [1]), "equally long"),
        (lambda: base.cut([1, 2], [0, 1, 1]), "not all different"),
        (lambda: base.cut([1, 2], [0, 1, 2], ["one"]), "1 labels for 2 intervals"),
        (lambda: base.ave([1, 2], [1, 1, 2]), "grouping of length 3"),
        (lambda: base.merge(*[pd.DataFrame({"a": [1]})] * 2, "b"), "no column 'b'"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises(InputError, match=message):
        make()


def test_a_level_that_a_row_loses_is_reported():
    with pytest.warns(PykitWarning, match="'new' is not a level"):
        frame = base.bind_rows(pd.DataFrame({"g": pd.Categorical(["a"])}), ["new"])
    assert frame["g"].isna().tolist() == [False, True]


def test_a_summary_and_an_outline_show_every_column(capsys):
    frame = pd.DataFrame({"x": [1, 2, np.nan], "g": pd.Categorical(["a", "b", "a"])})
    assert [line.split() for line in repr(base.summary(frame)).split("\n")] == [
        ["Min.", "1st", "Qu.", "Median", "Mean", "3rd", "Qu.", "Max.", "NA's"],
        ["x", "1", "1.25", "1.5", "1.5", "1.75", "2", "1"],
        ["g", "a:", "2,", "b:", "1"],
    ]
    base.structure(frame)
    assert capsys.readouterr().out.split("\n")[:3] == [
        "3 rows of 2 columns",
        " x  float64   1 2 nan",
        " g  2 levels  a b a",
    ]
