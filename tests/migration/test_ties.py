"""Sums whose last digit decides something, on data with ties that the port never saw."""

import pytest

import pykit as pk

pytestmark = pytest.mark.r

SCRIPT = """
    d <- read.csv("d.csv")
    set.seed(1)
    gap <- function(z) mean(z[d$g == "a"]) - mean(z[d$g == "b"])
    first <- gap(d$y)
    observed <- mean(d$y[d$g == "a"]) - mean(d$y[d$g == "b"])
    shuffled <- replicate(300, gap(sample(d$y)))
    p <- mean(abs(shuffled) >= abs(observed))
    above <- sum(d$x > mean(d$x))
    share_above <- function(values, limit) mean(values > limit)
    centre <- mean(d$x)
    share <- share_above(d$x, centre)
    ranks <- rank(replicate(30, sum(sample(d$y))))
    top <- d[which.max(d$w), ]
    plain <- mean(d$y[d$g == "a"])
"""


def write(folder, x, y, w):
    rows = (f"{g},{x},{value},{w}" for g, value in zip("aaabbb", y, strict=True))
    (folder / "d.csv").write_text("\n".join(["g,x,y,w", *rows, ""]))


def test_ties_fall_as_in_r_and_other_means_stay_plain(migrated, tmp_path):
    write(tmp_path, 0.5, [1.5, 2, 4, 3, 5, 7], 1)
    migration = migrated(SCRIPT)
    assert not migration.needs_r and "base.mean" not in migration.code.partition("plain =")[2]
    migration.save(tmp_path / "ported")
    write(tmp_path, 0.7, [0.1, 0.2, 0.4, 0.3, 0.7, 0.6], "NA")
    check = pk.compare_scripts(tmp_path / "script.R", tmp_path / "ported" / "analysis.py")
    assert check.ok, check
    assert {"p", "above", "share", "ranks", "top"} <= {one["name"] for one in check.variables}
