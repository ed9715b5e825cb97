import copy
import json
from pathlib import Path

import numpy as np
import pytest

import pykit as pk
from pykit.bridge.worker.client import RScript
from pykit.core.random.stream import SAMPLE_KINDS, resolve_seed
from tests.support import r_functions

JUDGE = r_functions(Path(__file__).with_name("random_judge.R"))
_generator = np.random.default_rng(0)
DRAWS = {
    "one of one": (1, 1, False, None),
    "a permutation": (100, 100, False, None),
    "two chunks of bits": (70_000, 50, True, None),
    "exactly 16 bits": (65_536, 50, False, None),
    "hashed": (2 * 10**7, 20_000, False, None),
    "the largest n": (2**31 - 1, 20, True, None),
    "weighted": (50, 500, True, _generator.random(50)),
    "tied weights": (50, 500, True, _generator.integers(0, 4, 50)),
    "tied weights in turn": (50, 20, False, _generator.integers(0, 4, 50)),
    "one weighted draw": (500, 1, False, _generator.integers(0, 4, 500)),
    "too few for aliases": (200, 900, True, np.ones(200)),
    "just enough for aliases": (201, 900, True, np.ones(201)),
    "aliases": (25_010, 9000, True, _generator.lognormal(size=25_010)),
    "tied aliases": (500, 900, True, _generator.integers(0, 4, 500)),
}


def test_known_draws():
    assert pk.RandomStream(42).runif(2) == pytest.approx([0.914806043, 0.937075413], abs=1e-9)
    assert (pk.RandomStream(1).sample(10) + 1).tolist() == [9, 4, 7, 1, 2, 5, 3, 10, 6, 8]
    old = pk.RandomStream(1, sample_kind="Rounding")
    assert (old.sample(10) + 1).tolist() == [3, 4, 5, 7, 2, 8, 9, 6, 10, 1]


@pytest.mark.r
@pytest.mark.parametrize("kind", SAMPLE_KINDS)
@pytest.mark.parametrize("name", DRAWS)
def test_draws_and_states_are_rs(name, kind):
    n, size, replace, prob = DRAWS[name]
    for seed in (1, -5, 2**31 - 1):
        r = JUDGE.call("draws", seed=seed, kind=kind, n=n, size=size, replace=replace, prob=prob)
        stream = pk.RandomStream(seed, sample_kind=kind)
        assert stream.state == r["before"].tolist()
        assert np.array_equal(stream.sample(n, size, replace=replace, prob=prob) + 1, r["drawn"])
        assert np.array_equal(stream.runif(700, -2, 5), r["uniform"])
        assert stream.state == r["after"].tolist()


@pytest.mark.r
def test_the_word_that_r_reads_as_missing_crosses_both_ways():
    state = pk.RandomStream(3).state
    state[7] = -(2**31)
    stream = pk.RandomStream.from_state(state)
    reply = RScript("core/random").call("with_stream", state=stream.for_r(), expression=1)
    assert pk.RandomStream.from_state(reply["state"]).state == state


def test_a_copy_and_a_saved_state_carry_on_alike():
    stream = pk.RandomStream(7, sample_kind="Rounding")
    stream.runif(1000)
    copied = copy.deepcopy(stream)
    loaded = pk.RandomStream.from_state(json.loads(json.dumps(stream.state)))
    expected = stream.sample(50).tolist()
    assert copied.sample(50).tolist() == loaded.sample(50).tolist() == expected


@pytest.mark.parametrize("seed", [None, 5, pk.RandomStream(5)])
def test_the_recorded_seed_repeats_the_draws(seed):
    stream, recorded = resolve_seed(seed)
    assert np.array_equal(stream.runif(3), resolve_seed(recorded)[0].runif(3))


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda: pk.RandomStream(2**31), "seed"),
        (lambda: pk.RandomStream(1.5), "seed"),
        (lambda: pk.RandomStream(1, sample_kind="old"), "sample_kind"),
        (lambda: pk.RandomStream.from_state([10407, 1, 2, 3, 4, 5, 6]), "Mersenne"),
        (lambda: pk.RandomStream.from_state([10403, 624] + [0] * 624), "state"),
        (lambda: pk.RandomStream(1).sample(3, 4), "size"),
        (lambda: pk.RandomStream(1).sample(0, 1, replace=True), "size"),
        (lambda: pk.RandomStream(1).sample(3, 2, prob=[1, 0, 0]), "prob"),
        (lambda: pk.RandomStream(1).sample(3, 2, prob=[1, -1, 1]), "prob"),
        (lambda: pk.RandomStream(1).runif(3, 2, 1), "low"),
    ],
)
def test_bad_arguments_are_named(call, named):
    with pytest.raises(pk.InputError, match=named):
        call()


def test_a_sample_of_nothing_is_empty_and_draws_nothing():
    stream = pk.RandomStream(1)
    assert stream.sample(0).tolist() == stream.sample(0, replace=True).tolist() == []
    assert stream.state == pk.RandomStream(1).state
