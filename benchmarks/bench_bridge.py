"""A data frame to R and back, against rpy2's own pandas2ri."""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import pykit as pk
from benchmarks.harness import Case, Peer
from pykit.bridge.environment import find_reference

# rpy2 lives in the reference environment, so the peer runs there, and makes a trip for each line
# that it reads. It borrows pandas from a folder of its own, as that environment has none.
_PEER = """
import json, sys
sys.path.append(sys.argv[2])
import pandas as pd
from rpy2 import robjects
from rpy2.robjects import pandas2ri

frame = pd.read_json(sys.argv[1], orient="table", precise_float=True)
frame = frame.reset_index(drop=True).astype({"name": object})
echo = robjects.r("function(d) d")
for line in sys.stdin:
    with (robjects.default_converter + pandas2ri.converter).context():
        back = echo(frame)
    print(json.dumps([*back.shape, float(back["x"].sum())]), flush=True)
"""


def synthetic_frame(rows: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "x": rng.normal(size=rows).round(8),
            "y": rng.normal(size=rows).round(8),
            "count": rng.integers(0, 1000, rows),
            "flag": rng.random(rows) < 0.5,
            "group": pd.Categorical(rng.choice(list("abcdefgh"), rows)),
            "name": rng.choice([f"station {i}" for i in range(1000)], rows),
        }
    )


def cases(scale: float) -> Iterator[Case]:
    frame, reference = synthetic_frame(round(1_000_000 * scale)), find_reference()
    assert reference, "run `pykit setup`"
    with tempfile.TemporaryDirectory() as folder:
        pip = [sys.executable, "-m", "pip", "--python", reference.python, "install", "-q"]
        subprocess.run(
            [*pip, "--no-compile", "--target", folder, "pandas<3", "numpy<2"], check=True
        )
        frame.to_json(Path(folder, "frame.json"), orient="table", double_precision=15)
        with subprocess.Popen(
            [reference.python, "-c", _PEER, Path(folder, "frame.json"), folder],
            env=reference.variables(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as peer:

            def through_pandas2ri() -> list[float]:
                print(file=peer.stdin, flush=True)
                return json.loads(peer.stdout.readline())

            def agrees(ours: pd.DataFrame, theirs: list[float]) -> bool:
                return ours.equals(frame) and np.allclose([*ours.shape, ours["x"].sum()], theirs)

            through_pandas2ri()  # neither side's start-up is timed
            pk.r.run("NULL")
            yield Case(
                f"a frame of {len(frame):,} rows to R and back",
                lambda: pk.r.call("identity", frame),
                {"rpy2's pandas2ri": Peer(through_pandas2ri, agrees, target=2)},
            )
