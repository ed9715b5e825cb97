"""`pykit demo`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pykit.cli.options import Out


def command(out: Out) -> None:
    """Run both papers' workflows on synthetic data."""
    import pykit as pk
    from pykit.report.folders import check_folder

    demos: dict[str, tuple[str, Callable[[], Any]]] = {
        "flow": (
            "Bicycle flow control",
            lambda: pk.flow_control(pk.synthetic_trips(), simulate=True),
        ),
        "segment": ("Car-buyer segmentation", lambda: pk.segment(pk.synthetic_survey())),
    }
    for name in demos:
        check_folder(out / name, ["report.html", "summary.json"], command=name)
    for name, (title, run) in demos.items():
        print(f"{title}, on synthetic data")
        result = run()
        result.save(out / name)
        print(f"{result.headline()}\nOpen {out / name / 'report.html'}\n")
