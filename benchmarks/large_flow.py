"""Time `pykit flow` on a city's month of synthetic trips: python -m benchmarks.large_flow

The full size needs about 7 GB of scratch space.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from pykit.report.writers import write_csv
from pykit.workflows.flow.synthetic import synthetic_batches
from pykit.workflows.flow.warmup import warm

TARGET_SECONDS, TARGET_GIGABYTES = 60, 4
TARGET_CSV_OVER_PARQUET = 1.3


def generate(path: Path, trips: int, days: int) -> None:
    batches = synthetic_batches(trips, days=days, seed=1)
    if path.suffix == ".csv":
        write_csv(batches, path)
        return
    first = pa.Table.from_pandas(next(batches))
    with pq.ParquetWriter(path, first.schema, use_dictionary=False) as writer:
        writer.write_table(first)
        for batch in batches:
            writer.write_table(pa.Table.from_pandas(batch))


def run_command(path: Path, out: Path) -> tuple[float, float]:
    """The seconds and the peak resident gigabytes of the whole command."""
    command = [sys.executable, "-m", "pykit", "flow", str(path), "--out", str(out)]
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"pykit flow failed on {path}")
    unit = 1 if sys.platform == "darwin" else 1024
    return time.perf_counter() - started, usage.ru_maxrss * unit / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trips", type=int, default=36_000_000)
    parser.add_argument("--days", type=int, default=31)
    parser.add_argument("--formats", nargs="+", default=["parquet", "csv"])
    parser.add_argument("--keep", type=Path, help="keep inputs and results here, and reuse inputs")
    options = parser.parse_args()
    warm()
    passed, times = True, {}
    print("| input | trips | time | peak memory | report.html |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for ending in options.formats:
            path = folder / f"synthetic_{options.trips}_{options.days}.{ending}"
            if not path.exists():
                generate(path, options.trips, options.days)
            seconds, gigabytes = run_command(path, folder / "results")
            page = (folder / "results" / "report.html").stat().st_size / 1e6
            figures = f"{seconds:.1f} s | {gigabytes:.2f} GB | {page:.1f} MB"
            print(f"| {ending} | {options.trips:,} | {figures} |", flush=True)
            times[ending] = seconds
            if ending == "parquet":
                passed = seconds < TARGET_SECONDS and gigabytes < TARGET_GIGABYTES
    if {"csv", "parquet"} <= times.keys():
        ratio = times["csv"] / times["parquet"]
        print(f"\nCSV takes {ratio:.2f} × Parquet's time; the target is {TARGET_CSV_OVER_PARQUET}")
        passed &= ratio <= TARGET_CSV_OVER_PARQUET
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
