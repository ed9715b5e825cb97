"""released/ is a folder as `pykit migrate` of release 0.1.0 wrote it, from synthetic data."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import pykit as pk


@pytest.fixture
def folder(tmp_path):
    copy = shutil.copytree(Path(__file__).with_name("released"), tmp_path / "ported")
    for path in copy.glob("*.py.txt"):
        path.rename(path.with_suffix(""))
    return copy


def test_its_tests_still_pass_and_still_tell_a_change(folder, python):
    assert "6 passed" in python("-m", "pytest", "-q", folder, without_r=True).stdout
    with pytest.raises(AssertionError, match="differs from the recording"):
        pk.RecordedResults(folder / "recorded").assert_agrees("groups", np.arange(12) % 2)


def test_a_newer_format_is_refused_by_name(folder):
    index = folder / "data" / "index.json"
    index.write_text(json.dumps(json.loads(index.read_text()) | {"format": 2}))
    with pytest.raises(pk.InputError, match="has format 2"):
        pk.SavedInputs(folder / "data")
