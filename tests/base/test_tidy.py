"""What the rules' tests do not reach: bad input, random tables, and grouped tables sent to R."""

import numpy as np
import pandas as pd
import pytest

import pykit as pk
from pykit import base
from pykit.core.errors import InputError

TABLE = pd.DataFrame({"g": ["b", "a", None, "a"], "x": [1.0, 2, 3, 4], "s": list("pqrs")})


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: base.select(TABLE, "y"), "no column 'y'"),
        (lambda: base.select(TABLE, 4), "no column 4"),
        (lambda: base.slice_rows(TABLE, [1, -2]), "all positive or all negative"),
        (lambda: base.by_group(TABLE, "g", lambda rows: np.arange(3)), "3 values where"),
        (lambda: base.join(TABLE, pd.DataFrame({"k": [1]})), "no column in common"),
        (lambda: base.join(TABLE, pd.DataFrame({"g": [1]})), "text on one side"),
        (lambda: base.pivot_longer(TABLE, ["x", "s"]), "cannot go into one"),
        (lambda: base.spread(TABLE[["g", "x"]], "g", "x"), "several rows belong in one cell"),
        (lambda: base.tibble({"a": np.arange(2), "b": np.arange(4)}), "4 values where"),
        (lambda: base.vector_from([1, np.arange(2)]), "one value"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize("how", ["left", "inner"])
def test_pandas_merges_in_the_order_that_join_does(how):
    """The rules write `merge` for these two, so pandas must keep to dplyr's order."""
    rng = np.random.default_rng(0)
    for _ in range(60):
        x, y = (
            pd.DataFrame({"k": rng.choice([1, 2, 3, np.nan], size), name: np.arange(size)})
            for name, size in zip("ij", rng.integers(1, 7, 2), strict=True)
        )
        pd.testing.assert_frame_equal(base.join(x, y, how=how), x.merge(y, how=how, on="k"))


def test_widening_undoes_lengthening():
    rng = np.random.default_rng(1)
    wide = pd.DataFrame(rng.normal(size=(9, 3)), columns=["c", "a", "b"]).mask(lambda d: d > 1)
    wide.insert(0, "id", rng.permutation(9))
    long = base.pivot_longer(wide, base.all_but("id"))
    pd.testing.assert_frame_equal(base.pivot_wider(long), wide)


def test_names_are_cleaned_as_janitor_cleans_them():
    cleaned = {
        "Total $ (net)": "total_net",
        "CustomerID": "customer_id",
        "GDPPerCapita": "gdp_per_capita",
        "2nd %": "x2nd_percent",
        "# of kids": "number_of_kids",
        "Âge moyen": "age_moyen",
        "PM2.5": "pm2_5",
        "a": "a",
        "A": "a_2",
    }
    assert list(base.clean_names(pd.DataFrame(columns=list(cleaned)))) == list(cleaned.values())


@pytest.mark.r
def test_a_grouped_table_reaches_r_with_its_groups():
    grouped = base.as_r(TABLE, "tibble", groups=["g"])
    code = "dplyr::summarise(dplyr::validate_grouped_df(table), total = sum(x))$total"
    assert list(pk.r.run(code, table=grouped)) == [6, 1, 3]
