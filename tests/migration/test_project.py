import json

import pytest

import pykit as pk

pytestmark = pytest.mark.r


@pytest.fixture
def project(tmp_path):
    first = 'unit <- 2\nwrite.csv(data.frame(a = scaled(spread(c(1.5, 2)))), "a.csv")\n'
    scripts = {
        "lib/tools.R": "spread <- function(x) sqrt(x^2 + 1)\nscaled <- function(x) x * unit\n",
        "1 first.R": f'source("lib/tools.R")\n{first}',
        "2-second.R": 'a <- 1\nsource("lib/tools.R")\nb <- spread(c(0.5, read.csv("a.csv")$a))\n',
        "3-third.R": "library(absent)\nfit <- unheard_of(b)\nprint(fit)\nmean(1:3)\n",
    }
    for name, code in scripts.items():
        (tmp_path / "study" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "study" / name).write_text(code)
    return tmp_path / "study"


def test_the_estimate_runs_nothing(project):
    estimate = pk.estimate_port(project)
    third = estimate.scripts.set_index("script").loc["3-third.R"]
    assert (third["statements"], third["likely_python"], third["without_rule"]) == (
        3,
        1,
        "unheard_of",
    )
    assert "pykit setup --r-package absent" in estimate.headline()
    assert not (project / "a.csv").exists()


def test_the_estimate_knows_loops_and_errors(tmp_path):
    (tmp_path / "a.R").write_text('for (i in 1:2) while (i > 2) stop("no")')
    assert pk.estimate_port(tmp_path / "a.R").without_rule.empty


def test_the_estimate_lets_a_table_cross_from_r(tmp_path):
    (tmp_path / "a.R").write_text("d <- read.csv(unheard_of()); nrow(d); summary(d)")
    assert pk.estimate_port(tmp_path / "a.R").scripts["likely_python"].tolist() == [2]


def test_each_script_is_ported_and_sourced_functions_are_shared(project, tmp_path, python):
    done = python("-m", "pykit", "migrate", project, "--out", "out")
    assert done.returncode == 2 and "3-third.R: R stopped at line 1" in done.stdout, done.stderr
    summary = json.loads((tmp_path / "out" / "summary.json").read_text())
    assert [one["folder"] for one in summary["scripts"]] == ["1 first", "2-second", "3-third"]
    assert summary["modules"] == ["tools_functions.py"]
    first = (tmp_path / "out" / "1 first" / "analysis.py").read_text()
    assert "from tools_functions import spread" in first and "def scaled" in first
    second = (tmp_path / "out" / "2-second" / "analysis.py").read_text()
    assert second.index("from tools_functions") < second.index("a = 1")
    assert python("-m", "ruff", "check", "--select", "F401,E402,I001", "out").returncode == 0
    (project / "a.csv").unlink()
    for port in ("1 first", "2-second"):
        assert python(tmp_path / "out" / port / "analysis.py", cwd=project).returncode == 0
    assert pk.compare_scripts(project / "1 first.R", tmp_path / "out/1 first/analysis.py").ok


def test_the_headline_accounts_for_every_statement(tmp_path):
    (tmp_path / "a.R").write_text("unused <- function() 1\nx <- 2\n")
    assert "Python that could not be checked: 1." in pk.migrate_project(tmp_path).headline()
