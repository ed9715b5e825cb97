"""How a script is started, and how it may end."""

import json
import subprocess
import sys
import time

import psutil
import pytest

import pykit as pk
from pykit.bridge.setup.inventory import installed


@pytest.mark.r
def test_the_command_takes_arguments_sourced_files_and_the_users_own_r(tmp_path, python):
    (tmp_path / "half.R").write_text("# Halves\nhalf <- function(x) x / 2\n")
    script = 'source("half.R")\nn <- as.numeric(commandArgs(TRUE)[1])\ncat(half(n), runif(1) < 2)\n'
    (tmp_path / "a.R").write_bytes(
        f"\ufeff{script}tools::toTitleCase('so far')".replace("\n", "\r\n").encode()
    )
    own = installed().rscript
    done = python("-m", "pykit", "migrate", "a.R", "--out", "out", "--rscript", own, "--", "-6")
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("3 of 4 statements are Python and give R's results; 1 still runs")
    statements = json.loads((tmp_path / "out" / "summary.json").read_text())["statements"]
    assert [(s["file"], s["line"]) for s in statements[:3]] == [
        ("a.R", 1),
        ("half.R", 2),
        ("a.R", 2),
    ]
    assert python("out/analysis.py", "9", without_r=True).stdout == '4.5 TRUE[1] "So Far"\n'


@pytest.mark.r
def test_a_failing_script_is_ported_up_to_the_failure(tmp_path, python):
    (tmp_path / "a.R").write_text("x <- 2\nlibrary(absentA)\ny <- absentB::f(x)\n")
    done = python("-m", "pykit", "migrate", "a.R", "--out", "out")
    assert done.returncode == 2
    assert "line 2 of a.R" in done.stderr
    assert "pykit setup --r-package absentA --r-package absentB" in done.stderr
    assert "x = 2" in (tmp_path / "out" / "analysis.py").read_text()
    page = (tmp_path / "out" / "report.html").read_text()
    assert page.index("absentA") < page.index("1 of 1 statement")


@pytest.mark.r
@pytest.mark.parametrize(
    ("rest", "message"),
    [("y <- (", "could not read the rest"), ("repeat {}", "time limit of 6 s")],
)
def test_other_endings_keep_what_came_before(rest, message, migrated):
    migration = migrated(f"x <- 1\n{rest}\n", timeout=6)
    assert message in migration.failure and not migration.ok
    assert [step.python for step in migration.steps] == ["x = 1"]


@pytest.mark.r
def test_a_script_with_nothing_in_python_claims_nothing(migrated):
    migration = migrated("# only a comment\nlibrary(tools)\n")
    assert (migration.verdict, migration.ok, migration.needs_r) == ("not-checked", False, False)


@pytest.mark.r
def test_a_notebook_keeps_its_prose_and_its_options(migrated, tmp_path):
    migration = migrated(
        """
        ---
        title: "Stopping: a note"
        params:
          k: 3
        ---
        Some *prose*.

        ```{r setup, include=FALSE}
        knitr::opts_chunk$set(eval = FALSE)
        ```
        ```{r}
        stop("off by default")
        ```
        ```{python}
        1 / 0
        ```
        ```{r, eval = TRUE}
        #| error: true
        log("a")
        speed <- cars$speed * params$k
        ```
        The end.
        """,
        name="note.Rmd",
    )
    assert migration.ok
    assert [(s.line, s.state) for s in migration.steps if s.state != "dropped"] == [
        (1, "python"),
        (19, "r"),
        (20, "python"),
    ]
    import nbformat

    notebook = nbformat.read(migration.save(tmp_path / "out") / "analysis.ipynb", 4)
    nbformat.validate(notebook)
    assert notebook.cells[0].source == "# Stopping: a note\nSome *prose*."
    assert notebook.cells[-1].source == "The end."
    assert 'speed = cars["speed"] * params["k"]' in notebook.cells[-2].source


@pytest.mark.r
@pytest.mark.parametrize("words", [["migrate", "a.R"], ["compare", "a.R", "a.py"]])
def test_all_its_processes_end_when_pykit_is_killed(words, tmp_path):
    (tmp_path / "a.py").touch()
    (tmp_path / "a.R").write_text(f'file.create("{tmp_path}/started"); Sys.sleep(300)')
    command = [sys.executable, "-m", "pykit", *words, "--out", "out"]
    with subprocess.Popen(command, cwd=tmp_path) as process:
        while not (tmp_path / "started").exists() and process.poll() is None:
            time.sleep(0.05)
        children = psutil.Process(process.pid).children(recursive=True)
        process.kill()
    _, alive = psutil.wait_procs(children, timeout=10)
    assert children and all(one.status() == psutil.STATUS_ZOMBIE for one in alive)


def test_a_missing_script_and_a_missing_r_are_named(no_reference, tmp_path):
    with pytest.raises(pk.InputError, match="no script at"):
        pk.migrate(tmp_path / "a.R")
    (tmp_path / "a.R").write_text("1")
    with pytest.raises(pk.EngineError, match="pykit setup"):
        pk.migrate(tmp_path / "a.R")


@pytest.mark.r
def test_a_folder_and_draws_that_depend_on_the_data_are_not_frozen(migrated, tmp_path):
    def month(name, cells):
        (tmp_path / name).mkdir()
        (tmp_path / name / "d.csv").write_text(f"x\n{cells}\n")

    month("2024-01", "1\n2\n3")
    migration = migrated("""
        setwd(max(list.files(pattern = "^2024")))
        x <- read.csv("d.csv")$x
        set.seed(1)
        filled <- function(x) runmed(replace(x, is.na(x), rnorm(sum(is.na(x)))), 1)[1:3]
        y <- filled(x)
        z <- runif(1)
    """)
    assert [step.state for step in migration.steps] == ["python"] * 3 + ["r", "r", "python"]
    migration.save(tmp_path / "ported")
    month("2024-02", "4\nNA\n6")
    check = pk.compare_scripts(tmp_path / "script.R", tmp_path / "ported" / "analysis.py")
    assert check.ok and {"x", "y", "z"} == {one["name"] for one in check.variables}, check


@pytest.mark.r
def test_options_and_removals_bear_on_later_statements(migrated, tmp_path):
    (tmp_path / "d.csv").write_text("x,y\n1,2\n2,5\n3,4\n4,9\n")
    migration = migrated("""
        options(na.action = "na.exclude")
        d <- read.csv("d.csv")
        rest <- residuals(lm(y ~ x, d))
        total <- 5
        rm(total)
        if (!exists("total")) total <- 0
        n <- total + length(rest)
    """)
    states = ["r", "python", "r", "python", "dropped", "r", "python"]
    assert [step.state for step in migration.steps] == states
    migration.save(tmp_path / "ported")
    (tmp_path / "d.csv").write_text("x,y\n1,2\n2,NA\n3,4\n4,9\n")
    check = pk.compare_scripts(tmp_path / "script.R", tmp_path / "ported" / "analysis.py")
    assert check.ok and {"rest", "n"} <= {one["name"] for one in check.variables}, check


@pytest.mark.r
def test_nothing_is_said_to_agree_that_may_not(migrated):
    migration = migrated("""
        average <- function(x, n = length(x)) { x <- x[!is.na(x)]; sum(x) / n }
        a <- average(c(1, 2))
        b <- eval(str2lang("Sys.getpid()"))
        d <- b + 1
    """)
    _, a, b, d = migration.steps
    assert a.state == "r" and "default of n" in a.reason
    assert (d.state, d.verdict) == ("python", "not-checked") and "recorded result" in b.reason
    assert migration.conclusion().startswith("0 of 4")
