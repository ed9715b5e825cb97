import json

import pandas as pd
import pytest
from click.testing import CliRunner

from pykit.cli import app
from pykit.core.errors import InputError
from pykit.parity.crosscheck import Crosscheck
from tests.support import run_pykit
from tests.workflows.segment.surveys import planted

QUICK = ("--k", "2-4", "--permutations", "5", "--bootstraps", "2")


@pytest.fixture
def survey(tmp_path):
    frame = planted()[0].assign(id=range(300))
    frame.loc[4, frame.columns[:-1]] = None
    frame.to_csv(tmp_path / "survey.csv", index=False)
    return tmp_path / "survey.csv"


def invoke(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_the_files_and_what_is_printed(survey, tmp_path):
    out = tmp_path / "out"
    run = run_pykit("segment", survey, "--out", out)
    assert run.returncode == 0, run.stderr
    assert "it identifies respondents" in run.stdout
    assert "Engines: kmeans=native,silhouette=native (seed 1)" in run.stdout
    summary = json.loads((out / "summary.json").read_text())
    assert [summary[key] for key in ("rows", "rejected", "k", "beats_chance")] == [299, 1, 3, True]
    segments, scores = pd.read_csv(out / "segments.csv"), pd.read_csv(out / "scores.csv")
    assert list(segments) == ["row", "segment", "name"]
    assert segments["row"].tolist() == [row for row in range(1, 301) if row != 5]
    assert list(scores)[:3] == ["k", "silhouette", "sse"]
    assert scores["k"].tolist() == list(range(2, 9))
    assert pd.read_csv(out / "rejected.csv")["row"].tolist() == [5]

    invoke("segment", survey, "--out", tmp_path / "again")
    invoke("assign", out / "model.json", survey, "--out", tmp_path / "wave")
    for folder in ("again", "wave"):
        assert pd.read_csv(tmp_path / folder / "segments.csv").equals(segments)


def test_an_edited_spec_is_used_and_never_lost(survey, tmp_path):
    out, spec = tmp_path / "out", tmp_path / "out/spec.toml"
    invoke("segment", survey, "--out", out, *QUICK)
    edited = spec.read_text().replace("[variables.age]", "[variables.age]  # mine\ncluster = false")
    spec.write_bytes(content := b"\xef\xbb\xbf" + edited.replace("\n", "\r\n").encode())
    for _ in range(2):
        assert invoke("segment", survey, "--spec", spec, "--out", out, *QUICK).exit_code == 0
    assert "age" not in json.loads((out / "model.json").read_text())["spec"]["variables"]
    with pytest.raises(InputError, match=r"spec\.toml"):
        invoke("segment", survey, "--out", out, *QUICK)
    assert spec.read_bytes() == content


def test_assign_does_not_replace_the_models_own_results(survey, tmp_path):
    out = tmp_path / "out"
    invoke("segment", survey, "--out", out, *QUICK)
    run = run_pykit("assign", out / "model.json", survey, "--out", out)
    assert (run.returncode, run.stderr.count("\n")) == (2, 1)
    assert (out / "scores.csv").exists()


@pytest.mark.r
def test_check_exits_1_only_when_engines_differ(survey, tmp_path, monkeypatch):
    arguments = ("segment", survey, "--out", tmp_path / "out", "--check", *QUICK)
    run = invoke(*arguments)
    assert (run.exit_code, "kmeans on 299 rows: " in run.stdout) == (0, True)
    assert "Not checked: cleaning, coding" in run.stdout
    assert "Not checked" in (tmp_path / "out/report.html").read_text()
    monkeypatch.setattr(Crosscheck, "verdict", "different")
    assert invoke(*arguments).exit_code == 1
    assert "The engines differ" in (tmp_path / "out/report.html").read_text()
