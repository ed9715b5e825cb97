import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pykit as pk
from pykit.spatial.maps.levels.grade import grade_batch
from tests.support import r_functions

CLASSINT = r_functions(__file__.replace("test_grade.py", "grade_judge.R"))
ENGINES = ["native", pytest.param("r", marks=pytest.mark.r)]
STYLES = ["equal", "quantile", "pretty", "sd", "fisher", "jenks"]
each_engine = pytest.mark.parametrize("engine", ENGINES)


def sum_of_squares(groups):
    return sum(((group - group.mean()) ** 2).sum() for group in groups)


@each_engine
def test_the_papers_table_1(engine):
    table = pk.grade([900, 3600], classes=12, style="equal", limits=(900, 3600), engine=engine)
    assert np.diff(table.breaks).tolist() == [225] * 12
    assert (table.level(3200), table.lower(3200)) == (2, 3150)
    assert "2 3,150 to 3,375" in " ".join(repr(table).split())


@each_engine
def test_the_papers_table_2(engine):
    table = pk.grade([1700], classes=11, limits=(800, 3100), engine=engine)
    printed = [2891, 2681, 2472, 2263, 2055, 1845, 1636, 1427, 1218, 1009]
    assert np.abs(table.breaks[-2:0:-1] - printed).max() < 1
    assert table.levels.tolist() == [7]
    assert table.labels()[6] == "1,636 to 1,845"


@each_engine
def test_end_levels_are_open_and_missing_values_ungraded(engine):
    values = np.array([[-5, 0, 5], [10, 99, np.nan]])
    grading = pk.grade(values, 2, limits=(0, 10), engine=engine)
    assert grading.levels.tolist() == grading.level(values).tolist() == [[2, 2, 1], [1, 1, 0]]
    np.testing.assert_array_equal(grading.lower(values), [[-np.inf, -np.inf, 5], [5, 5, np.nan]])
    assert grading.counts.tolist() == [3, 2]


@each_engine
@pytest.mark.parametrize(("closure", "level"), [("left", 1), ("right", 2)])
def test_closure_travels_with_the_breaks(engine, closure, level):
    grading = pk.grade([0, 2, 4], breaks=[0, 2, 4], closure=closure, engine=engine)
    assert grading.levels[1] == grading.level(2) == level


@each_engine
def test_classes_asked_for_and_obtained(engine):
    tied = [0] * 8 + [1, 2, 3, 4, 5, 6]
    grading = pk.grade(tied, 4, style="quantile", engine=engine)
    assert grading.breaks.tolist() == [0, 2.75, 6]
    assert "2 levels (4 asked for)" in grading.headline()
    assert pk.grade(tied, 4, style="quantile", merge_ties=False, engine=engine).classes == 4
    few = pk.grade([1, 1, 2, 9], 5, style="fisher", engine=engine)
    assert (few.requested, few.classes, few.levels.tolist()) == (5, 3, [3, 3, 2, 1])
    assert pk.grade([1, 1, 2, 9], 5, limits="range", engine=engine).classes == 5


@each_engine
@pytest.mark.parametrize("style", STYLES)
def test_constant_values_are_one_level(engine, style):
    empty, busy = grade_batch([np.zeros(9), np.arange(9)], 3, style=style, engine=engine)
    assert (empty.classes, empty.level(5), empty.lower(0)) == (1, 1, -np.inf)
    assert busy.classes > 1


@each_engine
def test_a_surface_flat_but_for_rounding_has_one_pretty_level(engine):
    assert pk.grade(1 + np.arange(5) * 2.0**-52, 2, style="pretty", engine=engine).classes == 1


def test_several_surfaces_are_pooled():
    window = (0, 0, 10, 10)
    low, high = (pk.kde(pk.Points([5], [5], [w], window), sigma=1, engine="native") for w in (1, 4))
    pooled = pk.grade([low, high], 4, engine="native")
    assert pooled.breaks[-1] == high.values.max()
    assert (pooled.level(high).min(), pooled.level(low).max()) == (1, 4)


@given(st.lists(st.integers(-30, 30), min_size=6, max_size=11), st.integers(2, 4))
def test_fisher_is_the_best_of_all_partitions(values, classes):
    values = np.sort(values) / 7
    grading = pk.grade(values, classes, style="fisher", engine="native")
    found = sum_of_squares(values[grading.levels == level] for level in set(grading.levels))
    cuts = itertools.combinations(range(1, len(values)), classes - 1)
    assert found == pytest.approx(min(sum_of_squares(np.split(values, cut)) for cut in cuts))


def test_fisher_loses_no_digits_to_an_offset_or_outliers():
    values = np.random.default_rng(0).gamma(2, size=500)
    plain = pk.grade(values, 5, style="fisher", engine="native")
    hard = pk.grade([*(values + 5e6), -1e13, 1e13], 7, style="fisher", engine="native")
    np.testing.assert_array_equal(hard.levels[:500] - 1, plain.levels)


@pytest.mark.r
@pytest.mark.parametrize("style", STYLES)
def test_both_engines_give_classints_breaks_and_classes(style):
    random = np.random.default_rng(1)
    for trial in range(40):
        n, classes = int(random.integers(3, 80)), int(random.integers(2, 13))
        values = [
            random.normal(size=n) * 10.0 ** random.integers(-8, 8),
            np.arange(n) / 10,
            random.integers(0, 15, n).astype(float),
            random.normal(size=n).round(1),
            np.arange(n) - 20.0,
        ][trial % 5]
        closure = "right" if trial % 2 or style == "jenks" else "left"
        theirs = CLASSINT.call(
            "intervals", values=values, n=classes, style=style, intervalClosure=closure
        )
        for engine in ("native", "r"):
            options = {"style": style, "closure": closure, "engine": engine}
            ours = pk.grade(values, classes, merge_ties=False, **options)
            np.testing.assert_allclose(ours.breaks, theirs["breaks"], rtol=1e-13)
            np.testing.assert_array_equal(ours.classes + 1 - ours.levels, theirs["classes"])


@pytest.mark.r
@pytest.mark.parametrize("style", STYLES)
def test_engines_agree_between_limits(style):
    values = np.random.default_rng(2).gamma(2, size=300)
    pk.crosscheck(pk.grade, values, 6, style=style, limits=(0.5, 4)).assert_agrees()


@pytest.mark.r
@each_engine
@pytest.mark.parametrize("decimals", [2, 4])
def test_rs_defaults_with_sampling_and_its_random_stream(engine, decimals):
    values = np.random.default_rng(3).uniform(size=6000).round(decimals)
    theirs = CLASSINT.call("intervals", values=values, seed=7, style="fisher")
    stream = pk.RandomStream(7)
    ours = pk.grade(values, style="fisher", sample_above=3000, seed=stream, engine=engine)
    np.testing.assert_array_equal(ours.breaks, theirs["breaks"])
    assert stream.runif(1) == theirs["after"]


@pytest.mark.r
def test_fisher_is_exact_by_default():
    values = np.random.default_rng(4).gamma(0.5, size=5000)
    theirs = CLASSINT.call("intervals", values=values, n=12, style="fisher", warnLargeN=False)
    np.testing.assert_array_equal(
        pk.grade(values, 12, style="fisher", engine="native").breaks, theirs["breaks"]
    )


def test_a_result_outlives_changes_to_its_input():
    values, breaks = pd.Series([1.0, 5.0, None], dtype="Float64"), np.array([-np.inf, 3, np.inf])
    grading = pk.grade(values, breaks=breaks, engine="native")
    breaks[1] = 9
    assert (grading.breaks[1], grading.levels.tolist()) == (3, [2, 1, 0])
    assert grading.plot().get_yticklabels()[0].get_text() == "1:  3 and over"


@pytest.mark.parametrize(
    ("values", "options", "named"),
    [
        ([], {}, "values"),
        ([np.nan], {}, "values"),
        ([1, np.inf], {}, "values"),
        (["a"], {}, "values"),
        ([-1e308, 0, 1e308], {}, "rescale"),
        ([1, 2], {"classes": 0}, "classes"),
        ([1, 2], {"classes": 10**6}, "classes"),
        ([1, 2], {"style": "natural"}, "style"),
        ([1, 2], {"style": "fixed"}, "breaks"),
        ([1, 2], {"breaks": [2, 1]}, "breaks"),
        ([1, 2], {"breaks": [1, 2], "classes": 3}, "breaks"),
        ([1, 2], {"limits": (3, 3)}, "limits"),
        ([1, 2], {"style": "jenks", "closure": "left"}, "closure"),
    ],
)
def test_bad_input_is_named(values, options, named):
    with pytest.raises(pk.InputError, match=named):
        pk.grade(values, **options)


@pytest.mark.parametrize("style", ["fisher", "jenks"])
def test_the_default_engine_finds_the_same_classes_far_from_zero(style):
    values = np.random.default_rng(1).uniform(0, 3, 60)
    near, far = (pk.grade(values + offset, 4, style=style) for offset in (0, 5e7))
    np.testing.assert_array_equal(far.levels, near.levels)
