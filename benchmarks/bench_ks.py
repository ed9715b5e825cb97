"""`ks_kde` and `ks_bandwidth` beside ks, statsmodels and KDEpy, on synthetic data."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

import pykit as pk
from benchmarks.harness import Case, Peer, close, results_agree

# KDEpy samples its kernel over a wider box than ks does.
_KDEPY_TOLERANCE = 1e-3


def cases(scale: float) -> Iterator[Case]:
    n = int(10_000 * scale)
    for kind, xy in (("", _sample(n)), (", repeated", _sample(n).round(1))):
        call = partial(pk.ks_kde, xy, pk.ks_bandwidth(xy, "normal", engine="native").H)
        yield _case(f"ks_kde, unbinned, {n:,} points{kind}", partial(call, support=3.7), 10)
        yield _case(f"ks_kde, exact, {n:,} points{kind}", call, in_r=scale <= 1)
    diagonal = partial(pk.ks_kde, _sample(n // 10), np.diag([0.1, 0.2]))
    yield Case(
        f"ks_kde, diagonal H, {n // 10:,} points",
        partial(diagonal, engine="native"),
        {"statsmodels": Peer(partial(diagonal, engine="statsmodels"), results_agree)},
    )
    yield _binned(100 * n, in_r=scale <= 1)

    xy = _sample(10 * n)
    yield _case(f"Hpi, binned, {len(xy):,} points", partial(pk.ks_bandwidth, xy, binned=True), 4)
    yield _case(
        f"Hscv, binned, {len(xy):,} points", partial(pk.ks_bandwidth, xy, "scv", binned=True)
    )
    yield _case(f"Hns, {len(xy):,} points", partial(pk.ks_bandwidth, xy, "normal"))
    yield _case(
        f"Hpi, exact, {n // 10:,} points",
        partial(pk.ks_bandwidth, _sample(n // 10)),
        in_r=scale <= 1,
    )
    for name, method in (("Hpi", "plugin"), ("Hscv", "scv")):
        call = partial(pk.ks_bandwidth, xy, method)
        yield _case(f"{name}, exact, {len(xy):,} points", call, in_r=False)


def _sample(n: int) -> np.ndarray:
    random = np.random.default_rng(n)
    wide = random.normal(size=(n // 2, 2)) @ [[1, 0.5], [0, 2]]
    return np.vstack([wide, random.normal((3, 1), 0.6, (n - n // 2, 2))])


def _case(job: str, call: partial, target: float | None = None, *, in_r: bool = True) -> Case:
    peers = {"R": Peer(partial(call, engine="r"), results_agree, target)} if in_r else {}
    return Case(job, partial(call, engine="native"), peers)


def _binned(n: int, in_r: bool) -> Case:
    from KDEpy import FFTKDE

    xy, sigma = _sample(n), 0.1
    call = partial(pk.ks_kde, xy, sigma**2 * np.eye(2), binned=True, shape=1024)
    case = _case(f"ks_kde, binned, 1024 × 1024, {n:,} points", call, 10, in_r=in_r)
    grid = case.native().grid
    nodes = np.column_stack([np.repeat(grid.x, 1024), np.tile(grid.y, 1024)])
    case.peers["KDEpy"] = Peer(
        lambda: FFTKDE(bw=sigma).fit(xy).evaluate(nodes),
        lambda ours, theirs: close(ours.values.T.ravel(), theirs, _KDEPY_TOLERANCE),
        target=2,
    )
    return case
