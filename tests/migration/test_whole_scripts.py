"""A port is the analysis: whole, proven, and right on other data."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

import pykit as pk

pytestmark = pytest.mark.r

SALES = """\
# Spending by region
library(stats4)
sales <- read.csv("data/sales.csv")  # one row a customer
sales$band <- cut(sales$age, c(17, 30, 50, 99))
limit <- median(sales$spend, na.rm = TRUE)
big <- subset(sales, spend > limit)
fit <- lm(log(spend) ~ age + region, data = big)
summary(fit)
set.seed(1)
big$segment <- kmeans(scale(big$spend), 3)$cluster
plot(big$age, big$spend, col = big$segment)
cat("rows kept:", nrow(big), "\\n")
write.csv(big, "big.csv", row.names = FALSE)
"""


def write_sales(folder, seed, gaps=False):
    rng = np.random.default_rng(seed)
    rows = 60 + 7 * seed
    table = pd.DataFrame(
        {
            "age": rng.integers(18, 80, rows),
            "region": rng.choice(["north", "South", "east"], rows),
            "spend": rng.gamma(3, 40, rows).round(2),
        }
    )
    (folder / "data").mkdir(exist_ok=True)
    table = table.mask(rng.uniform(size=table.shape) < 0.08 * gaps)
    table.to_csv(folder / "data" / "sales.csv", index=False, na_rep="NA")


@pytest.fixture(scope="module")
def sales(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sales")
    write_sales(folder, 1)
    (folder / "sales.R").write_text(SALES)
    migration = pk.migrate(folder / "sales.R")
    migration.save(folder / "ported")
    return migration, folder


def test_every_statement_is_python_with_the_authors_comments(sales):
    migration, folder = sales
    assert migration.conclusion() == "11 of 11 statements are Python and give R's results."
    assert "# Spending by region" in migration.code and "# one row a customer" in migration.code
    summary = json.loads((folder / "ported" / "summary.json").read_text())
    assert (summary["share"], summary["needs_r"], summary["unsupported"]) == (1, False, [])
    assert [(s["line"], s["state"]) for s in summary["statements"][:2]] == [
        (2, "dropped"),
        (3, "python"),
    ]
    assert {"function", "file", "line", "verdict", "reason"} <= summary["calls"][0].keys()


def test_the_port_gives_rs_results_on_next_months_data(sales, tmp_path):
    _, folder = sales
    shutil.copy(folder / "sales.R", tmp_path)
    write_sales(tmp_path, 2, gaps=True)
    check = pk.compare_scripts(tmp_path / "sales.R", folder / "ported" / "analysis.py")
    assert check.ok, check
    assert {"sales", "limit", "big", "fit", "big.csv"} == {one["name"] for one in check.variables}


def test_the_port_prints_draws_and_writes_without_r(sales, tmp_path, python):
    write_sales(tmp_path, 3)
    done = python(sales[1] / "ported" / "analysis.py", without_r=True)
    assert done.returncode == 0, done.stderr
    assert f"rows kept: {len(pd.read_csv(tmp_path / 'big.csv'))}" in done.stdout
    assert len(list(tmp_path.glob("figures/**/*.png"))) == 1
    assert python("-m", "ruff", "check", "-n", sales[1] / "ported").returncode == 0


def test_two_ports_in_one_folder_keep_their_figures(migrated, tmp_path, python):
    port = migrated("library(splines)\nplot(1:3)\ncpgram(lh)\n").save(tmp_path / "first")
    code = (port / "analysis.py").read_text()
    assert code.index('pk.r.prepare("splines")') < code.index("import numpy")
    assert python("-m", "ruff", "check", "-n", port).returncode == 0
    shutil.copytree(port, tmp_path / "second")
    for name in ("first", "second", "first"):
        assert python(f"{name}/analysis.py").returncode == 0
    assert {str(p.relative_to(tmp_path)) for p in tmp_path.glob("figures/**/*.png")} == {
        f"figures/{name}/analysis/{side}-001.png"
        for name in ("first", "second")
        for side in ("python", "r")
    }


def test_its_tests_follow_edits_and_need_neither_r_nor_the_users_files(sales, tmp_path, python):
    port = shutil.copytree(sales[1] / "ported", tmp_path / "moved")
    code = (port / "analysis.py").read_text()
    assert code.count('sales["spend"].median()') == 1
    rewritten = code.replace("limit = ", "spent = sales['spend']\nlimit = ", 1)
    (port / "analysis.py").write_text(rewritten.replace('sales["spend"].median', "spent.median"))
    assert "11 passed" in python("-m", "pytest", "-q", port, without_r=True).stdout

    (port / "analysis.py").write_text(code.replace(".median()", ".mean()"))
    check = pk.PortCheck(port)
    check.assert_agrees("line 4")
    with pytest.raises(AssertionError, match="line 5 of the R script: limit"):
        check.assert_agrees("line 5")


@pytest.mark.browser
def test_the_report_shows_both_plots_and_fits_a_narrow_window(sales, open_page):
    page = open_page(sales[1] / "ported" / "report.html")
    page.set_viewport_size({"width": 380, "height": 800})
    assert page.locator(".step img").count() == 2
    assert page.locator(".badge", has_text="agrees with R").count() == 11
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_what_has_no_rule_runs_in_r_on_the_live_values(migrated, tmp_path):
    write_sales(tmp_path, 1)
    migration = migrated("""
        library(splines)
        my.sales <- read.csv("data/sales.csv")
        fit <- lm(spend ~ age, my.sales)
        my.sales$age <- my.sales$age + 1
        influence <- dfbetas(fit)[, 2] + spec.taper(rep(0, nobs(fit)))
        set.seed(2)
        first <- runif(2)
        tables <- r2dtable(1, c(3, 2), c(3, 2))
        last <- runif(2)
        knots <- 2 * bs(1:9, df = 4)[2, 1]
        smooth <- function(y) runmed(y, width)
        width <- 3
        my.sales$smooth <- as.vector(smooth(sqrt(abs(first[1] * seq_len(nrow(my.sales))))))
        counts <- table(my.sales$region)
        print(loglin(table(my.sales$region, my.sales$age > 40), list(1, 2), print = FALSE)$df)
        total <- sum(my.sales$smooth) + length(influence)
    """)
    states = {step.line: step.state for step in migration.steps}
    assert [line for line, state in states.items() if state == "r"] == [5, 8, 10, 11, 13, 15]
    assert migration.ok and migration.needs_r and not any(s.fault for s in migration.steps)
    assert "6 still run in R" in migration.conclusion()
    migration.save(tmp_path / "ported")
    write_sales(tmp_path, 4, gaps=True)
    check = pk.compare_scripts(tmp_path / "script.R", tmp_path / "ported" / "analysis.py")
    assert check.ok, check
    assert {"influence", "last", "total"} <= {one["name"] for one in check.variables}


def test_a_translation_that_disagrees_is_a_fault_and_stays_in_r(migrated, tmp_path):
    migration = migrated("""
        day <- as.Date("12/1/21", "%m/%d/%Y")
        plot(1:3)
        cpgram(lh)
        plot(1:4)
        rug(spec.taper(jitter(1:4), 0))
        now <- Sys.time()
        unused <- function(a) a + 1
    """)
    day, alone, _, shared, _, now, unused = migration.steps
    assert (day.state, day.fault, day.verdict) == ("r", True, "identical")
    assert (alone.state, shared.state) == ("python", "r") and "same page" in shared.reason
    assert [(s.state, s.verdict) for s in (now, unused)] == [("python", "not-checked")] * 2
    assert "2 are Python but could not be checked" in migration.conclusion()
    assert "Faults in pykit" in (migration.save(tmp_path / "out") / "report.html").read_text()


def test_print_is_judged_by_value_after_a_package_brings_its_own(migrated):
    migration = migrated("""
        library(Matrix)
        print(c(a = 1, b = 2))
        print(Matrix(1:4, 2))
    """)
    assert migration.ok and [step.state for step in migration.steps] == ["dropped", "python", "r"]


def test_settings_saved_for_a_page_that_r_draws_leave_the_rest_in_python(migrated):
    page = "opar <- par(no.readonly = TRUE)\npar(mfrow = c(1, 2))\ncpgram(lh)\npar(opar)\n"
    migration = migrated(page * 2 + "total <- sum(1:4)\n")
    assert migration.ok and migration.steps[-1].state == "python"
    assert not any(step.fault or "even with" in step.reason for step in migration.steps)


def test_a_statement_in_r_gets_the_ports_arguments(migrated, tmp_path, python):
    migration = migrated('cat(tail(commandArgs(), 2), "\\n")\n', args=["a b", "3"])
    assert [(step.state, step.verdict) for step in migration.steps] == [("r", "identical")]
    port = migration.save(tmp_path / "out") / "analysis.py"
    assert python(port, "c", "4").stdout.split() == ["c", "4"]


def test_strings_names_and_comments_stay_text(migrated, tmp_path, python):
    migration = migrated(
        r'''
        # """ + __import__("os").mkdir("made") + """ </pre><script>alert(1)</script>
        `x"); import os #` <- "a\"\"\"\n{b}\\"
        lambda <- np <- class.1 <- class_1 <- 2
        print(paste0(`x"); import os #`, lambda + np + class.1 + class_1))
        quoted <- shQuote('""" \'\'\' \\')
        ''',
        name='odd """ name.R',
    )
    assert migration.ok and [step.state for step in migration.steps] == ["python"] * 3 + ["r"]
    done = python(migration.save(tmp_path / "ported") / "analysis.py")
    assert done.stdout == 'a"""\n{b}\\8\n' and not (tmp_path / "made").exists()


def test_a_large_table_and_a_long_loop_leave_a_small_folder(migrated, tmp_path):
    migration = migrated("""
        wide <- data.frame(a = seq_len(150000) / 7, b = 2, c = "text")
        wide$a <- wide$a + 1
        for (i in 1:3000) print(i / 2)
    """)
    assert migration.share == 1 and migration.ok
    port = migration.save(tmp_path / "ported")
    assert sum(f.stat().st_size for f in (port / "recorded").rglob("*")) < 300_000
    code = (port / "analysis.py").read_text()
    (port / "analysis.py").write_text(
        code.replace('wide["a"] + 1', 'wide["a"] + (wide.index != 7)')
    )
    check = pk.PortCheck(port)
    check.assert_agrees("line 1")
    with pytest.raises(AssertionError, match="digests"):
        check.assert_agrees("line 2")


def test_a_file_that_cannot_be_copied_does_not_stop_the_port(migrated):
    migration = migrated("""
        invisible(file.symlink("nowhere", "lock"))
        sum(1:3)
    """)
    assert "sum" in migration.code
