"""A Jupyter notebook with the prose of an .Rmd or .qmd and the Python of its chunks."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pykit.migration.record.recording import Recording

_HEADER = re.compile(r"\s*---[ \t]*\n(.*?)\n(?:---|\.\.\.)[ \t]*\n?", re.DOTALL)


def write_notebook(
    recording: Recording, opening: str, passages: Sequence[tuple[int, str]], path: Path
) -> None:
    """`passages` are the port's code and comments, each with its line in the notebook."""
    lines, cells, done = recording.text.split("\n"), [], 0
    for start, end in [*(recording.chunks or ()), (len(lines) + 1, len(lines))]:
        prose = "\n".join(lines[done : start - 1])
        cells.append(("markdown", prose if done else _titled(prose)))
        if not done:
            cells.append(("code", opening))
        cells.append(("code", "\n".join(text for line, text in passages if done < line <= end)))
        done = end
    filled = [(kind, text.strip("\n")) for kind, text in cells if text.strip()]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {
        "cells": [_cell(number, *cell) for number, cell in enumerate(filled)],
        "metadata": {"kernelspec": kernel},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    path.write_text(json.dumps(notebook, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def _titled(prose: str) -> str:
    """With the YAML header's title as a heading, in the header's place."""
    if not (header := _HEADER.match(prose)):
        return prose
    title = re.search(r"""^title\s*:\s*(["']?)(.+)\1\s*$""", header[1], re.MULTILINE)
    return (f"# {title[2]}\n" if title else "") + prose[header.end() :]


def _cell(number: int, kind: str, text: str) -> dict[str, Any]:
    cell = {"id": f"cell-{number}", "cell_type": kind, "metadata": {}}
    cell["source"] = text.splitlines(keepends=True)
    return cell | ({"execution_count": None, "outputs": []} if kind == "code" else {})
