"""`pykit demo`."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import pykit as pk
from pykit.cli import options


@click.command("demo")
@options.out
def command(out: Path) -> None:
    """Port an R script, and run both papers' workflows on synthetic data."""
    from pykit.bridge.environment import R_SCRIPTS, find_reference
    from pykit.report.folders import check_folder

    demos: dict[str, tuple[str, Callable[[], Any]]] = {
        "migrate": ("An R script, ported and proven", lambda: pk.migrate(R_SCRIPTS / "demo.R")),
        "flow": ("Bicycle flow control", lambda: pk.flow_control(pk.synthetic_trips())),
        "segment": ("Car-buyer segmentation, on synthetic data", _segment_by_needs),
    }
    if find_reference() is None:
        del demos["migrate"]
        print("After `pykit setup` the demo also ports an R script.\n")
    for name in demos:
        check_folder(out / name, ["report.html", "summary.json"], command=name)
    for name, (title, run) in demos.items():
        print(title)
        result = run()
        result.save(out / name)
        print(f"{result.headline()}\nOpen {out / name / 'report.html'}\n")


def _segment_by_needs() -> Any:
    """What buyers want makes the segments, and who they are describes them."""
    from pykit.workflows.segment.synthetic import NEEDS

    survey = pk.synthetic_survey(5000, full=True, needs=True)
    described = survey.columns.drop(["respondent_id", *NEEDS])
    return pk.segment(survey, spec={"variables": {name: {"cluster": False} for name in described}})
