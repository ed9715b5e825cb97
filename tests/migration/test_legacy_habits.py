"""What people's old scripts do, beyond calling a function and printing its result."""

import subprocess
import sys
import time
from dataclasses import replace

import psutil
import pytest

import pykit as pk
from pykit.migration.table import TWINS
from tests.support import run_rscript

pytestmark = pytest.mark.r


def names(migration):
    return [statement.name for statement in migration.program.statements]


def lines(migration):
    return [step.call.site.line for step in migration.steps]


def test_results_inside_an_assignment_are_named_after_it(migrated):
    migration = migrated("""df.s <- as.data.frame(scale(USArrests))
wss <- sapply(2:4, function(k) kmeans(df.s, k)$tot.withinss)
fits <- list()
fits$two <- kmeans(USArrests$Murder, 2)
for (m in c("single", "average")) fits[[m]] <- hclust(dist(df.s), m)
""")
    assert names(migration) == ["df_s", "wss_kmeans", "fits_two", "fits_dist", "fits"]
    assert "pk.kmeans(USArrests_Murder, 2" in migration.code
    assert "method=method" in migration.code


def test_a_call_is_not_taken_for_its_double_on_another_line(migrated):
    migration = migrated("""x <- iris[1:4]; k <- 2
first <- kmeans(x, k)
fit <- function(k) { found <- kmeans(x, k); for (i in 1:2) k; found }
for (round in 1:2) fits <- lapply(2:4, fit)
last <- kmeans(x, k)
""")
    assert lines(migration) == [2, *[3] * 6, 5]


def test_magrittr_stages_have_their_own_lines_and_name_their_input(migrated):
    # This pipe makes the same calls as magrittr's, which the reference R lacks.
    migration = migrated("""`%>%` <- function(input, stage) {
  stage <- substitute(stage)
  parts <- if (is.call(stage)) as.list(stage) else list(stage)
  delayedAssign(".", input)
  eval(as.call(c(parts[1], quote(.), parts[-1])))
}
groups <- iris[1:4] %>%
  scale() %>%
  dist %>%
  hclust(method = "average") %>%
  cutree(3)
""")
    assert lines(migration) == [8, 9, 10, 11]
    assert names(migration) == ["groups_scale", "groups_dist", "groups_hclust", "groups"]
    assert list(migration.program.prepared) == ["iris"]


def test_calls_that_share_a_site_still_feed_each_other(migrated):
    migration = migrated("eval(str2lang('cutree(hclust(dist(women)), 2)'))")
    assert [step.verdict for step in migration.steps] == ["identical"] * 3
    assert list(migration.program.prepared) == ["women"]


def test_forked_calls_come_before_the_next_statement(migrated):
    migration = migrated("""x <- iris[1:4]
fits <- parallel::mclapply(2:9, function(k) cluster::pam(x, k), mc.cores = 2)
widths <- cluster::silhouette(fits[[8]])
""")
    assert lines(migration) == [*[2] * 8, 3]
    assert "unsupported" not in {step.verdict for step in migration.steps}


def test_a_function_that_the_script_saves_works_afterwards(migrated, tmp_path):
    assert migrated("measure <- dist; d <- measure(1:3); save.image('all.RData')").steps
    later = tmp_path / "later.R"
    later.write_text(f"load('{tmp_path}/all.RData'); cat(measure(c(1, 4)))")
    assert run_rscript(later).stdout == "3"


def test_an_error_that_is_only_shown_is_no_failure(migrated):
    migration = migrated("""tryCatch(log("a"), error = function(e) message(e))
tryCatch(log("a"), error = function(e) warning(e))
d <- dist(1:3)
""")
    assert (migration.ok, migration.recording.remarks) == (True, [])


def test_a_script_that_goes_on_after_errors_keeps_its_line_numbers(migrated):
    migration = migrated("""options(error = function() NULL)
stop("no luck"); dist(1:3)
tryCatch(log("a"), error = function(e) message(e))
dist(1:3)
dist(1:3)
""")
    assert (migration.ok, lines(migration)) == (True, [4, 5])
    assert migration.recording.remarks == [
        "The script went on after an error at line 2 of analysis.R: no luck"
    ]


def test_a_notebooks_params_and_error_option(migrated):
    migration = migrated(
        """---
params:
  rows:
    label: How many
    value: 20

  columns: [1, 2]
  k: !r 1 + 2
  text: '"); stop("'
  flag: yes
output: html_document
---
```{r, error=TRUE}
stop("shown")
d <- dist(iris[1:params$rows, params$columns])
```
```{r}
groups <- cutree(hclust(d), params$k)
if (params$flag) stop(params$text)
dist(1:3)
```
""",
        "notes.Rmd",
    )
    assert lines(migration) == [15, 18, 18]
    assert (len(groups := migration.steps[-1].result), groups.max()) == (20, 2)
    assert migration.failure.endswith('line 19 of notes.Rmd: "); stop("')


@pytest.mark.parametrize(
    ("header", "setup"),
    [("execute:\n  eval: false", ""), ("\n", "knitr::opts_chunk$set(fig.dim = c(4, 3), eval = F)")],
)
def test_a_chunk_that_the_notebook_would_not_run_is_not_run(header, setup, migrated):
    migration = migrated(
        f"""---
{header}
---
```{{r, eval=TRUE}}
slow <- FALSE; {setup}
```
```{{r}}
stop("off by default")
```
```{{r, eval=all(slow, TRUE), echo=FALSE}}
stop("off by its condition")
```
```{{r}}
#| eval: !expr '!slow'
d <- dist(1:3)
```
""",
        "notes.qmd",
    )
    assert (migration.ok, lines(migration)) == (True, [16])


def test_the_report_marks_only_code_as_left_to_port(migrated, tmp_path):
    migration = migrated("library(stats); set.seed(1)\nx <- 1:3\ndist(x, 'man'); dist(x, 'max')\n")
    page = (migration.save(tmp_path / "out") / "report.html").read_text()
    assert "analysis.R: lines 2–3." in page
    assert "<code>method</code> is" in page
    assert page.count('<td class="r ') == 3


def test_a_recoded_script_still_finds_its_own_folder(migrated, tmp_path):
    (tmp_path / "rows.csv").write_text("a\n1\n5\n")
    code = """# 距离
setwd(dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE))))
d <- dist(read.csv("rows.csv"))
"""
    assert migrated(code.replace("\n", "\r\n").encode("gbk"), encoding="gbk").ok


def test_a_fault_in_one_translation_loses_no_other_call(migrated, monkeypatch):
    broken = replace(TWINS["stats::hclust"], results=lambda call: 1 / 0)
    monkeypatch.setitem(TWINS, broken.r, broken)
    migration = migrated("h <- hclust(dist(1:3))\nd <- dist(1:4)")
    assert [step.verdict for step in migration.steps] == ["identical", "unsupported", "identical"]
    assert "ZeroDivisionError" in migration.steps[1].reason


def test_a_fault_in_the_recorder_does_not_stop_the_script(migrated):
    migration = migrated("""real <- tools::md5sum
assignInNamespace("md5sum", function(files) stop("full"), "tools"); d <- dist(1:3)
assignInNamespace("md5sum", real, "tools"); d <- dist(1:3)
""")
    assert (migration.failure, lines(migration)) == (None, [3])
    assert "line 2 of analysis.R could not be recorded: full" in migration.headline()


def test_rake_with_part_of_its_control_and_any_name_for_the_counts(migrated):
    migration = migrated("""library(survey); data(api)
design <- svydesign(~1, weights = ~pw, data = apiclus1)
types <- data.frame(stype = c("E", "H", "M"), schools = c(4421, 755, 1018))
rake(design, list(~stype, ~sch.wide), list(types, xtabs(~sch.wide, apipop)), list(maxit = 50))
""")
    assert migration.ok


def test_the_grid_of_a_binned_estimate_at_points_is_honoured(migrated):
    migration = migrated("""x <- as.matrix(faithful)
ks::kde(x, diag(c(0.1, 9)), eval.points = x[1:5, ], binned = TRUE, bgridsize = c(21, 31))
""")
    assert migration.ok
    assert "shape=(31, 21)" in migration.code


def test_what_rests_on_a_defect_is_not_called_different(migrated):
    migration = migrated("ks::contourLevels(ks::kde(quakes[2:1]), cont = 50)")
    assert [step.verdict for step in migration.steps] == ["known-defect", "unsupported"]


def test_a_difference_with_a_known_cause_names_it(migrated):
    migration = migrated("x <- as.matrix(iris[1:4]); x[c(3, 170, 400)] <- NA; cluster::clara(x, 3)")
    assert migration.ok or "not its nearest" in migration.steps[0].reason


def test_the_default_of_the_recording_r_is_the_one_written_out(migrated):
    migration = migrated("""library(spatstat.explore)
older <- spatstat.explore::bw.ppl
if (is(older, "traceable")) older <- older@original
formals(older)$shortcut <- FALSE
assignInNamespace("bw.ppl", older, "spatstat.explore")
density(redwood, older)
""")
    assert migration.ok
    assert "shortcut=False" in migration.code


def test_r_ends_when_pykit_is_killed(tmp_path):
    script, marker = tmp_path / "a.R", tmp_path / "pid"
    script.write_text('cat(Sys.getpid(), file = "p"); file.rename("p", "pid"); repeat Sys.sleep(1)')
    code = f"import tempfile, pykit; tempfile.tempdir = {str(tmp_path)!r}; pykit.migrate('a.R')"
    process = subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path)
    while not marker.exists() and process.poll() is None:
        time.sleep(0.05)
    r = psutil.Process(int(marker.read_text()))
    process.kill()
    process.wait()
    _, alive = psutil.wait_procs([r], timeout=3)
    running = [one for one in alive if one.status() != psutil.STATUS_ZOMBIE]
    for one in running:
        one.kill()
    assert not running


def test_params_that_cannot_be_read_are_named(migrated):
    with pytest.raises(pk.InputError, match="params"):
        migrated("---\nparams: [a\n---\n", "notes.Rmd")
