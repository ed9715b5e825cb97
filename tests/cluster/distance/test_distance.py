import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import cdist, pdist, squareform

import pykit as pk
from pykit.cluster.distance.metrics import MAX_CONDENSED_ROWS, prepare
from tests.support import r_functions

JUDGE = r_functions(Path(__file__).parents[1] / "distance_judge.R")


def mixed_frame(seed, tied, rows=30):
    generator = np.random.default_rng(seed)
    columns = {
        "number": generator.integers(-2, 3, rows) if tied else generator.normal(size=rows),
        "other": generator.integers(1, 6, rows) if tied else generator.lognormal(size=rows),
        "nominal": pd.Categorical(generator.choice(list("abcd"), rows)),
        "ordered": pd.Categorical(generator.choice([1, 2, 5], rows), range(7), ordered=True),
        "logical": pd.array(generator.random(rows) < generator.choice([0, 0.4, 0.4, 1])),
        "constant": np.full(rows, 3),
    }
    frame = pd.DataFrame(columns).iloc[:, generator.permutation(6)[: 1 + seed % 6]]
    return frame.mask(generator.random(frame.shape) < 0.15) if seed % 5 < 2 else frame


@pytest.mark.r
@pytest.mark.parametrize("tied", [False, True])
def test_200_frames_give_daisys_gower_to_the_bit(tied):
    frames = [mixed_frame(seed, tied, 30 if seed % 41 else 600) for seed in range(200)]
    frames = [frame if frame.nunique().max() > 1 else frame.dropna() for frame in frames]
    weights = [np.random.default_rng(0).random(frame.shape[1]) for frame in frames]
    expected = JUDGE.call("gower_all", frames=frames, weights=weights)
    for number, frame in enumerate(frames):
        options = {"metric": "gower", "column_weights": weights[number]}
        assert np.array_equal(pk.distance(frame, **options), expected[number], equal_nan=True)
        if number < 30:
            assert pk.crosscheck(pk.distance, frame, **options).verdict == "identical"


@pytest.mark.r
@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize("missing", [0, 0.3])
def test_dist_to_the_bit_and_daisys_stand(metric, missing):
    generator = np.random.default_rng(0)
    for width in (1, 3, 4, 9):
        X = generator.normal(5e6, 1, size=(600, width))
        X[generator.random(X.shape) < missing] = np.nan
        expected = JUDGE.call("dist_of", x=X, method=metric)
        assert np.array_equal(pk.distance(X, metric), expected, equal_nan=True)
        X = np.column_stack([X[:50], np.ones(50)])
        pk.crosscheck(pk.distance, X, metric, stand=True).assert_agrees()


@pytest.mark.r
@pytest.mark.parametrize("metric", ["euclidean", "gower"])
@pytest.mark.parametrize(
    "X", [[[1, 2]], [[1, np.nan], [3, np.nan]], [np.nan, np.nan], [2, 2, np.nan]]
)
def test_engines_agree_on_degenerate_input(X, metric):
    pk.crosscheck(pk.distance, X, metric).assert_agrees()


def test_gower_by_hand():
    frame = pd.DataFrame(
        {
            "debt": [-10, 0, 30],
            "car": ["van", None, "bus"],
            "owner": np.array([False, False, True], object),
            "joined": pd.to_datetime(["2020-01-01", "2020-01-02", "2020-01-03"]),
        }
    )
    expected = [(0.25 + 2 * 0.5) / 3, 1, (0.75 + 1 + 2 * 0.5) / 4]
    assert pk.distance(frame, "gower", column_weights={"joined": 2}).values == pytest.approx(
        expected
    )


def test_a_distance_serves_as_its_vector():
    X = np.random.default_rng(0).normal(size=(7, 3))
    found, expected = pk.distance(X), pdist(X)
    assert (len(found), found.shape, found.rows) == (21, (21,), 7)
    assert np.asarray(found) == pytest.approx(expected) and found[3] == pytest.approx(expected[3])
    assert squareform(found) == pytest.approx(cdist(X, X))
    assert linkage(found) == pytest.approx(linkage(expected))
    assert (found**2).sum() == pytest.approx((expected**2).sum())
    assert found.max() == np.max(found) == max(found)
    assert found.to_frame().iloc[6].tolist() == [1, 2, found.square()[2, 1]]
    assert "21 pairs" in repr(pickle.loads(pickle.dumps(found)))
    for same in (found, found.values, found.square()):
        assert np.array_equal(pk.distance(same, "precomputed"), found)


def test_chosen_rows_keep_their_distances():
    frame, chosen = mixed_frame(17, tied=False), np.array([7, 2, 20, 3])
    whole = pk.distance(frame, "gower")
    expected = squareform(whole.square()[np.ix_(chosen, chosen)])
    for space in (prepare(frame, "gower"), prepare(whole)):
        assert np.array_equal(space.take(chosen).condensed(), expected)


@pytest.mark.parametrize(
    ("X", "options", "named"),
    [
        (np.empty((0, 2)), {}, "X must have rows"),
        ([1, np.inf], {"metric": "gower"}, "infinite"),
        (pd.DataFrame({"car": ["1", "2"]}), {}, "column 'car'.*gower"),
        ([1, 2], {"metric": "cosine"}, "metric"),
        ([1, 2], {"column_weights": [1]}, "column_weights need"),
        ([1, 2], {"metric": "gower", "column_weights": [-1]}, "column_weights must"),
        ([1, 2], {"metric": "gower", "column_weights": {"age": 1}}, "names 'age'"),
        ([1, 2], {"metric": "precomputed"}, "condensed"),
        ([1, 2, -1], {"metric": "precomputed"}, "negative"),
        ([[0, 1], [2, 0]], {"metric": "precomputed"}, "symmetric"),
        (np.zeros(MAX_CONDENSED_ROWS + 1), {}, "limit is 30,000 rows; pass the rows"),
    ],
)
def test_bad_input_is_named(X, options, named):
    with pytest.raises(pk.InputError, match=named):
        pk.distance(X, **options)
