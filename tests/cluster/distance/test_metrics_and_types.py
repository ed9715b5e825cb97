import numpy as np
import pandas as pd
import pytest

import pykit as pk
from tests.cluster.medoids_support import KINDS, mixed_frame, synthetic


@pytest.mark.r
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("metric", "power"),
    [("maximum", 2), ("canberra", 2), ("binary", 2), *(("minkowski", p) for p in (0.5, 2, 3))],
)
def test_dists_other_metrics_are_rs(kind, metric, power):
    for seed in range(6):
        X = synthetic(kind, seed, rows=450 if seed == 1 else None)[0]
        X -= X[0]
        X[np.random.default_rng(seed).random(X.shape) < 0.3 * (seed % 3 == 0)] = np.nan
        theirs = pk.r.run("as.vector(dist(X, metric, p = p))", X=X, metric=metric, p=power)
        ours = pk.distance(X, metric, power=power)
        np.testing.assert_allclose(ours.values, theirs, rtol=1e-15 * (power not in (1, 2)))
    pk.crosscheck(pk.distance, X, metric, power=power).assert_agrees()


def test_known_distances():
    X = [[0, 0, 1], [0, 3, 5]]
    found = [pk.distance(X, metric)[0] for metric in ("maximum", "canberra", "binary", "minkowski")]
    assert found == pytest.approx([4, (1 + 4 / 6) * 3 / 2, 1 / 2, 5])


@pytest.mark.r
@pytest.mark.parametrize(
    "types",
    [
        {"age": "logratio", "balance": "ordratio"},
        {"coded": "symm", "owner": "symm"},
        {"coded": "asymm", "region": "ordratio"},
        {"pair": "asymm"},
    ],
)
def test_column_types_are_daisys(types):
    frame = mixed_frame(2)
    frame["coded"] = np.where(frame["balance"].isna(), np.nan, 0.0 + (frame["age"] > 50))
    frame["pair"] = pd.Categorical(np.where(frame["age"] % 3, "1", "0"), ["1", "0"])
    by_type = {t: np.array([n for n in types if types[n] == t]) for t in types.values()}
    code = 'as.vector(cluster::daisy(frame, "gower", type = by_type, warnType = FALSE))'
    theirs = pk.r.run(code, frame=frame, by_type=by_type)
    assert pk.distance(frame, "gower", column_types=types).values == pytest.approx(
        theirs, rel=1e-14
    )


def test_a_logratio_column_serves_any_metric_and_leaves_the_data_alone():
    X = np.array([[1.0, 0], [1000, 4]])
    assert pk.distance(X, column_types={0: "logratio"})[0] == 5
    assert X[1, 0] == 1000


def test_the_heat_map_puts_alike_rows_together():
    ax = pk.distance(pd.Series([0, 10, 1, 12], list("abcd"))).plot()
    assert [text.get_text() for text in ax.get_yticklabels()] == list("acbd")
    assert list(ax.images[0].get_array()[0]) == [0, 1, 10, 12]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"power": 3}, "power needs"),
        ({"metric": "minkowski", "power": 0}, "power must be"),
        ({"metric": "binary", "stand": True}, "takes neither"),
        ({"column_types": {"a": "symm"}}, "at most 2 values"),
        ({"column_types": {"a": "ordratio"}}, 'needs metric="gower"'),
        ({"column_types": {"a": "logratio"}}, "above 0"),
        ({"column_types": {"z": "factor"}}, "X has a"),
        ({"column_types": {"a": "nominal"}}, "type of column 'a'"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(pk.InputError, match=message):
        pk.distance(pd.DataFrame({"a": [0, 1, 2]}), **options)
