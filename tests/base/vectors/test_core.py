"""What the core of `pykit.base` promises beyond the values that the rules' tests compare."""

import numpy as np
import pandas as pd
import pytest

import pykit as pk
from pykit import base


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: base.take(np.arange(3), [-1, 2]), "negative positions cannot be mixed"),
        (lambda: base.columns(pd.DataFrame({"a": [1]}), "b"), "there is no column 'b'"),
        (lambda: base.cells(np.eye(2), [3], ...), "no row or column 3, only 2"),
        (lambda: base.as_column([1, 2], pd.DataFrame({"a": [1, 2, 3]})), "has 2 rows"),
        (lambda: base.replaced(np.ones(2), [1, np.nan], np.ones(2)), "index with NA"),
        (lambda: base.holds(np.nan), "missing value"),
        (lambda: base.holds(np.ones(2)), "must be one value"),
        (lambda: base.factor(["a", "b", "c"], labels=["x", "y"]), "2 labels for 3 levels"),
        (lambda: base.quantile([1, np.nan]), "na_rm=True"),
        (lambda: base.seq(1, 5, by=-1), "do not lead from 1 to 5"),
        (lambda: base.with_names([1, 2], ["a", "a"]), "each has one of its own"),
        (lambda: base.calculate(np.eye(2), "+", np.ones((1, 4))), "differ in shape"),
        (lambda: base.sum(["a"]), "not text values"),
    ],
)
def test_bad_input_names_its_cause(attempt, message):
    with pytest.raises((ValueError, TypeError, LookupError), match=message):
        attempt()


@pytest.mark.parametrize(
    "function",
    [
        *(base.c, base.rev, base.sort, base.unique, base.unname, base.unlist, base.drop, base.t),
        *(base.as_numeric, base.as_vector, base.zero_one, base.writable, base.na_omit, base.pmin),
        *(base.matrix, base.array, base.cbind, base.rbind, base.rep, base.round),
        lambda x: base.take(x, ...),
        lambda x: base.replaced(x, 1, 2.0),
        lambda x: base.recycle(x, 1),
    ],
)
@pytest.mark.parametrize("shape", [(4,), (4, 1)])
def test_a_result_shares_no_memory_with_its_argument(function, shape):
    x = np.arange(4.0).reshape(shape)
    assert not np.shares_memory(function(x), x)


def test_a_list_is_shown_part_by_part(capsys):
    base.show({"a": 1.5, "b": [np.array([1, 2])]})
    assert capsys.readouterr().out == "['a']\n1.5\n\n['b'][0]\n[1 2]\n\n"


@pytest.mark.r
def test_eigenvectors_have_the_signs_that_r_gives():
    """They hang on the last digit of the covariances."""
    rng = np.random.default_rng(0)
    tables = [(rng.normal(size=(30, p)) @ rng.normal(size=(p, p))).round(2) for p in range(2, 12)]
    theirs = pk.r.run("lapply(tables, function(x) eigen(cor(x))$vectors)", tables=tables)
    for table, vectors in zip(tables, theirs, strict=True):
        np.testing.assert_allclose(base.eigen(base.cor(table))["vectors"], vectors, atol=1e-9)


@pytest.mark.r
@pytest.mark.parametrize("digits", [-1, 1, 2, 3])
def test_halves_round_as_in_r(digits):
    x = (np.random.default_rng(1).integers(-(10**5), 10**5, 2000) + 0.5) / 10.0**digits
    np.testing.assert_array_equal(base.round(x, digits), pk.r.run("round(x, k)", x=x, k=digits))
