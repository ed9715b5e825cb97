"""Each vignette runs from top to bottom. Its own cells assert what its prose claims."""

from pathlib import Path

import jupytext
import nbclient
import pytest

FOLDER = Path(__file__).parents[1] / "vignettes"


@pytest.mark.r
@pytest.mark.parametrize("path", sorted(FOLDER.glob("[0-9]*.md")), ids=lambda path: path.stem)
def test_vignette_runs_and_draws(path):
    notebook = nbclient.execute(jupytext.read(path), cwd=FOLDER, timeout=600)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)
