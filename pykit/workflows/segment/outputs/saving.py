"""The files in a result folder."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

import pykit
from pykit.core.errors import InputError
from pykit.report.folders import check_folder, result_folder
from pykit.report.writers import write_csv, write_json
from pykit.survey.raking.rake import effective_size
from pykit.workflows.segment.codebook.spec_file import spec_text
from pykit.workflows.segment.outputs.report import assignment_page, segmentation_page

if TYPE_CHECKING:
    from pykit.workflows.segment.assign import Assignment
    from pykit.workflows.segment.result import Segmentation

SUMMARY_VERSION = 1
_SHARED = ["segments.csv", "cleaning.csv", "rejected.csv", "summary.json", "report.html"]


def check_segmentation_folder(folder: str | os.PathLike[str], *, writes_spec: bool) -> None:
    own = ["scores.csv", "portraits.csv", "model.json", *["spec.toml"] * writes_spec]
    check_folder(folder, _SHARED + own, command="segment")


def check_assignment_folder(folder: str | os.PathLike[str]) -> None:
    if (Path(folder).expanduser() / "model.json").exists():
        raise InputError(
            f"{folder} holds a model.json, whose results these would replace; choose another --out"
        )
    check_folder(folder, [*_SHARED, "shares.csv"], command="assign")


def save_segmentation(result: Segmentation, folder: str | os.PathLike[str]) -> None:
    every_k = {k: result.portraits_for(k) for k in result.scores["k"]}
    tables = {
        "segments": result.to_frame(),
        "sizes": result.segments,
        "scores": result.scores,
        "portraits": result.portraits,
        "portraits_by_k": pd.concat(every_k, names=["k"]).reset_index(0),
        "contrasts": result.contrasts,
        "variables": result.variables,
        "cleaning": result.cleaning,
        "rejected": result.rejected,
        "margins": result.margins if len(result.margins) else None,
        "layers": result.layers,
        "comparison": result.comparison,
    }
    score = result._first.score
    summary = {
        **_summary(result),
        "k": result.k,
        "reason": result.reason,
        "silhouette": score["silhouette"],
        "chance_silhouette": score["chance"],
        "beats_chance": result.beats_chance,
        "effective_rows": effective_size(result.weights),
        "resampled_rows": result.spec.resample,
        "sampled": result.sampled,
        "segments": result.segments.to_dict("records"),
        "settings": result.settings,
        "engine": result.engines[result.settings["method"]],
        "engines": result.engines,
        "versions": result.versions,
        "checks": {title: check.verdict for title, check in result.checks.items()},
    }
    page = segmentation_page(result)
    with result_folder(folder, command="segment") as staging:
        _write(staging, tables, summary, page)
        write_json(result.model.to_dict(), staging / "model.json")
        (staging / "spec.toml").write_bytes(spec_text(result.spec).encode())


def save_assignment(result: Assignment, folder: str | os.PathLike[str]) -> None:
    check_assignment_folder(folder)
    tables = {
        "segments": result.to_frame(),
        "shares": result.shares,
        "cleaning": result.cleaning,
        "rejected": result.rejected,
    }
    summary = {
        **_summary(result),
        "k": len(result.shares),
        "shares": result.shares.to_dict("records"),
        "unseen": result.unseen.to_dict("records"),
        "versions": {"pykit": pykit.__version__},
    }
    page = assignment_page(result)
    with result_folder(folder, command="assign") as staging:
        _write(staging, tables, summary, page)


def _summary(result: Segmentation | Assignment) -> dict[str, Any]:
    return {
        "version": SUMMARY_VERSION,
        "source": result.source,
        "synthetic": result.synthetic,
        "rows": len(result.labels),
        "rejected": len(result.rejected),
        "input_rows": len(result.labels) + len(result.rejected),
        "findings": [finding.text for finding in result.findings()],
    }


def _write(
    folder: Path, tables: dict[str, pd.DataFrame | None], summary: dict[str, Any], page: str
) -> None:
    for name, table in tables.items():
        if table is not None:
            write_csv(table, folder / f"{name}.csv")
    write_json(summary, folder / "summary.json")
    (folder / "report.html").write_text(page, encoding="utf-8")
