"""What a port's statement draws, judged against the marks that R drew."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pykit.bridge.values import RValue
from pykit.parity.findings import Finding, mismatch


class Easel:
    """Watches matplotlib while a port runs."""

    def start(self) -> None:
        """A statement is about to run."""

    def drawn(self) -> Any:
        """What has been drawn since `start`."""
        return None

    @contextlib.contextmanager
    def aside(self) -> Iterator[None]:
        """Whatever is drawn in this block leaves no trace."""
        yield

    def save_picture(self, drawn: Any, path: Path) -> bool:
        """Save the figure that `drawn` is part of, as it is now. False if there is none."""
        return False


def judge_drawing(drawn: Any, marks: RValue | None) -> list[Finding]:
    """`marks` is what ``r_scripts/recorder/plots.R`` kept of the same statement."""
    return [] if marks is None else [mismatch("plot", "R drew something and Python did not")]
