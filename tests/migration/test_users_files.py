"""Only the script itself changes the user's files. Its unproven port never does."""

import pandas as pd
import pytest

import pykit as pk

pytestmark = pytest.mark.r


@pytest.fixture
def work(tmp_path):
    (tmp_path / "work").mkdir()
    (tmp_path / "count.csv").write_text("n\n1\n")
    return tmp_path / "work"


def passes_its_tests(migration, folder):
    check = pk.PortCheck(migration.save(folder))
    for statement in check.statements:
        check.assert_agrees(statement)


def test_paths_that_are_written_out(migrated, tmp_path, work):
    migration = migrated(
        f"""
        old <- read.csv("../count.csv")
        write.csv(old + 1, "../count.csv", row.names = FALSE)
        cat("once\\n", file = "{tmp_path}/log.txt", append = TRUE)
        write.dcf(old, "{tmp_path}/notes.dcf", append = TRUE)
        """,
        workdir=work,
    )
    assert [step.state for step in migration.steps] == ["python"] * 3 + ["r"] and migration.ok
    passes_its_tests(migration, tmp_path / "ported")
    assert pd.read_csv(tmp_path / "count.csv")["n"].tolist() == [2]
    assert (tmp_path / "log.txt").read_text() == "once\n"
    assert (tmp_path / "notes.dcf").read_text().count("n:") == 1


@pytest.mark.parametrize("folder", ["dirname(getwd())", 'Sys.getenv("RESULTS")'])
def test_paths_that_are_computed(folder, migrated, tmp_path, work, monkeypatch):
    monkeypatch.setenv("RESULTS", str(tmp_path))
    migration = migrated(
        f"""
        at <- function(name) paste0({folder}, "/", name)
        old <- read.csv(at("count.csv"))
        write.csv(old + 1, at("count.csv"), row.names = FALSE)
        logged <- function(n) {{ cat("once\\n", file = at("log.txt"), append = TRUE); n }}
        m <- sqrt(logged(4))
        unlink(at("notes.dcf"))
        write.dcf(old, at("notes.dcf"), append = TRUE)
        {{ png(at("page%d.png")); cpgram(lh); invisible(dev.off()) }}
        """,
        workdir=work,
    )
    states = [(step.state, step.verdict) for step in migration.steps]
    assert states == [("python", "identical")] * 3 + [("r", "identical")] * 5
    passes_its_tests(migration, tmp_path / "ported")
    assert pd.read_csv(tmp_path / "count.csv")["n"].tolist() == [2]
    assert (tmp_path / "log.txt").read_text() == "once\n"
    assert (tmp_path / "notes.dcf").read_text().count("n:") == 1


def test_text_that_is_only_tried_as_a_path_is_not_stored(migrated, tmp_path, monkeypatch):
    monkeypatch.setenv("KEY", "synthetic-key")
    migration = migrated('found <- file.exists(path.expand(Sys.getenv("KEY")))\n')
    stored = migration.save(tmp_path / "ported") / "recorded" / "statements.json"
    assert "synthetic-key" not in stored.read_text()


def test_a_file_that_only_another_program_writes(migrated, tmp_path, work, monkeypatch, python):
    asked = "from pykit.migration.prove.judge.confinement import *; print(confine_to(Path.cwd()))"
    if python("-c", asked, cwd=work).stdout == "False\n":
        pytest.skip("this system has no Landlock")
    monkeypatch.setenv("RESULTS", str(tmp_path))
    migration = migrated("system('echo once >> \"$RESULTS\"/log.txt')\nx <- 2\n", workdir=work)
    assert migration.ok and (tmp_path / "log.txt").read_text() == "once\n"


def test_here_starts_from_a_project_above_the_script(migrated, tmp_path):
    (tmp_path / "code").mkdir()
    (tmp_path / "study.Rproj").write_text("Version: 1.0\n")
    (tmp_path / "d.csv").write_text("x\n1\n3\n")
    code = 'd <- read.csv(here::here("d.csv"))\nrunmed(read.csv(here::here("d.csv"))$x, 1)[1]'
    migration = migrated(code, "code/script.R")
    assert migration.ok and 'base.read_csv("../d.csv")' in migration.code
