"""The bicycle workflow. `python -m benchmarks.large_flow` times a city's whole month."""

from __future__ import annotations

import functools
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import pykit as pk
from benchmarks.harness import Case, Peer, close, results_agree

_SAMPLE_TRIPS = 12_792  # an eighth of the paper's sample


def _command(trips: pd.DataFrame, *flags: str) -> np.ndarray:
    with tempfile.TemporaryDirectory() as scratch:
        path, out = Path(scratch, "trips.parquet"), Path(scratch, "out")
        trips.to_parquet(path)
        command = [sys.executable, "-m", "pykit", "flow", path, "--out", out, *flags]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return pd.read_csv(out / "incentives.csv")["total"].to_numpy()


def cases(scale: float) -> Iterator[Case]:
    count = round(100_000 * scale)
    yield Case(f"synthetic_trips, {count:,}", lambda: pk.synthetic_trips(count))

    rates = np.random.default_rng(0).uniform(0, 3600, 10 * count)
    yield Case(f"incentive, {len(rates):,} rates", lambda: pk.incentive(rates, 1636, 2))

    month = pk.synthetic_trips(count, days=31)
    docked = month.round(dict.fromkeys(month.select_dtypes(float), 3))
    for name, trips in (("distinct places", month), ("repeated places", docked)):
        run = functools.partial(pk.flow_control, trips)
        yield Case(
            f"flow_control, {count:,} trips in a month, {name}",
            functools.partial(run, engine="native"),
            {"R": Peer(functools.partial(run, engine="r"), results_agree)},
        )

    sample = pk.synthetic_trips(round(_SAMPLE_TRIPS * scale), days=31)
    yield Case(
        f"flow_control with the full replay, {len(sample):,} trips",
        lambda: pk.flow_control(sample, simulate=True, engine="native"),
    )
    yield Case(
        f"pykit flow, {len(sample):,} trips",
        lambda: _command(sample, "--engine", "native"),
        {"R, with --check": Peer(lambda: _command(sample, "--engine", "r", "--check"), close)},
    )
