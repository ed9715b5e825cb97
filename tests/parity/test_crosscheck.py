from dataclasses import replace

import numpy as np
import pytest

import pykit as pk
from pykit.core.errors import EngineUnavailable
from pykit.core.method import Method, library_engine
from pykit.report.figures import figure_of

SETTINGS = {"kernel": "quartic", "radius": 787, "cell": 250}


@pytest.fixture(scope="module")
def points():
    xy = np.random.default_rng(1).normal([1500, 3000], [400, 600], (300, 2))
    return pk.Points(*xy.T, window=(-1000, 0, 5000, 6000))


def planted(fault):
    @pk.kde.method
    def faulty_kde(points, *, engine, **options):
        surface = pk.kde(points, engine=engine, **options)
        return replace(surface, values=fault(surface, points)) if engine == "native" else surface

    return faulty_kde


@pytest.mark.r
@pytest.mark.parametrize(
    "fault",
    [
        lambda surface, points: surface.values.T,
        lambda surface, points: np.roll(surface.values, 1, axis=1),
        lambda surface, points: pk.kde(points, kernel="quartic", sigma=787, cell=250).values,
    ],
    ids=["a transposed grid", "a one-cell shift", "sigma taken for radius"],
)
def test_planted_faults_are_caught(points, fault):
    check = pk.crosscheck(planted(fault), points, **SETTINGS)
    assert (check.verdict, check.ok) == ("different", False)
    with pytest.raises(AssertionError, match=r"values +different"):
        check.assert_agrees()
    gap = figure_of(check.plot, 12, 4).axes[2].images[0].get_array()
    assert np.abs(gap).max() == pytest.approx(check.table["error"].max())


@pytest.mark.r
def test_agreement_shows_in_a_terminal_and_a_notebook(points):
    check = pk.crosscheck(pk.kde, points, **SETTINGS)
    check.assert_agrees()
    assert repr(check).startswith("kde, native against r: close")
    assert "<table" in check._repr_html_()
    assert {name: result.engine for name, result in check.results.items()} == {
        "r": "r",
        "native": "native",
    }


@pytest.mark.r
def test_engines_get_the_same_seed_and_a_shared_stream_advances_once():
    X = np.random.default_rng(2).normal(size=(200, 3))
    assert pk.crosscheck(pk.kmeans, X, 7).ok
    checked, plain = pk.RandomStream(5), pk.RandomStream(5)
    check = pk.crosscheck(pk.kmeans, X, 7, seed=checked)
    pk.kmeans(X, 7, seed=plain)
    assert check.ok
    assert checked.state == plain.state
    assert len(check.plot().get_yticklabels()) == len(check.table)


def test_a_quantity_that_an_engine_leaves_out_is_different():
    engines = (library_engine(name, list) for name in ("statsmodels", "native"))

    @Method("partial", *engines)
    def partial(engine):
        if engine == "native":
            return pk.standardise([[1.0], [2.0]], engine="native")
        return pk.distance([[1.0], [2.0]], engine="native")

    table = pk.crosscheck(partial).table.set_index("quantity")
    assert table.loc["centre", ["verdict", "note"]].tolist() == [
        "different",
        "only one engine gave it",
    ]


def test_one_engine_is_no_check(points, no_reference):
    with pytest.raises(EngineUnavailable, match="pykit setup"):
        pk.crosscheck(pk.kde, points, **SETTINGS)


def test_misuse_is_named(points):
    with pytest.raises(pk.InputError, match="pykit method"):
        pk.crosscheck(np.mean, [1, 2])
    with pytest.raises(pk.InputError, match="engines="):
        pk.crosscheck(pk.kde, points, engine="r")
