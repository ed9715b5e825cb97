from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from pykit.core.errors import InputError
from tests.support import r_functions

pytestmark = pytest.mark.r
R = r_functions(Path(__file__).with_name("probes.R"))


def test_columns_with_missing_values_cross_to_r_and_back_unchanged():
    frame = pd.DataFrame(
        {
            "integer": pd.array([1, None, -(2**31) + 1], "Int64"),
            "wide": pd.array([2**40 + 1, None, -(2**31)], "Int64"),
            "logical": pd.array([True, None, False], "boolean"),
            "factor": pd.Categorical(["高", None, "NA"], ["NA", "unused", "高"], ordered=True),
            "text": ["NA", None, '"); stop("'],
            "double": [0.1, np.nan, -np.inf],
        }
    )
    expected = ["integer", "numeric", "logical", "ordered", "character", "numeric"]
    assert R.call("classes", x=frame) == expected
    assert R.call("count_missing", x=frame).tolist() == [1] * 6
    pd.testing.assert_frame_equal(R.call("echo", x=frame), frame)


def test_an_integer_that_r_cannot_hold_is_refused():
    with pytest.raises(InputError, match="cannot hold"):
        R.call("echo", x=np.array([2**53 + 1]))


def test_rows_and_columns_keep_their_places():
    assert R.call("corner", x=np.arange(6.0).reshape(2, 3)).item() == 2


@given(
    arrays.arrays(
        st.sampled_from([np.float64, np.int32, np.bool_]),
        arrays.array_shapes(min_side=0, max_dims=3),
    )
)
def test_arrays_round_trip(array):
    np.testing.assert_array_equal(R.call("echo", x=array), array)


def test_nested_lists_round_trip():
    value = R.call("echo", x={"a": [1.5, None], "b": {"c": "text"}})
    assert (value["a"][0].item(), value["a"][1], value["b"]) == (1.5, None, {"c": ["text"]})
