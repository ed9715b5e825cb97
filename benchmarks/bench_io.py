"""Reading and writing synthetic trips and answers, beside pandas."""

import functools
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import shapely

from benchmarks.harness import Case, Peer, close
from pykit.io.geometry import read_geometry
from pykit.io.tables import read_batches, read_table
from pykit.io.times import to_times
from pykit.report.writers import write_csv
from pykit.workflows.segment.synthetic import synthetic_survey

_TIME_FORMATS = {"ISO": "%Y-%m-%d %H:%M:%S", "slashed": "%m/%d/%Y %I:%M:%S %p"}


def _trips(rows):
    generator = np.random.default_rng(1)
    seconds = np.sort(generator.integers(0, 31 * 86_400, rows))
    return pd.DataFrame(
        {
            "trip": np.arange(rows),
            "start": np.datetime64("2016-08-01", "us") + seconds.astype("m8[s]"),
            "lon": generator.normal(121.45, 0.05, rows).round(5),
            "lat": generator.normal(31.22, 0.05, rows).round(5),
        }
    )


def _answers(rows):
    """Words, quoted labels, whole numbers with gaps, and weights at full length."""
    generator, answers = np.random.default_rng(2), synthetic_survey(rows, seed=1)
    answers["age"] = answers["age"].astype("Int64").mask(generator.random(rows) < 0.05)
    return answers.assign(weight=generator.lognormal(0, 0.4, rows))


def _same(ours, theirs):
    return ours.equals(theirs)


def _case(job, native, peer, agrees=_same, target=None):
    return Case(job, native, {"pandas": Peer(peer, agrees, target)})


def _alike(ours, theirs):
    """pandas' default reading of a long fraction may miss the last bit."""
    return ours.drop(columns="weight").equals(theirs.drop(columns="weight")) and close(
        ours["weight"], theirs["weight"], 1e-15
    )


def cases(scale):
    rows = int(500_000 * scale)
    trips = _trips(rows)
    with tempfile.TemporaryDirectory() as scratch:
        text, parquet, ours, theirs, areas = (
            Path(scratch, name) for name in ("t.csv", "t.parquet", "a.csv", "b.csv", "a.geojson")
        )
        write_csv(trips, text)
        trips.to_parquet(parquet)
        yield _case(
            f"read_table, CSV of {rows:,} trips",
            lambda: read_table(text),
            lambda: pd.read_csv(text),
            target=2,
        )
        _answers(rows * 2 // 5).to_csv(survey := Path(scratch, "s.csv"), index=False)
        yield _case(
            f"read_table, CSV of {rows * 2 // 5:,} respondents",
            lambda: read_table(survey),
            lambda: pd.read_csv(survey),
            _alike,
            target=2,
        )
        yield _case(
            f"read_batches, Parquet of {rows:,} trips",
            lambda: pd.concat(read_batches(parquet), ignore_index=True),
            lambda: pd.read_parquet(parquet),
        )
        for name, form in _TIME_FORMATS.items():
            written = trips["start"].dt.strftime(form)
            yield _case(
                f"to_times, {rows:,} {name}",
                functools.partial(to_times, written, name="start"),
                functools.partial(pd.to_datetime, written, format=form),
                target=2,
            )
        yield _case(
            f"write_csv, {rows:,} trips",
            lambda: write_csv(trips, ours),
            lambda: trips.to_csv(theirs, index=False),
            lambda *_: pd.read_csv(ours).equals(pd.read_csv(theirs)),
        )
        discs = shapely.buffer(shapely.points(trips[["lon", "lat"]][: rows // 1000]), 0.001)
        features = (f'{{"geometry": {disc}}}' for disc in shapely.to_geojson(discs))
        areas.write_text(f'{{"features": [{", ".join(features)}]}}')
        yield Case(f"read_geometry, {len(discs):,} polygons", lambda: read_geometry(areas))
