import numpy as np
import pandas as pd
import pytest

from pykit.core.arguments import case_weights, floats
from pykit.core.errors import InputError


@pytest.mark.parametrize(
    "values",
    [[1, None], pd.Series([1, None], dtype="Int64"), np.ma.array([1, 9], mask=[False, True])],
)
def test_every_kind_of_missing_value_is_missing(values):
    np.testing.assert_array_equal(floats("x", values, missing=True), [1, np.nan])
    with pytest.raises(InputError, match=r"x has 1 missing .* row 1"):
        floats("x", values)


@pytest.mark.parametrize("values", [["a"], np.array([1j]), [np.inf], [[1, 2], [3]]])
def test_what_is_not_a_real_number_is_refused_by_name(values):
    with pytest.raises(InputError, match=r"^x "):
        floats("x", values, missing=True)


def test_a_negative_weight_is_located():
    with pytest.raises(InputError, match="-2 in row 1"):
        case_weights([1, -2], 2)
