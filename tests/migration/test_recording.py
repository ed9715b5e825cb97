import json

import numpy as np
import pandas as pd
import psutil
import pytest

import pykit as pk
from pykit.bridge.setup.inventory import installed
from tests.support import run_pykit, run_rscript

pytestmark = pytest.mark.r


def places(migration):
    return [(step.function, step.call.site.line) for step in migration.steps]


def test_calls_count_wherever_the_script_makes_them(migrated, tmp_path):
    (tmp_path / "helpers.R").write_text("tree <- function(d) {\n  hclust(d, 'average')\n}\n")
    migration = migrated("""x <- as.matrix(iris[1:4])
for (k in 2:3) {
  a <- stats::kmeans(x, k)
  b <- stats::kmeans(x, k)
}
fits <- lapply(4, kmeans, x = x)
fit <- function(rows) {
  cluster::pam(rows, 2)
}
best <- fit(x)
source("helpers.R")
groups <- x |>
  dist() |>
  tree() |>
  cutree(3)
components <- prcomp(x)
failed <- try(kmeans(x, 1000), silent = TRUE)
do.call(kmeans, list(x, 2))
if (sys.nframe() == 0) z <- scale(x)
""")
    assert places(migration) == [
        *[("kmeans", 3), ("kmeans", 4)] * 2,
        *[("kmeans", 6), ("pam", 8), ("dist", 13), ("hclust", 2), ("cutree", 15)],
        *[("kmeans", 18), ("scale", 19)],
    ]
    assert migration.ok
    assert "best = pk.kmedoids(x, 2," in migration.code
    assert "# helpers.R line 2: hclust(d, 'average')" in migration.code


def test_recording_changes_no_result_and_no_random_number(migrated, tmp_path):
    migration = migrated(
        """set.seed(3)
fit <- kmeans(matrix(rnorm(200), 100), sample(3:6, 1), nstart = 3)
print(fit)
print(hclust(dist(fit$centers)))
print(hclust(dist(rnorm(9), sample(c("man", "euc"), 1)), sample(c("single", "average"), 1))$height)
print(cluster::clara(iris[1:4], 3, rngR = TRUE)$i.med)
print(list(runif(2), ls(all.names = TRUE), search(), commandArgs(TRUE)))
""",
        args=["two words", "--flag"],
    )
    plain = run_rscript(tmp_path / "analysis.R", "two words", "--flag")
    assert (migration.save(tmp_path / "out") / "r-output.txt").read_text() == plain.stdout
    assert migration.ok


@pytest.mark.parametrize("start", ["", "RNGversion('3.5.0'); set.seed(1)", "set.seed(1); rnorm(5)"])
def test_any_random_state_is_reproduced(start, migrated, tmp_path, run_generated):
    migration = migrated(f"""{start}
for (i in 1:40) {{
  rows <- iris[sample(150, 60), 1:4]
  fit <- kmeans(rows, 5)
}}
""")
    assert (migration.ok, len(migration.steps)) == (True, 40)
    assert len(migration.code.splitlines()) < 30
    assert run_generated(migration.save(tmp_path / "ported")).returncode == 0


def test_a_loop_that_feeds_itself_stays_short(migrated, tmp_path, run_generated):
    migration = migrated("""x <- scale(iris[1:4])
centres <- x[1:3, ]
for (i in 1:30) centres <- suppressWarnings(kmeans(x, centres, 1, algorithm = "Lloyd"))$centers
""")
    assert migration.ok
    assert migration.code.count("pk.kmeans") == 1
    assert run_generated(migration.save(tmp_path / "ported")).returncode == 0


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        ("dist(x, 'canberra')", "canberra"),
        ("cluster::pam(x, 2, variant = 'faster')", "nstart|variant"),
        ("cluster::daisy(x, 'gower', type = list(logratio = 1))", "type"),
        ("dbscan::dbscan(x, 1, approx = 0.5)", "approx = 0.5"),
        ("RNGkind('Wichmann-Hill'); kmeans(x, 2)", "Wichmann-Hill"),
        ("cutree(as.hclust(cluster::agnes(x)), 2)", "hclust"),
    ],
)
def test_an_argument_that_is_not_honoured_makes_the_call_unsupported(call, reason, migrated):
    migration = migrated(f"x <- iris[1:4]\n{call}")
    table = migration.to_frame()
    assert table["verdict"].tolist() == ["unsupported"]
    assert table["reason"].str.contains(reason).all()
    assert (migration.verdict, migration.ok) == ("not-checked", False)


def test_awkward_paths_line_ends_names_and_habits(migrated, tmp_path, run_generated):
    code = """\ufeffrm(list = ls())
数据 <- data.frame(
  `=1+1` = c(1.5, NA, 3, 4), ok = c(TRUE, NA, FALSE, TRUE), check.names = FALSE,
  label = factor(c('"); stop("', "=1+1", "NA", "'北京\\n")), grade = ordered(c("", "b", NA, "b"))
)
dir.create("inner"); setwd("inner")
class <- cluster::daisy(数据) # \"\"\" {} \\
pk <- hclust(class)
my.var <- cutree(pk, 2); my_var <- cutree(pk, 3)
`2 be` <- scale(1:5); l <- dist(`2 be`)
closeAllConnections(); rm(list = ls(all.names = TRUE))
None <- dist(1:3)
quit(save = "no")
dist(1:4)
"""
    migration = migrated(code.replace("\n", "\r\n"), "我的 分析/旧 脚本.R")
    assert (migration.ok, len(migration.steps)) == (True, 7)
    assert "quit at line 13" in migration.headline()
    folder = migration.save(tmp_path / "输出 folder")
    assert run_generated(folder).returncode == 0
    saved = pk.SavedInputs(folder / "data")["数据"]
    pd.testing.assert_frame_equal(saved, migration.program.prepared["数据"].value)
    assert not any(
        cell.strip('"').startswith("=")
        for line in (folder / "data" / "数据.csv").read_text("utf-8-sig").splitlines()
        for cell in line.split(",")
    )


@pytest.mark.parametrize("name", ["notes.Rmd", "notes.qmd"])
def test_notebook_chunks_run_with_their_own_line_numbers(name, migrated):
    migration = migrated(
        """---
title: dist(1:9)
---
```{r setup, include=FALSE}
knitr::opts_chunk$set(
  echo = TRUE)
d <- dist(1:5)
```
```{r, eval=FALSE}
stop("not run")
```
```{r}
#| eval: false
stop("not run")
```
```{python}
import os
```
```r
stop("only shown")
```
```{r tree}
h <- hclust(d)
```
""",
        name,
    )
    assert (migration.ok, places(migration)) == (True, [("dist", 7), ("hclust", 23)])


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("f <- function() {\n  stop('no luck')\n}\nf()", "line 3 of analysis.R: no luck"),
        ("library(absent.pkg)", "line 2 .*pykit setup --r-package absent.pkg"),
        ("require(absent.pkg)\nits_function()", "line 3 .*--r-package absent.pkg"),
        ("x <- c(1,\n 2))", "line 3 .*unexpected"),
        ("quit(status = 3)", "line 2 .*exit status 3"),
    ],
)
def test_a_failing_script_keeps_its_calls_and_names_the_line(rest, message, migrated):
    migration = migrated(f"d <- dist(1:3)\n{rest}\n")
    assert (migration.ok, migration.verdict) == (False, "identical")
    assert pd.Series([migration.failure]).str.contains(message).all(), migration.failure


def test_an_endless_loop_ends_at_the_time_limit(tmp_path):
    script = tmp_path / "endless.R"
    script.write_text("d <- dist(1:3)\ncat(Sys.getpid())\nflush(stdout())\nrepeat NULL\n")
    done = run_pykit("migrate", script, "--out", tmp_path / "out", "--timeout", 5)
    assert (done.returncode, "line 4" in done.stderr, "--timeout" in done.stderr) == (2, True, True)
    assert len(json.loads((tmp_path / "out" / "summary.json").read_text())["calls"]) == 1
    assert not psutil.pid_exists(int((tmp_path / "out" / "r-output.txt").read_text()))


def test_the_command_with_the_users_own_r(tmp_path):
    (tmp_path / "work").mkdir()
    (tmp_path / "work" / ".Rprofile").write_text("rows <- 6\n")
    script = tmp_path / "a.R"
    script.write_text("plot(hclust(dist(seq_len(rows) ^ as.numeric(commandArgs(TRUE)[2]))))\n")
    done = run_pykit(
        *("migrate", script, "--out", tmp_path / "out", "--workdir", tmp_path / "work"),
        *("--rscript", installed().rscript, "--", "--power", 2),
        env={"PYKIT_HOME": str(tmp_path / "nothing"), "PYKIT_REFERENCE_PYTHON": ""},
    )
    assert done.returncode == 0, done.stderr
    summary = json.loads((tmp_path / "out" / "summary.json").read_text())
    assert [(c["function"], c["line"], c["verdict"]) for c in summary["calls"]] == [
        ("dist", 1, "identical"),
        ("hclust", 1, "identical"),
    ]
    assert summary["unsupported"] == []
    saved = pk.SavedInputs(tmp_path / "out" / "data")["rows"]
    np.testing.assert_array_equal(saved.iloc[:, 0], np.arange(1, 7) ** 2)
    assert (tmp_path / "out" / "plots" / "plots-1.pdf").read_bytes().startswith(b"%PDF")
    assert [path.name for path in (tmp_path / "work").iterdir()] == [".Rprofile"]


def test_a_script_with_nothing_to_record_claims_nothing(migrated, tmp_path):
    migration = migrated("print(mean(1:3))")
    folder = migration.save(tmp_path / "out")
    assert (migration.ok, migration.verdict) == (False, "not-checked")
    assert "Nothing was checked" in (folder / "report.html").read_text()
    assert not (folder / "test_analysis.py").exists()


def test_missing_script_and_missing_r_are_named(no_reference, tmp_path):
    done = run_pykit("migrate", tmp_path / "absent.R", "--out", tmp_path / "out")
    assert (done.returncode, done.stderr.count("\n"), "absent.R" in done.stderr) == (2, 1, True)
    (tmp_path / "a.R").touch()
    with pytest.raises(pk.EngineError, match=r"pykit setup.*--rscript"):
        pk.migrate(tmp_path / "a.R")


@pytest.mark.browser
def test_the_report_shows_the_first_difference_and_keeps_text_as_text(
    migrated, monkeypatch, tmp_path, open_page
):
    standardise = pk.standardise
    monkeypatch.setattr(
        pk,
        "standardise",
        lambda X, **options: standardise(X, scale=False, **options),
        raising=False,
    )
    migration = migrated("""title <- "<script>alert(1)</script>"
x <- scale(iris[1:4])
d <- dist(x)
""")
    assert migration.verdict == "different"
    assert "from scale at line 2 differs already" in migration.steps[1].reason
    page = open_page(migration.save(tmp_path / "out") / "report.html")
    assert page.locator(".listing .badge").all_inner_texts() == ["different", "different"]
    assert "<script>alert(1)</script>" in page.locator("tr.left").inner_text()
    assert "Line 2: scale(iris[1:4])" in page.locator("section").first.inner_text()
