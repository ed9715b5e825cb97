"""Whole scripts. Each run starts R and Python, so one pair of scripts holds many cases."""

import json
from textwrap import dedent

import pytest

import pykit as pk
from tests.support import run_pykit

pytestmark = pytest.mark.r
DATA = "g,x,y,hit\n" + "".join(
    f"{'abc'[i % 3]},{i % 7},{(i * 37 % 23) / 3},{int(i * 5 % 11 < 4 + i % 7)}\n" for i in range(40)
)


@pytest.fixture
def write(tmp_path):
    def scripts(r, python, name="analysis.R"):
        folder = tmp_path / "my work"
        folder.mkdir(exist_ok=True)
        (folder / "d.csv").write_text(DATA)
        (folder / name).write_text(dedent(r).lstrip("\n"))
        (folder / "port.py").write_text(dedent(python).lstrip("\n"))
        return folder / name, folder / "port.py"

    return scripts


def verdicts(result):
    return {entry["name"]: entry["verdict"] for entry in result.variables}


def test_a_faithful_port_agrees_and_neither_script_touches_the_folder(write, tmp_path):
    (tmp_path / "above.txt").write_text("5\n")
    script, port = write(
        """
        setwd("C:/Users/author")
        d <- read.csv("d.csv")
        started <- Sys.time()
        scan("../above.txt")
        above <- .Last.value
        group.means <- aggregate(y ~ g, d, mean)
        counts <- table(d$x)
        crossed <- table(d$x, d$hit)
        fit <- glm(hit ~ x, binomial, d)
        errors <- sqrt(diag(vcov(fit)))
        d$chance <- fitted(fit)
        series <- ts(d$y, start = 2000)
        lambda <- as.numeric(commandArgs(TRUE))
        scores <- prcomp(d[c("x", "y")])$x
        for (i in 1:3) total <- i
        twice <- function(x) 2 * x
        nothing <- list()
        plot(d$x)
        write.csv(d[d$x > 2, ], "kept.csv")
        write.csv2(group.means, "../means.csv", row.names = FALSE)
        file.remove("d.csv")
        """,
        """
        import os, sys
        import numpy as np, pandas as pd, statsmodels.formula.api as smf
        from sklearn.decomposition import PCA

        def main():
            d = pd.read_csv("d.csv")
            started = pd.Timestamp.now()
            above = np.loadtxt("../above.txt")
            group_means = d.groupby("g")[["y"]].mean()
            counts = d.x[::-1].value_counts(sort=False)
            crossed = pd.crosstab(d.x, d.hit).iloc[::-1, ::-1]
            fit = smf.logit("hit ~ x", d).fit()
            errors = fit.bse
            d["chance"] = fit.predict()
            series = d.y
            lambda_ = float(sys.argv[1])
            scores = -PCA().fit_transform(d[["x", "y"]])
            for i in range(3):
                total = i + 1
            nothing = []
            d[d.x > 2].to_csv("kept.csv", index=False)
            group_means.to_csv("../means.csv", sep=";", decimal=",")
            os.remove("d.csv")

        if __name__ == "__main__":
            main()
        """,
    )
    before = sorted(tmp_path.rglob("*"))
    result = pk.compare_scripts(script, port, args=["2.5"])
    assert result.ok, result.to_frame().to_string()
    assert len(result.variables) == 14
    assert [entry["name"] for entry in result.not_compared] == ["started", "i", "twice"]
    assert result.unmatched == {"r": [], "python": []}
    assert sorted(tmp_path.rglob("*")) == before


def test_the_command_names_the_first_difference_with_its_hint(write, tmp_path):
    script, port = write(
        """
        d <- read.csv("d.csv")
        fit <- glm(hit ~ x, binomial, d)
        spread <- sd(d$y)
        best <- which.max(d$y)
        d$late <- d$x + 1
        centre <- mean(d$y)
        alone <- "<script>"
        write.csv(rbind(d[2:3], colSums(d[2:3])), "totals.csv")
        """,
        """
        import numpy as np, pandas as pd
        d = pd.read_csv("d.csv")
        top = d.y.argmax()
        spread = np.std(d.y)
        d["late"] = d.x
        centre = d.y.mean() * (1 + 1e-6)
        d[["x", "y"]].to_csv("totals.csv")
        """,
    )
    done = run_pykit("compare", script, port, "--map", "best=top", "--out", tmp_path / "out")
    assert done.returncode == 1, done.stderr
    assert "First difference: spread (line 3 of analysis.R)" in done.stdout
    assert "Only in R: fit, alone" in done.stdout
    summary = json.loads((tmp_path / "out" / "summary.json").read_text())
    found = {entry["name"]: entry for entry in summary["variables"]}
    assert list(found) == ["spread", "best", "d", "centre", "totals.csv"]
    assert {summary["verdict"], *(entry["verdict"] for entry in found.values())} == {"different"}
    assert "ddof=1" in found["spread"]["hint"]
    assert "counts from 0" in found["best"]["hint"]
    assert found["centre"]["hint"] is None
    page = (tmp_path / "out" / "report.html").read_text()
    assert "ddof=1" in page and "differs from R by" in page


@pytest.mark.parametrize(
    ("r", "python", "reason"),
    [
        ("x <- 1\nstop('no data')", "x = 1", "analysis.R failed: line 2: no data"),
        ("x <- (1", "x = 1", "analysis.R failed: line 2"),
        ("x <- 1", "x = 1\n1 / 0", "port.py failed: line 2: ZeroDivisionError"),
        ("x <- 1", "x = 1\nraise SystemExit(3)", "port.py failed: it ended with exit status 3"),
        ("x <- 1; f <- sum", "y = 1; f = sum", "nothing could be compared"),
    ],
)
def test_a_failure_is_exit_2_and_no_verdict(write, tmp_path, r, python, reason):
    done = run_pykit("compare", *write(r, python), "--out", tmp_path / "out")
    assert (done.returncode, reason in done.stderr) == (2, True), done.stderr
    assert json.loads((tmp_path / "out" / "summary.json").read_text())["verdict"] is None


def test_a_script_is_stopped_at_the_time_limit(write):
    result = pk.compare_scripts(*write("Sys.sleep(60)", "x = 1"), timeout=0.5)
    assert not result
    assert "still running after 0.5 s" in result.failure


UNSEEDED = "steady <- 1\nu <- runif(3)\nv <- runif(2)"


@pytest.mark.parametrize("stream", ["()", ".from_state(pk.RandomStream(4).state)"])
def test_an_unseeded_script_starts_where_the_ports_stream_does(write, stream):
    port = f"import pykit as pk\nrng = pk.RandomStream{stream}\nu = rng.runif(3)\nv = u[:2]"
    result = pk.compare_scripts(*write(UNSEEDED, port))
    assert verdicts(result) == {"u": "identical", "v": "different"}
    assert "started from the same state" in result.remarks[0]


def test_without_a_stream_random_values_are_not_compared(write):
    port = "import numpy as np\nsteady = 2\nu = np.random.rand(3)"
    result = pk.compare_scripts(*write(UNSEEDED, port))
    assert verdicts(result) == {"steady": "different"}
    assert [entry["name"] for entry in result.not_compared] == ["u"]
    assert "Line 2 draws random numbers with no seed" in result.remarks[0]


def test_compiled_code_that_only_opens_the_stream_draws_nothing(write):
    script = 'n <- nrow(sf::st_read(system.file("shape/nc.shp", package = "sf"), quiet = TRUE))'
    result = pk.compare_scripts(*write(script, "n = 100"))
    assert result.ok and not result.remarks


def test_a_notebook_in_the_users_own_r(write):
    from pykit.bridge.setup.inventory import installed

    notebook = """
        ---
        params:
          n: 3
        ---
        ```{r, error=TRUE}
        stop("shown in the page")
        ```
        ```{r}
        x <- params$n
        ```
        ```{r, eval=FALSE}
        x <- 0
        ```
        """
    port = "import pykit as pk\nx = pk.r.run('3')\nassert 'Rscript' in repr(pk.r)"
    result = pk.compare_scripts(*write(notebook, port, "a.Rmd"), rscript=installed().rscript)
    assert (verdicts(result), result.variables[0]["line"]) == ({"x": "identical"}, 9)


def test_bad_arguments_are_named(write):
    script, port = write("x <- 1", "x = 1")
    with pytest.raises(pk.InputError, match=r"then a \.py script"):
        pk.compare_scripts(port, script)
    with pytest.raises(pk.InputError, match="Rscript program"):
        pk.compare_scripts(script, port, rscript="no-such-r")
