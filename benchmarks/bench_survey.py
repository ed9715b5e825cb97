"""The survey workflow and its commands."""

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
from benchmarks.harness import Case, Peer, close

# R's silhouette holds every distance: 0.1 GB at this size, and 2.5 GB at the usual one.
_MOST_R_ROWS = 5_000


def without_duplicates(survey: pd.DataFrame) -> pd.DataFrame:
    """Ages to the day, so that hardly two rows are alike."""
    return survey.assign(age=survey["age"] + np.random.default_rng(1).random(len(survey)))


def ratings(rows: int, questions: int) -> pd.DataFrame:
    """Synthetic answers from 1 to 5, by three kinds of respondent."""
    random = np.random.default_rng(1)
    means = random.uniform(2, 4, (3, questions))[random.integers(3, size=rows)]
    return pd.DataFrame(random.normal(means).round().clip(1, 5).astype(int)).add_prefix("q")


def run_command(*arguments: object) -> None:
    command = [sys.executable, "-m", "pykit", *map(str, arguments)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def _same(ours: pk.Segmentation, theirs: pk.Segmentation) -> bool:
    silhouettes = ours.scores["silhouette"], theirs.scores["silhouette"]
    return np.array_equal(ours.labels, theirs.labels) and close(*silhouettes)


def cases(scale: float) -> Iterator[Case]:
    rows = round(25_010 * scale)

    @functools.cache
    def survey(duplicates: bool = True) -> pd.DataFrame:
        return pk.synthetic_survey(rows) if duplicates else without_duplicates(survey())

    def segments(engine: str = "native", duplicates: bool = True, **options: object) -> object:
        return pk.segment(survey(duplicates), engine=engine, **options)

    yield Case(f"synthetic_survey, {rows:,} rows", lambda: pk.synthetic_survey(rows))
    for duplicates in (True, False):
        in_r = "r" if rows <= _MOST_R_ROWS else "kmeans=r"
        yield Case(
            f"segment, k = 2 to 8, {rows:,} rows{'' if duplicates else ', no duplicates'}",
            functools.partial(segments, "native", duplicates),
            {f"engine {in_r}": Peer(functools.partial(segments, in_r, duplicates), _same)},
        )
    for method in ("kmedoids", "hclust", "dbscan")[: 3 if rows <= 50_000 else 2]:
        yield Case(
            f"segment by {method}, {rows:,} rows", functools.partial(segments, method=method)
        )
    yield Case(f"segment by lca, {rows:,} rows", functools.partial(segments, method="lca"))
    model = functools.cache(segments)
    yield Case(f"assign, {rows:,} rows", lambda: pk.assign(model(), survey()))

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)

        @functools.cache
        def file() -> Path:
            survey().to_csv(folder / "survey.csv", index=False)
            model().save(folder / "model")
            return folder / "survey.csv"

        yield Case(
            f"pykit segment, {rows:,} rows",
            lambda: run_command("segment", file(), "--out", folder / "out"),
        )
        yield Case(
            f"pykit assign, {rows:,} rows",
            lambda: run_command("assign", folder / "model", file(), "--out", folder / "wave"),
        )
        for questions in (50, 500):
            wide = folder / f"{questions}.csv"
            ratings(people := max(100, round(1_000 * scale)), questions).to_csv(wide, index=False)
            yield Case(
                f"pykit segment, {people:,} rows by {questions} questions",
                functools.partial(run_command, "segment", wide, "--out", folder / wide.stem),
            )
