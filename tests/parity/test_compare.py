import datetime as dt
import subprocess
import sys
from collections import namedtuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pykit as pk
from pykit.parity.names import term

NOON = pd.Timestamp("2024-03-01 12:00", tz="UTC")
FRAME = pd.DataFrame({"g": ["a", "b", None], "x": [1.5, np.nan, 3]})


def factor(values, levels, ordered=False):
    return pd.Categorical(values, levels, ordered)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (1, 1.0),
        (True, 1),
        (2.5, np.array([2.5])),
        ("a", ["a"]),
        (None, np.nan),
        ([None, pd.NA, pd.NaT], np.full(3, np.nan)),
        (pd.array([1, None]), [1.0, np.nan]),
        (pd.array([True, None]), [True, None]),
        (["a", np.nan], np.array(["a", None])),
        ([[1, 2], [3, 4]], np.array([[1.0, 2], [3, 4]])),
        (np.arange(3.0)[:, None], range(3)),
        (pd.Series([1, 2], [7, 3]), pd.Series([1, 2], ["1", "2"])),
        (pd.Series([1, 2], ["b", "a"]), pd.Series([2, 1], ["a", "b"])),
        (pd.Series([1, 2, 3], ["a", "b", "a"]), pd.Series([2, 1, 3], ["b", "a", "a"])),
        (pd.Series([5, 6], [0.25, 0.975]), pd.Series([5, 6], ["25%", "97.5%"])),
        (pd.Series([5, 6], [True, False]), pd.Series([6, 5], ["FALSE", "TRUE"])),
        ({"b": 2, "a": 1}, pd.Series([1, 2], ["a", "b"])),
        ({"p_value": 0.5, "n": [1, {"z": None}]}, {"n": [1, {"z": None}], "p.value": 0.5}),
        ({"empty": []}, {"empty": None}),
        (namedtuple("Point", "x y")(1, 2), {"y": 2, "x": 1}),
        (FRAME, FRAME[["x", "g"]].set_axis([4, 5, 6])),
        (FRAME, {"g": FRAME["g"], "x": [1.5, None, 3]}),
        (FRAME.set_index("g"), FRAME),
        (pa.table(FRAME), FRAME),
        (FRAME[:0], FRAME[:0]),
        (pd.DataFrame(np.eye(2)), pd.DataFrame(np.eye(2), columns=["u", "v"])),
        (np.eye(2), pd.DataFrame(np.eye(2), columns=["u", "v"])),
        (factor([4, 6], [4, 6, 8]), factor(["4", "6"], ["4", "6", "8"])),
        (pd.cut([1, 3], [0, 2.5, 4]), factor(["(0,2.5]", "(2.5,4]"], ["(0,2.5]", "(2.5,4]"], True)),
        (["a", "b"], factor(["a", "b"], ["b", "a"])),
        (dt.date(2024, 3, 1), np.datetime64("2024-03-01T00:00:00")),
        (NOON, NOON.tz_convert("Asia/Shanghai")),
        (pd.Series([NOON, pd.NaT]), [NOON.tz_localize(None), None]),
        (dt.timedelta(days=1), pd.to_timedelta([24], "h")),
    ],
)
def test_one_value_in_two_forms_is_identical(ours, theirs):
    assert pk.compare(ours, theirs).verdict == pk.compare(theirs, ours).verdict == "identical"


@pytest.mark.parametrize(
    ("ours", "theirs", "note"),
    [
        ([1e9, 1e-3], [1e9, 1.001e-3], "at [1]"),
        ([0.5, 1e-30], [0.5, 1e-25], "1e-30 against 1e-25"),
        (1e-20, 2e-20, "against"),
        (10**12, 10**12 + 1, "1000000000001"),
        ([1.0, np.nan], [1.0, 0.0], "missing against 0"),
        (np.inf, -np.inf, "inf"),
        ([1, 1], 1, "shapes"),
        (np.ones((2, 3)), np.ones((3, 2)), "shapes"),
        ("1", 1, "text against number"),
        ("a", None, "'a' against missing"),
        ("NA", None, "missing"),
        (pd.Series([1, 2], ["a", "b"]), pd.Series([1, 2], ["a", "c"]), "only theirs has 'c'"),
        (pd.Series([1, 2], ["a", "b"]), pd.Series([1, 2], ["b", "a"]), "at ['b']"),
        ({"a": 1}, {"a": 1, "b": 2}, "only theirs"),
        ({"a": 1, "b": 2}, {"a": 1}, "only ours"),
        ([1, "a"], [1, "a", 2], "2 parts against 3"),
        (FRAME, FRAME[:2], "3 against 2"),
        (FRAME[:0], FRAME[:0][["x"]], "only ours"),
        (FRAME.set_axis(list("abc")), FRAME.set_axis(list("abd")), "only ours has 'c'"),
        (factor(["a"], ["a", "b"]), factor(["a"], ["b", "a"]), "levels"),
        (factor(["a"], ["a"], True), factor(["a"], ["a"]), "ordered"),
        (NOON, NOON.tz_localize(None).tz_localize("Asia/Shanghai"), "time zone"),
        (NOON, NOON + pd.Timedelta("1ms"), "12:00:00.001"),
        (None, None, "nothing"),
        ({}, {}, "nothing"),
        ([], np.array([]), "nothing"),
        (pd.DataFrame(), pd.DataFrame(), "nothing"),
    ],
)
def test_a_difference_is_found_and_located(ours, theirs, note):
    check = pk.compare(ours, theirs)
    assert (check.verdict, check.ok, bool(check)) == ("different", False, False)
    assert not pk.compare(theirs, ours).ok
    with pytest.raises(AssertionError) as raised:
        check.assert_agrees()
    assert note in str(raised.value)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [(0.1 + 0.2, 0.3), (1e-17, 0), (0, -1e-17), ([1, 1e-17], [1, -3e-16]), ([2, 1e-16], [2, 0])],
)
def test_rounding_is_close(ours, theirs):
    assert pk.compare(ours, theirs).verdict == "close"


def test_the_keys_of_groups_count_even_if_they_are_numbers():
    table = pd.Series([11, 7], ["4", "6"])
    by_key = {keys: pd.Index(keys, name="cyl") for keys in [(6, 4), (4, 9), (3, 5)]}
    assert pk.compare(pd.Series([7, 11], by_key[6, 4]), table).ok
    assert not pk.compare(pd.Series([11, 7], by_key[6, 4]), table).ok
    assert not pk.compare(pd.Series([11, 7], by_key[4, 9]), table).ok
    aggregated = pd.DataFrame({"cyl": [6, 4], "x": [7, 11]})
    assert pk.compare(pd.Series([7, 11], by_key[6, 4]), aggregated).ok
    assert not pk.compare(pd.Series([7, 11], by_key[3, 5]), aggregated).ok


def test_the_options():
    assert pk.compare(1.0001, 1.0, tolerance=1e-3).verdict == "close"
    assert not pk.compare(0.1 + 0.2, 0.3, tolerance=0).ok
    tails = np.array([1.0, 1e-11]), np.array([1.0, 2e-11])
    assert not pk.compare(*tails).ok
    assert pk.compare(*tails, kind="surface").verdict == "close"
    assert pk.compare([1, 1, 0], ["a", "a", "b"], kind="labels").verdict == "relabelled"
    assert not pk.compare([1, 0, 0], [1, 1, 2], kind="labels").ok
    assert not pk.compare({"a": 1, "b": 2}, {"b": 2, "a": 1}, same_order=True).ok
    with pytest.raises(pk.InputError, match="tolerance"):
        pk.compare(1, 1, tolerance=-1)


def test_what_holds_no_values_is_refused():
    with pytest.raises(pk.InputError, match="f of type builtin_function_or_method cannot be"):
        pk.compare({"f": len}, {"f": len})


def test_results_are_judged_by_their_quantities():
    X = np.random.default_rng(0).normal(size=(30, 2))
    scaled = pk.standardise(X, engine="native")
    assert list(pk.compare(scaled, scaled).table["quantity"]) == ["values", "centre", "scale"]
    assert not pk.compare(scaled, pk.standardise(X + 1, engine="native")).ok
    check = pk.compare(scaled, (X - X.mean(0)) / X.std(0, ddof=1))
    assert (check.ok, check.not_compared) == (True, ["centre", "scale"])
    assert not pk.compare(scaled, {"center": X.mean(0)}).ok


@given(st.lists(st.floats(1e-3, 1e6), min_size=1, max_size=8), st.data())
def test_no_neighbour_hides_a_wrong_number(values, data):
    wrong = np.array(values)
    wrong[data.draw(st.integers(0, len(values) - 1))] *= 1.002
    assert not pk.compare(wrong, values).ok


@pytest.mark.parametrize(
    ("python", "r"),
    [
        ("const", "(Intercept)"),
        ('Q("a.b")', "a.b"),
        ("Q('a b')", "`a b`"),
        ("a_b", "a.b"),
        ("np.log(x)", "log(x)"),
        ("I(x ** 2)", "I(x^2)"),
        ("np.power(x, 2)", "I(x^2)"),
        ("C(cyl)[T.6.0]", "factor(cyl)6"),
        ("C(dose)[T.0.5]", "as.factor(dose)0.5"),
        ("C(g, Treatment(reference='b'))[T.a]", 'relevel(factor(g), ref = "b")a'),
        ("flag[T.True]", "flagTRUE"),
        ("g[T.a]:x", "x:ga"),
        ("band[T.(17, 30]]", "band(17,30]"),
        ("C(g, Poly).Quadratic", "g.Q"),
        ("g_b", "gb"),
    ],
)
def test_terms_are_matched_across_formula_languages(python, r):
    assert term(python) == term(r)


@pytest.mark.parametrize(("a", "b"), [("x1.5", "x15"), ("log(x)", "x"), ("10:30", "30:10")])
def test_other_terms_are_not(a, b):
    assert term(a) != term(b)


def test_plain_values_need_no_modelling_library():
    code = (
        "import sys, pykit as pk; pk.compare({'a': 1}, {'a': 1}).assert_agrees();"
        "assert not {'statsmodels', 'sklearn', 'scipy.stats', 'matplotlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
