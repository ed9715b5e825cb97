"""The page that shows a script beside its port."""

from __future__ import annotations

import shlex
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from pykit.migration.piece import R, Step
from pykit.report.pages import render_page


def write_report(steps: Sequence[Step], folder: Path, **context: object) -> None:
    causes: dict[str, list[Step]] = defaultdict(list)
    for step in steps:
        if step.state == R and not step.fault:
            causes[step.reason].append(step)
    page = render_page(
        Path(__file__).with_name("report.html"),
        steps=steps,
        quoted=shlex.quote,
        causes=sorted(causes.items(), key=lambda cause: -len(cause[1])),
        faults=[step for step in steps if step.fault],
        different=[step for step in steps if step.verdict == "different"],
        several_files=len({step.file for step in steps}) > 1,
        has_notebook=(folder / "analysis.ipynb").exists(),
        **context,
    )
    (folder / "report.html").write_text(page, encoding="utf-8")
