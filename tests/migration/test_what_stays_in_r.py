"""No more of a script stays in R than must."""

import random

import numpy as np
import pandas as pd
import pytest

from pykit.migration.prove.judge.sums import Cancelled, judged_as
from pykit.migration.prove.rounds import fewest


@pytest.mark.r
def test_a_statement_in_r_takes_along_only_what_it_shares_state_with(migrated):
    migration = migrated("x <- 1:3\nplot(x)\ny <- x + 1\ndev.next()\nz <- sum(y)\n")
    assert [step.state for step in migration.steps] == ["python", "r", "python", "r", "python"]
    assert {(step.verdict, step.fault) for step in migration.steps} == {("identical", False)}
    assert "line 4" in migration.steps[1].reason


@pytest.mark.parametrize("seed", range(20))
def test_bisection_finds_just_what_is_needed(seed):
    chance = random.Random(seed)
    items = list(range(chance.randint(4, 200)))
    needed = sorted(chance.sample(items, chance.randint(1, 4)))
    assert fewest(items, set(needed).issubset) == needed
    assert fewest(items, lambda some: False) == items


@pytest.mark.r
def test_functions_that_are_never_called_need_no_r(migrated, tmp_path, python):
    (tmp_path / "tools.R").write_text(
        "taper <- function(x) {\n  spec.taper(x, 0.1)\n}\n"
        "both <- function(x) taper(x) + 1\n"
        "fitted_to <- function(d) lm(dist ~ speed, d)\n"
        "usual <- function() fitted_to(cars)\n"
    )
    migration = migrated('source("tools.R")\ncat(sum(1:3))\n')
    assert [step.state for step in migration.steps] == ["dropped"] * 3 + ["python"] * 3
    assert not migration.needs_r and "#   spec.taper(x, 0.1)" in migration.code
    assert "2 are never called" in migration.conclusion()
    assert python(migration.save(tmp_path / "out") / "analysis.py", without_r=True).stdout == "6"


@pytest.mark.r
def test_a_function_that_r_may_find_by_a_computed_name_is_kept(migrated):
    migration = migrated("""
        by_median <- function(x) runmed(x, 3)[2]
        runmed(match.fun(paste0("by_", "median"))(c(1, 5, 2)), 1)[1]
    """)
    assert [(step.state, step.verdict) for step in migration.steps] == [("r", "identical")] * 2


@pytest.mark.r
def test_a_printed_sum_that_cancels_is_python(migrated):
    migration = migrated("""
        fit <- lm(dist ~ speed, cars)
        mean(resid(fit))
        sum(resid(fit) * cars$speed)
        apply(scale(mtcars), 2, mean)
    """)
    assert migration.share == 1 and migration.ok


def test_only_zero_beside_its_own_terms_is_excused():
    terms = pd.DataFrame({"cancels": [0.1, 0.2, -0.3], "tiny": [1e-20, 2e-20, 3e-20]})
    sums = judged_as(terms.sum(), terms, pd.DataFrame.sum)
    assert sums.beside(np.array([-3e-17, 7e-20])).tolist() == [-3e-17, terms["tiny"].sum()]
    assert sums.beside(np.array([1e-11, 0.0])).tolist() == terms.sum().tolist()
    assert not isinstance(judged_as(terms["tiny"].sum(), terms["tiny"], np.sum), Cancelled)


@pytest.mark.r
def test_an_object_that_r_cannot_describe_does_not_stop_the_proof(migrated):
    migration = migrated("""
        total <- sum(1:3)
        branches <- cut(as.dendrogram(hclust(dist(c(0, 1, 5, 7, 20, 23)))), h = 10)
    """)
    assert migration.ok and [step.state for step in migration.steps] == ["python", "r"]


@pytest.mark.r
def test_r_remakes_a_printed_fit_and_python_keeps_its_own(migrated):
    migration = migrated("""
        (fit <- lm(dist ~ speed, cars))
        coef(fit)
        kappa(fit)
        { other <- lm(speed ~ dist, cars); plot(cars) }; summary(other); kappa(other)
        cars$band <- cut(cars$speed, 3)
        contrasts(cars$band) <- contr.sum(3)
        coef(lm(dist ~ band, cars)); contrasts(cars$band)
        RNGversion("3.5.1"); set.seed(1); sample(cars$dist, 3)
        print.palette <- function(x, ...) plot(1); pal <- structure(runmed(1, 1), class = "palette")
        nrow(cars)
    """)
    assert migration.ok and not any(step.fault for step in migration.steps)
    states = {step.line: step.state for step in migration.steps}
    assert [line for line, state in states.items() if state == "python"] == [1, 2, 5, 8, 10]


@pytest.mark.r
def test_a_sink_takes_what_both_languages_print(migrated, tmp_path, python):
    migration = migrated(r"""
        sink("log.txt")
        cat("mean", mean(cars$dist), "\n")
        runmed(1:3, 3)[2]
        sink()
        cat(length(readLines("log.txt")))
        sink("other.txt"); cat("unseen\n"); if (TRUE) sink()
    """)
    states = [step.state for step in migration.steps]
    assert states == ["python", "python", "r", "python", "python", "r", "r", "r"]
    assert {(step.verdict, step.fault) for step in migration.steps} == {("identical", False)}
    (tmp_path / "log.txt").unlink()
    assert python(migration.save(tmp_path / "out") / "analysis.py").stdout == "2"
    assert (tmp_path / "log.txt").read_text() == "mean 42.98 \n[1] 2\n"


@pytest.mark.r
def test_a_sink_of_output_that_varies_stays_in_r_without_a_search(migrated):
    migration = migrated("""
        x <- 2
        sink("stamp.txt")
        cat(basename(baseenv()$tempfile()))
        sink()
        y <- x + 1
    """)
    assert migration.ok
    assert [step.state for step in migration.steps] == ["python", "r", "r", "r", "python"]
    assert "differs from the recording" in migration.steps[1].reason
