"""What it costs to start, to reach R, to cross-check and to migrate."""

from __future__ import annotations

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import pykit as pk
from benchmarks.harness import Case
from pykit.bridge.worker.client import RScript

_SCRIPT = """set.seed(1)
x <- scale(matrix(rnorm(as.integer(commandArgs(TRUE)) * 6), ncol = 6))
fits <- lapply(2:8, function(k) kmeans(x, k, nstart = 5))
"""


def _python(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)


def _migrate(rows: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        script = Path(scratch, "analysis.R")
        script.write_text(_SCRIPT)
        _python("-m", "pykit", "migrate", script, str(rows), "--out", Path(scratch, "ported"))


def cases(scale: float) -> Iterator[Case]:
    if scale == 1:
        yield Case("python -c 'import pykit'", partial(_python, "-c", "import pykit"))
        yield Case("pykit --help", partial(_python, "-m", "pykit", "--help"))
        yield Case("pykit doctor", partial(_python, "-m", "pykit", "doctor"))
    values = np.random.default_rng(0).normal(size=round(10_000 * scale))
    echo = partial(RScript("random").call, "identity", x=values)
    yield Case(f"to a warm worker and back, {len(values):,} values", echo)
    yield Case(
        f"crosscheck of grade, {len(values):,} values", lambda: pk.crosscheck(pk.grade, values)
    )
    rows = round(5000 * scale)
    yield Case(f"pykit migrate, seven k-means of {rows:,} rows", partial(_migrate, rows))
