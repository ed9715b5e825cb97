"""What every workflow records about a run, and the folder that it saves."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from pykit.core.progress import Task
from pykit.report.folders import result_folder
from pykit.report.writers import write_csv, write_json
from pykit.workflows.checks import Checks
from pykit.workflows.engines import Engines

SUMMARY_VERSION = 2


@dataclass(frozen=True, kw_only=True, eq=False)
class Record:
    """The facts that open every summary.json and close every page.

    `sources` are the names to show; `inputs` are the files read, which saving must not replace.
    `rows` were used, and `rejected` counts the others by reason.
    """

    command: str
    sources: Sequence[str]
    inputs: Sequence[Path]
    rows: int
    rejected: Mapping[str, int]
    findings: Sequence[str]
    settings: Mapping[str, Any]
    engines: Engines
    checks: Checks = field(default_factory=Checks)
    synthetic: bool = False

    def summary(self) -> dict[str, Any]:
        rejected = sum(self.rejected.values())
        return {
            "version": SUMMARY_VERSION,
            "command": self.command,
            "sources": list(self.sources),
            "synthetic": self.synthetic,
            "input_rows": self.rows + rejected,
            "rows": self.rows,
            "rejected": rejected,
            "rejected_by_reason": self.rejected,
            "findings": list(self.findings),
            "engine": self.engines.used.get(self.engines.main),
            "engines": self.engines.used,
            "verdict": self.checks.verdict,
            "checks": {part: check.verdict for part, check in self.checks.items()},
            "not_checked": self.checks.not_checked,
            "settings": self.settings,
            "versions": self.engines.versions,
        }


def paths_among(*arguments: Any) -> list[Path]:
    """Those of a run's arguments that name files, for `Record.inputs`."""
    named = (each for each in arguments if isinstance(each, str | PathLike))
    return [Path(each).expanduser().absolute() for each in named]


def save_run(
    folder: str | PathLike[str],
    record: Record,
    *,
    page: str,
    summary: Mapping[str, Any],
    tables: Mapping[str, pd.DataFrame | Iterable[pd.DataFrame] | None],
    files: Mapping[str, Callable[[Path], object]] | None = None,
) -> Path:
    """Write report.html, summary.json, NAME.csv for each table, and `files`, all or none.

    `summary` holds the workflow's own keys. Each of `files` is written by its function.
    """
    common = record.summary()
    if reused := common.keys() & summary.keys():
        raise ValueError(f"{sorted(reused)} already have a meaning in every summary")
    with (
        Task("Saving"),
        result_folder(folder, command=record.command, inputs=record.inputs) as staging,
    ):
        for name, table in tables.items():
            if table is not None:
                write_csv(table, staging / f"{name}.csv")
        for name, write in (files or {}).items():
            write(staging / name)
        write_json({**common, **summary}, staging / "summary.json")
        (staging / "report.html").write_text(page, encoding="utf-8")
    return Path(folder).expanduser()
