import numpy as np
import pandas as pd
import pytest

import pykit as pk

PLOT = (0, 0, 10, 10)


@pytest.fixture
def trees():
    kinds = pd.Categorical(["oak", "ash", "oak"], ["oak", "ash", "elm"])
    return pk.Points([1, 2, 8], [1, 2, 9], [1, 2, 3], PLOT, marks=kinds)


def test_marks_follow_the_points_that_the_window_keeps():
    with pytest.warns(pk.PykitWarning, match="outside"):
        points = pk.Points([1, 99, 3], [1, 1, 3], window=PLOT, marks=[7, 8, 9])
    assert points.to_frame()["marks"].to_dict() == {0: 7, 2: 9}


def test_split_keeps_empty_types_and_weights(trees):
    assert [part.total for part in trees.split().values()] == [4, 2, 0]
    assert trees.intensity.tolist() == [0.04, 0.02, 0]


def test_points_without_a_type_are_reported(trees):
    with pytest.warns(pk.PykitWarning, match="1 of 3 points have no type"):
        assert list(trees.with_marks(["a", None, "b"]).split()) == ["a", "b"]


def test_superimpose_undoes_split(trees):
    joined = pk.superimpose(**trees.split())
    assert (joined.x.tolist(), joined.weights.tolist()) == ([1, 8, 2], [1, 3, 2])
    assert list(joined.marks) == ["oak", "oak", "ash"]


def test_within_and_rescaled(trees):
    corner = trees.within((0, 0, 5, 5)).rescaled(10, "dam")
    assert (corner.x.tolist(), corner.window.area) == ([0.1, 0.2], 0.25)
    assert list(corner.marks) == ["oak", "ash"]


def test_bad_input_is_named(trees):
    with pytest.raises(pk.InputError, match="one value for each of 3"):
        trees.with_marks([1, 2])
    with pytest.raises(pk.InputError, match="CRS"):
        pk.Points.from_lonlat([121.4, 121.5], [31.2, 31.3]).rescaled(1000)


def test_surfaces_do_arithmetic_on_one_grid_only(trees):
    surface = pk.kde(trees, sigma=2, shape=8, engine="native")
    np.testing.assert_allclose(np.log(2 * surface + 1).values, np.log1p(2 * surface.values))
    with pytest.raises(pk.InputError, match="different grids"):
        surface - pk.kde(trees, sigma=2, shape=9, engine="native")


def test_no_rows_select_no_points():
    assert not len(pk.Points([1, 2], [1, 2], marks=["a", "b"]).select([]))
