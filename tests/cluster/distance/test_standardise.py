from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pykit as pk
from tests.support import r_functions

JUDGE = r_functions(Path(__file__).parents[1] / "distance_judge.R")
ENGINES = ("native", pytest.param("r", marks=pytest.mark.r))


@pytest.mark.r
@pytest.mark.parametrize("centre", [True, False, "given"])
@pytest.mark.parametrize("scale", [True, False, "given"])
def test_rs_scale_to_the_bit(centre, scale):
    for seed, width in enumerate((1, 2, 40)):
        generator = np.random.default_rng(seed)
        X = generator.normal(100, 3, (9000, width))
        X[generator.random(X.shape) < 0.05 * (seed % 2)] = np.nan
        X[:, 5:6] = 0.1
        options = {
            name: generator.random(width) if value == "given" else value
            for name, value in (("centre", centre), ("scale", scale))
        }
        expected = JUDGE.call("scale_of", x=X, **options)
        found = pk.standardise(X, constant="nan", **options)
        assert np.array_equal(found, expected, equal_nan=True)
        assert pk.crosscheck(pk.standardise, X, **options).verdict == "identical"


@pytest.mark.parametrize("engine", ENGINES)
def test_a_constant_column_or_one_row_becomes_zeros(engine):
    assert not pk.standardise(np.full((100_003, 2), 0.1), engine=engine).any()
    assert pk.standardise([[3, 4]], engine=engine).tolist() == [[0, 0]]
    assert np.isnan(pk.standardise([2, 2], constant="nan", engine=engine)).all()
    assert np.isnan(pk.standardise([[np.nan, 1], [np.nan, 2]], engine=engine)[:, 0]).all()


@pytest.mark.parametrize("engine", ENGINES)
def test_a_whole_weight_equals_repeated_rows(engine):
    generator = np.random.default_rng(0)
    X, weights = generator.normal(size=(50, 3)), generator.integers(0, 4, 50)
    X[::7, 1] = np.nan
    found = pk.standardise(X, weights=weights, engine=engine)
    assert found.centre == pytest.approx(np.nanmean(X.repeat(weights, axis=0), axis=0))
    assert found.scale == pytest.approx(np.nanstd(X.repeat(weights, axis=0), axis=0, ddof=1))


def test_the_result_serves_wherever_rows_do():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 2)), columns=["a", "b"])
    Z = pk.standardise(frame)
    fit = pk.kmeans(Z, 3, seed=1)
    assert fit.columns == ("a", "b") and Z.shape == (30, 2)
    assert np.array_equal(fit.predict(Z.apply(frame[["b", "a"]])), fit.labels)
    assert pk.silhouette(Z, fit).mean == pytest.approx(pk.silhouette(pk.distance(Z), fit).mean)
    assert pk.distance(Z, "gower").values == pytest.approx(pk.distance(frame, "gower").values)
    assert Z.to_frame().std().tolist() == pytest.approx([1, 1])
    by_name = pk.standardise(frame, centre=frame.mean()[::-1], scale=frame.std())
    assert by_name.values == pytest.approx(Z.values)


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"scale": [1, 0]}, "scale must not"),
        ({"centre": [1]}, "centre"),
        ({"constant": 0}, "constant"),
    ],
)
def test_bad_input_is_named(options, named):
    with pytest.raises(pk.InputError, match=named):
        pk.standardise([[1, 2], [3, 4]], **options)


@pytest.mark.r
@pytest.mark.parametrize("width", [1, 4, 7])
def test_large_tables_have_rs_bits_too(width):
    random = np.random.default_rng(width)
    X = random.normal(size=(40_001, width)) * 10.0 ** random.integers(-8, 8, (40_001, width))
    X[random.random(len(X)) < 0.1, 3:] = np.nan
    ours, theirs = (pk.standardise(X, engine=engine) for engine in ("native", "r"))
    np.testing.assert_array_equal(ours.values, theirs.values)
