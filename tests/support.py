"""Running the command line, and R as an independent judge."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np

from pykit.bridge.environment import R_SCRIPTS, find_reference
from pykit.bridge.setup.inventory import installed
from pykit.bridge.worker.client import RScript


def run_pykit(*arguments, env=None, cwd=None):
    return subprocess.run(
        [sys.executable, "-m", "pykit", *map(str, arguments)],
        env={**os.environ, **(env or {})},
        cwd=cwd,
        capture_output=True,
        text=True,
    )


def r_functions(path):
    """The functions of any R file, such as a judge kept beside its test, run in the worker."""
    return RScript(os.path.relpath(Path(path).with_suffix(""), R_SCRIPTS))


def run_rscript(*arguments, cwd=None):
    return subprocess.run(
        [installed().rscript, *map(str, arguments)],
        env=find_reference().variables(),
        cwd=cwd,
        capture_output=True,
        text=True,
    )


def total_in_r(n):
    """0 + 1 + ... + (n - 1). Here so that other processes can import it."""
    probes = r_functions(Path(__file__).parent / "bridge" / "probes.R")
    return probes.call("total", x=np.arange(float(n))).item()
