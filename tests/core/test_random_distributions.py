import numpy as np
import pytest

import pykit as pk

_generator = np.random.default_rng(0)


def spread(low, high):
    return np.exp(_generator.uniform(np.log(low), np.log(high), 997))


def chances():
    return np.append(_generator.uniform(size=990), 1)


DRAWS = [
    ("runif", [-spread(1, 9), spread(1, 9)]),
    ("runif", [[0, 1], 1]),
    ("rnorm", [[0, -3, 7], [1, 0, 2.5, 1e-3]]),
    ("rlnorm", [1, spread(0.1, 3)]),
    ("rcauchy", [1, 2]),
    ("rlogis", [1, 2]),
    ("rexp", [spread(1e-3, 1e3)]),
    ("rgamma", [np.append(spread(0.01, 1e4), [0, 1]), spread(0.1, 10)]),
    ("rgamma", [spread(1, 20)]),
    ("rchisq", [spread(0.1, 100)]),
    ("rbeta", [spread(0.02, 500), np.append(spread(0.02, 500), [0, 1])]),
    ("rbeta", [[0.5, 1, 2, 0], [0.5, 1, 2, 0]]),
    ("rt", [np.append(spread(0.5, 100), np.inf)]),
    ("rf", [spread(0.5, 100), [3, 40, np.inf]]),
    ("rweibull", [spread(0.2, 9), 3]),
    ("rbinom", [spread(0.3, 1e7).round(), chances()]),
    ("rbinom", [spread(50, 900).round(), chances()]),
    ("rbinom", [100, 0.3]),
    ("rpois", [np.append(spread(0.01, 1e7), [0, 10])]),
    ("rpois", [spread(5, 30)]),
    ("rpois", [9.5]),
    ("rgeom", [chances()]),
    ("rnbinom", [spread(0.1, 50), chances()]),
]


@pytest.mark.r
@pytest.mark.parametrize(("name", "parameters"), DRAWS, ids=[name for name, _ in DRAWS])
def test_draws_and_the_place_in_the_stream_are_rs(name, parameters):
    ours, theirs = pk.RandomStream(7), pk.RandomStream(7)
    expected = pk.r.call(name, 200_000, *(np.array(p, float, ndmin=1) for p in parameters), theirs)
    np.testing.assert_allclose(getattr(ours, name)(200_000, *parameters), expected, 1e-11, 1e-14)
    assert ours.state == theirs.state


def test_single_draws_are_those_of_an_array():
    one, many = pk.RandomStream(3), pk.RandomStream(3)
    assert [one.rnorm(sd=2) for _ in range(5)] == many.rnorm(5, sd=2).tolist()
    counts = [one.rpois(mean=40) for _ in range(5)]
    assert counts == many.rpois(5, 40).tolist() and type(counts[0]) is int


def test_a_missing_parameter_gives_a_missing_draw_and_uses_no_number():
    drawn = pk.RandomStream(1).rnorm(3, [0, np.nan, 0])
    np.testing.assert_allclose(drawn, [-0.626453811, np.nan, 0.183643324])


@pytest.mark.parametrize(
    ("name", "parameters", "cause"),
    [
        ("rnorm", {"sd": -1}, "sd"),
        ("rbinom", {"size": 2.5}, "size"),
        ("rbinom", {"prob": [0.5, 2]}, "prob"),
        ("rgamma", {"rate": 1, "scale": 2}, "not both"),
        ("rpois", {"mean": "many"}, "numbers"),
    ],
)
def test_a_parameter_out_of_range_is_named(name, parameters, cause):
    with pytest.raises(pk.InputError, match=cause):
        getattr(pk.RandomStream(1), name)(2, **parameters)
