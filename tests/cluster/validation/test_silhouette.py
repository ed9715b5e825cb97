import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import cdist

import pykit as pk
from pykit.core.errors import EngineUnsupported
from tests.support import r_functions

JUDGE = r_functions(Path(__file__).parents[1] / "distance_judge.R")
ENGINES = ("native", pytest.param("r", marks=pytest.mark.r))


def by_definition(X, labels, weights):
    distances, widths = cdist(X, X), np.full(len(X), np.nan)
    for row in np.flatnonzero(labels >= 0):
        own = labels == labels[row]
        others = weights[own].sum() - min(weights[row], 1)
        widths[row] = 0
        if others > 0:
            a = distances[row, own] @ weights[own] / others
            b = min(
                np.average(distances[row, labels == other], weights=weights[labels == other])
                for other in set(labels) - {labels[row], -1}
            )
            widths[row] = (b - a) / max(a, b) if a != b else 0
    return widths


@given(
    arrays(np.int64, (16, 2), elements=st.integers(0, 3), fill=st.nothing()),
    arrays(np.int64, (3, 16), elements=st.integers(-1, 4), fill=st.nothing()),
    arrays(np.int64, 16, elements=st.integers(1, 12), fill=st.nothing()),
)
def test_widths_follow_the_definition(X, labellings, quarters):
    assume(all(len(set(labels) - {-1}) > 1 for labels in labellings))
    weights = quarters / 4
    for labels, found in zip(
        labellings, pk.silhouettes(X, labellings, weights=weights), strict=True
    ):
        expected, kept = by_definition(X, labels, weights), labels >= 0
        assert found.widths == pytest.approx(expected, abs=1e-12, nan_ok=True)
        assert found.mean == pytest.approx(np.average(expected[kept], weights=weights[kept]))
        assert found.noise == (~kept).sum()


@pytest.mark.r
@pytest.mark.parametrize("kind", ["continuous", "likert"])
def test_200_data_sets_give_rs_widths_and_neighbours(kind):
    jobs = []
    for seed in range(200):
        generator = np.random.default_rng(seed)
        shape = generator.integers(20, 60 if seed % 10 else 700), generator.integers(1, 10)
        X = generator.normal(size=shape)
        if kind == "likert":
            X = generator.integers(1, 4, shape) / 3
        labels = generator.integers(1, 3 + seed % 9, len(X))
        jobs.append({"x": X, "labels": labels, "metric": ("euclidean", "manhattan")[seed % 2]})
    for job, r in zip(jobs, JUDGE.call("silhouette_all", jobs=jobs), strict=True):
        found = pk.silhouette(job["x"], job["labels"], metric=job["metric"])
        assert found.widths == pytest.approx(r[:, 1], abs=1e-12)
        assert np.array_equal(found.neighbours, r[:, 0])


@pytest.mark.r
def test_crosscheck_covers_gower_noise_weights_and_several_labellings():
    generator = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "age": generator.integers(20, 30, 300),
            "car": generator.choice(["van", "bus", None], 300),
            "owner": generator.random(300) < 0.3,
        }
    )
    labellings = generator.integers(-1, 4, (3, 300))
    options = {"metric": "gower", "column_weights": {"car": 2}}
    pk.crosscheck(pk.silhouettes, frame, labellings, **options).assert_agrees()
    distances, weights = pk.distance(frame, **options), generator.integers(1, 4, 300)
    check = pk.crosscheck(pk.silhouette, distances, labellings[0], weights=weights)
    check.assert_agrees()
    direct = pk.silhouette(frame, labellings[0], weights=weights, **options)
    assert direct.mean == pytest.approx(check.results["r"].mean)
    with pytest.raises(EngineUnsupported, match="whole numbers"):
        pk.silhouette(distances, labellings[0], weights=weights / 2, engine="r")


@pytest.mark.parametrize("engine", ENGINES)
def test_a_cluster_of_one_and_coincident_points_score_0(engine):
    assert pk.silhouette([0, 1, 9], [0, 0, 1], engine=engine).widths[2] == 0
    assert not pk.silhouette([5, 5, 5, 5], [0, 0, 1, 1], engine=engine).widths.any()
    alone = pk.silhouette([0, 1, 9], [2, 0, 1], engine=engine)
    assert alone.mean == 0 and alone.neighbours.tolist() == [0, 2, 0]


@pytest.mark.r
def test_equidistant_rows_score_exactly_0_in_both_engines():
    check = pk.crosscheck(pk.silhouette, np.eye(40), np.arange(40) ** 2 % 7)
    assert check.verdict == "identical" and not check.results["native"].widths.any()


def test_no_digits_are_lost_near_five_million():
    generator = np.random.default_rng(0)
    X, labels = generator.integers(0, 1024, (500, 2)) / 1024, generator.integers(0, 3, 500)
    assert np.array_equal(pk.silhouette(X + 5e6, labels).widths, pk.silhouette(X, labels).widths)


def test_a_whole_weight_equals_repeated_rows():
    generator = np.random.default_rng(0)
    X, labels = generator.normal(size=(400, 3)), np.append(generator.integers(0, 3, 399), 7)
    weights = np.append(generator.integers(0, 4, 399), 2)
    weighted = pk.silhouette(X, labels, weights=weights)
    repeated = pk.silhouette(X.repeat(weights, axis=0), labels.repeat(weights))
    assert weighted.widths.repeat(weights) == pytest.approx(repeated.widths, abs=1e-12)
    assert weighted.cluster_means == pytest.approx(repeated.cluster_means)
    assert weighted.widths[-1] == 1


def test_no_matrix_is_held_and_threads_change_nothing(monkeypatch):
    X = np.random.default_rng(0).normal(size=(4000, 2))
    labels = X[:, 0] > 0
    monkeypatch.setenv("PYKIT_THREADS", "1")
    alone = pk.silhouette(X, labels)
    monkeypatch.setenv("PYKIT_THREADS", "3")
    tracemalloc.start()
    threaded = pk.silhouette(X, labels)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4000**2 / 4 and np.array_equal(alone.widths, threaded.widths)


def test_named_labels_stay_text_and_inputs_are_copied():
    labels, weights = np.array(["$x$", "$x$", "<b>", "<b>"], object), np.ones(4)
    found = pk.silhouette([0, 1, 4, 5], labels, weights=weights)
    labels[:], weights[:] = "", 0
    assert found.to_frame()["neighbour"].tolist() == ["<b>", "<b>", "$x$", "$x$"]
    assert found.weights.all() and "<b>" not in found._repr_html_()
    assert [label.get_text()[:3] for label in found.plot().get_yticklabels()] == [
        "$x$",
        "<b>",
    ]
    several = pk.silhouettes([0, 1, 4, 5], pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 2, 2]}))
    assert several.to_frame()["k"].tolist() == [2, 3] and len(several.plot().patches) == 2


@pytest.mark.parametrize(
    ("X", "labels", "named"),
    [
        ([1], [0], "at least 2 clusters"),
        ([1, 2, 3], [0, 0, -1], "at least 2 clusters"),
        ([1, 2, 3], [0, 1], "one label for each of 3 rows"),
        ([1, 2, 3], [0, 1, None], "missing in row 2"),
        ([1, 2, 3], [0, 1, 0.5], "whole numbers or names"),
        ([[1, np.nan], [np.nan, 2], [3, 3]], [0, 1, 1], "rows 0 and 1 of X have no column"),
    ],
)
def test_bad_input_is_named(X, labels, named):
    with pytest.raises(pk.InputError, match=named):
        pk.silhouette(X, labels)


def test_labellings_keep_their_names_even_when_repeated():
    X, two, three = [0, 1, 5, 6, 20], [0, 0, 0, 0, 1], [0, 0, 1, 1, 2]
    assert pk.silhouettes(X, {2: two, 3: three}).to_frame()["labelling"].tolist() == [2, 3]
    frame = pd.DataFrame(np.c_[two, three], columns=["fit", "fit"])
    assert pk.silhouettes(X, frame).to_frame()["k"].tolist() == [2, 3]
