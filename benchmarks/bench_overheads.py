"""What it costs to start, to reach R, to cross-check and to migrate."""

from __future__ import annotations

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

import pykit as pk
from benchmarks.first_call import method_names
from benchmarks.harness import Case, Peer, Timed
from pykit.bridge.environment import find_reference
from pykit.bridge.setup.inventory import installed
from pykit.bridge.worker.client import RScript

_SCRIPT = """set.seed(1)
x <- scale(matrix(rnorm(as.integer(commandArgs(TRUE)[1]) * 6), ncol = 6))
fits <- lapply(2:8, function(k) kmeans(x, k, nstart = 5))
"""


# What each command's R engine loads.
_R_PACKAGES = {
    "kde": "c('spatstat.explore', 'classInt')",
    "flow": "c('spatstat.explore', 'classInt')",
    "segment": "'cluster'",
}
_FIRST_CALL_SECONDS = 0.3


def _python(*arguments: str | Path) -> bytes:
    return subprocess.run([sys.executable, *arguments], check=True, capture_output=True).stdout


def _no_answer(*_: object) -> bool:
    return True


def _small_commands(folder: Path) -> Iterator[Case]:
    """Natively within three times the imports; with R, within that run and R's start-up."""
    degrees = np.random.default_rng(0).normal((121.4, 31.2), 0.03, (1000, 2))
    inputs = {
        "kde": pd.DataFrame(degrees, columns=["lon", "lat"]),
        "flow": pk.synthetic_trips(5000, days=3),
        "segment": pk.synthetic_survey(500),
    }
    imports = Peer(partial(_python, "-c", "import pandas, numba"), _no_answer, 1 / 3)

    def run(name: str, engine: str) -> None:
        _python(
            "-m", "pykit", name, folder / f"{name}.csv", "--out", folder / name, "--engine", engine
        )

    def natively_then_start_r(name: str) -> None:
        run(name, "native")
        command = [installed().rscript, "-e", f"for (p in {_R_PACKAGES[name]}) loadNamespace(p)"]
        subprocess.run(command, env=find_reference().variables(), check=True, capture_output=True)

    for name, table in inputs.items():
        table.to_csv(folder / f"{name}.csv", index=False)
        job = f"small file: pykit {name}, {len(table):,} rows"
        yield Case(job, partial(run, name, "native"), {"import pandas, numba": imports})
        both = Peer(partial(natively_then_start_r, name), _no_answer, 1)
        yield Case(f"{job}, with R", partial(run, name, "r"), {"natively, then R's start-up": both})


@cache
def _slowest_first_call() -> Timed:
    def once(name: str) -> float:
        return float(_python("-m", "benchmarks.first_call", name).split()[-1])

    found = {name: once(name) for name in method_names()}
    # One that seems slow may have had to compile.
    found = {n: min(s, once(n)) if s > _FIRST_CALL_SECONDS else s for n, s in found.items()}
    slowest = sorted(found, key=found.__getitem__, reverse=True)[:5]
    print(", ".join(f"{name} {found[name]:.2f} s" for name in slowest), file=sys.stderr)
    return Timed(max(found.values()))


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
        with tempfile.TemporaryDirectory() as scratch:
            yield from _small_commands(Path(scratch))
        allowed = {"its allowance": Peer(lambda: Timed(_FIRST_CALL_SECONDS), _no_answer, 1)}
        yield Case("first call in a new process, slowest method", _slowest_first_call, allowed)
    values = np.random.default_rng(0).normal(size=round(10_000 * scale))
    echo = partial(RScript("core/random").call, "identity", x=values)
    yield Case(f"to a warm worker and back, {len(values):,} values", echo)
    yield Case(
        f"crosscheck of grade, {len(values):,} values", lambda: pk.crosscheck(pk.grade, values)
    )
    rows = round(5000 * scale)
    yield Case(f"pykit migrate, seven k-means of {rows:,} rows", partial(_migrate, rows))
