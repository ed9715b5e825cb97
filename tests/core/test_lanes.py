import os
import subprocess
import sys

import numba
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from pykit.core.threads import lanes


@numba.njit
def positive_roots(values):
    out, count = np.empty(len(values) + lanes.LANES), 0
    for at in range(0, len(values), lanes.LANES):
        some = lanes.load(values, at)
        kept = (some > 0) & (lanes.counting(at) < len(values) - 1)
        lanes.store_flagged(out, count, lanes.root(some), kept)
        count += lanes.flagged(kept)
    return out[:count]


@numba.njit
def mixed(a, b):
    x, y, out = lanes.load(a, 0), lanes.load(b, 0), np.empty(lanes.LANES)
    lanes.store(out, 0, lanes.where(x <= y, lanes.floor(2 * x - y), lanes.size(x) / 3 + 1))
    return out, lanes.least(lanes.greater(x, y)), lanes.least(lanes.lesser(x, 5))


@settings(deadline=None)
@given(arrays(float, (2, 8), elements=st.floats(-9, 9)))
def test_lanes_compute_as_numpy_does(both):
    a, b = both
    out, least_greater, least = mixed(a, b)
    assert np.array_equal(out, np.where(a <= b, np.floor(2 * a - b), abs(a) / 3 + 1))
    assert (least_greater, least) == (np.maximum(a, b).min(), min(a.min(), 5))


def test_every_set_of_flags_is_stored_in_order():
    signs = np.unpackbits(np.arange(256, dtype=np.uint8)) * 2.0 - 1
    values = signs * np.arange(1, len(signs) + 1)
    assert np.array_equal(positive_roots(values), np.sqrt(values[:-1][values[:-1] > 0]))


def test_that_holds_on_a_processor_without_avx2():
    check = f"import {__name__} as t; t.test_every_set_of_flags_is_stored_in_order()"
    env = {**os.environ, "NUMBA_CPU_NAME": "generic", "PYTHONPATH": os.pathsep.join(sys.path)}
    assert subprocess.run([sys.executable, "-c", check], env=env, check=False).returncode == 0
