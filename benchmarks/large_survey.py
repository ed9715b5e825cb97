"""Time `pykit segment` on a large synthetic survey: python -m benchmarks.large_survey"""

from __future__ import annotations

import argparse
import json
import resource
import sys
import tempfile
import time
from pathlib import Path

import pykit as pk
from benchmarks.bench_survey import run_command, without_duplicates
from pykit.report.writers import write_csv

MOST_SECONDS, MOST_GIGABYTES = 60, 4


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--no-duplicates", action="store_true", help="give ages to the day")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        file, out = Path(scratch) / "survey.csv", Path(scratch) / "out"
        survey = pk.synthetic_survey(options.rows, full=True)
        write_csv(without_duplicates(survey) if options.no_duplicates else survey, file)
        started = time.perf_counter()
        run_command("segment", file, "--out", out)
        seconds = time.perf_counter() - started
        summary = json.loads((out / "summary.json").read_text(encoding="utf-8"))
    unit = 1 if sys.platform == "darwin" else 1024
    gigabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * unit / 1e9
    print(f"{summary['rows']:,} synthetic rows from CSV: {seconds:.1f} s, {gigabytes:.2f} GB")
    print(f"k = {summary['k']}; sampled: {summary['sampled']}")
    sys.exit(seconds > MOST_SECONDS or gigabytes > MOST_GIGABYTES)


if __name__ == "__main__":
    main()
