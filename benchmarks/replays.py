"""Does the default advice help? python -m benchmarks.replays FILE...

Prints the replay's counts for the second half of each file's days; the plan's constants were
chosen on first halves. Besides the Divvy, Shanghai and Jersey City files that the tests read,
docs/flow-control.md uses these from GitHub (repository, commit, path):

- Boston: abhishekpatel47/HUBWAY, 8b5d4e3b6717b25decff18c4103fdd8dba9f9705,
  201501-hubway-tripdata.csv
- Edinburgh: stephanieboyle/bike_hire_shiny_app, 765662a6f790b9247221892153e1835ce8a17c8d,
  raw_data/05.csv (May 2019, with --timezone Europe/London)
- Chicago, April 2020: nsaraceni/Portfolio, 6c24f8513ca4b156b92043ec514518ec843c0f23,
  202004-divvy-tripdata.zip
"""

from __future__ import annotations

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

import pykit as pk
from pykit.workflows.flow.replay.replay import Replay

RESPONSES = (0.1, 0.2, 0.3, 0.4, 0.5)


def second_half(path: Path, *, seeds: int, **options: Any) -> tuple[int, pd.DataFrame]:
    """The trips of those days, and the replay's table by policy and response."""
    flow = pk.flow_control(path, engine="native", response=0, **options)
    run = replace(flow._run, settings=replace(flow._run.settings, response=RESPONSES, seeds=seeds))
    days = run.periods.starts()[: run.next_period].normalize()
    first = int(days.searchsorted(days.unique()[days.nunique() // 2]))
    replay = Replay.of(run, flow._history.pieces, flow._history.zone)
    table = replay.compare(seeds, both=False, first=first)
    return int(run.planner.checkouts[first:].sum()), table.set_index(["policy", "response"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--seeds", type=int, default=10)
    for name in ("--trigger", "--stock", "--timezone"):
        parser.add_argument(name, default=argparse.SUPPRESS)
    options = vars(parser.parse_args())
    shares = " | ".join(f"incentives, {share:.0%}" for share in RESPONSES)
    print(f"| file | trips | unmet | trucks | moved | {shares} | worst run |\n|---|{'--:|' * 10}")
    for path in options.pop("files"):
        trips, table = second_half(path, **options)
        unmet = table["unmet_checkouts"]["no control", 0]
        change = table.filter(like="unmet") / max(unmet, 1) - (unmet > 0)
        cells = [
            f"{path.name} | {trips:,} | {unmet:,.0f}",
            f"{change['unmet_checkouts']['trucks', 0]:+.0%}",
            f"{table['bikes_moved']['trucks', 0] / trips:.1%}",
            *(f"{mean:+.1%}" for mean in change["unmet_checkouts"]["incentives"]),
            f"{change['unmet_checkouts_high']['incentives'].max():+.1%}",
        ]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
