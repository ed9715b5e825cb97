"""Values go from R to Python and back, and from Python to R and back, unchanged."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import pykit as pk

pytestmark = pytest.mark.r


@pytest.mark.parametrize(
    "code",
    [
        *("NULL", "NA", "NA_real_", "NaN", "TRUE", "1L", "2^40", "1i", "'NA'", "as.raw(0:2)"),
        *("c(1, NA, NaN, Inf)", "c(1L, NA)", "c(TRUE, NA)", "c('a', NA, '')"),
        *("numeric()", "integer()", "logical()", "character()", "list()"),
        "c(高 = 1, é = 2)",
        "c(a = 1L)",
        "factor('a')",
        "factor(c('b', NA), c('z', 'b'), ordered = TRUE)",
        "as.Date(c('1901-02-03', NA))",
        "as.Date('2020-01-01')",
        "as.POSIXct(c('2021-03-28 03:30:00.25', NA), 'Europe/Paris')",
        "as.POSIXct('2021-11-07 01:30:00', 'America/Chicago')",
        "matrix(1:6, 2)",
        "array(as.numeric(1:8), c(2, 2, 2))",
        "list(a = 1, b = list(c = 'x', d = NULL))",
        "list(1:2, 'a')",
        "mtcars",
        "iris[c(3, 9), ]",
        "airquality",
        "iris[0, ]",
        "ts(1:3, start = 2000)",
    ],
)
def test_from_r_and_back(code):
    value = pk.r.run(f"original <- {code}")
    assert pk.r.run("identical(back, original)", back=value), pk.r.run("deparse(back)")


def random_frame(seed):
    rng = np.random.default_rng(seed)
    n = [0, 1, 2, 50][seed % 4]
    times = pd.to_datetime(rng.integers(-(10**9), 2 * 10**9, n) * 1000 + 250, unit="ms")
    frame = pd.DataFrame(
        {
            "double": rng.normal(size=n) * 10.0 ** rng.integers(-300, 300, n),
            "整数": pd.array(rng.integers(-9, 9, n), "Int64"),
            "wide": pd.array(rng.integers(2**31, 2**53, n), "Int64"),
            "logical": pd.array(rng.random(n) < 0.5, "boolean"),
            "a text": pd.array(rng.choice(["NA", "", "é", "高\n"], n), "str"),
            "ordered": pd.Categorical.from_codes(rng.integers(0, 2, n), ["z", "a", "m"], True),
            "zoned": times.tz_localize("UTC").tz_convert("Asia/Kolkata").as_unit("us"),
            "clock": times.as_unit("us"),
            "day": times.normalize().as_unit("s"),
            "span": pd.to_timedelta(rng.integers(0, 10**6, n), unit="s").as_unit("us"),
        }
    ).mask(rng.random((n, 10)) < 0.2)
    return frame.set_axis([f"行{i}" for i in range(n)]) if seed % 3 == 0 and n else frame


@pytest.mark.parametrize("seed", range(12))
def test_from_python_and_back(seed):
    frame = random_frame(seed)
    back = pk.r.run("d", d=frame)
    assert pk.r.run("sum(sapply(d, function(x) sum(is.na(x))))") == frame.isna().sum().sum()
    # A nullable column that has no missing value comes back as NumPy's.
    nullable = {"整数": "Int64", "wide": "Int64", "logical": "boolean"}
    pd.testing.assert_frame_equal(back.astype(nullable), frame, check_exact=True)


def test_whole_number_row_names_shift_by_one():
    assert pk.r.run("cars[c(2, 5), ]").index.tolist() == [1, 4]
    frame = pd.DataFrame({"x": [1.0, 2.0]}, index=[1, 4])
    assert pk.r.call("rownames", frame).tolist() == ["2", "5"]
    assert pk.r.call("names", frame["x"]) is None


def test_dimnames_make_a_frame_and_a_tibble_is_one():
    expected = pd.DataFrame({"a": [1, 2], "b": [3, 4]}, index=["u", "v"])
    found = pk.r.run("matrix(1:4, 2, dimnames = list(c('u', 'v'), c('a', 'b')))")
    pd.testing.assert_frame_equal(found, expected)
    assert pk.r.run("structure(cars, class = c('tbl_df', 'tbl', 'data.frame'))").shape == (50, 2)


@pytest.mark.parametrize("library", ["pyarrow", "polars"])
def test_arrow_tables_keep_null_and_nan_apart(library):
    table = pa.table(
        {
            "x": [None, np.nan, 1.0],
            "n": [2**40, None, 1],
            "g": pa.array(["b", None, "a"]).dictionary_encode(),
            "s": ["é", None, ""],
            "day": pa.array([0, None, 1], pa.date32()),
        }
    )
    if library == "polars":
        table = pytest.importorskip("polars").from_arrow(table)
    assert pk.r.run(
        """identical(d$x, c(NA, NaN, 1)) && identical(d$n, c(2^40, NA, 1)) && is.factor(d$g) &&
        identical(as.character(d$g), c("b", NA, "a")) && identical(d$s, c("é", NA, "")) &&
        identical(d$day, as.Date(c("1970-01-01", NA, "1970-01-02")))""",
        d=table,
    )
