# ruff: noqa: E501
"""The ways that are kept for code which runs very often give what the general ones do."""

import pytest

import pykit as pk
from pykit.migration.translate.code import source
from tests.migration.rules.harness import results, rule_tests

CASES = ("clean", "gaps", "one row")
CODE = r"""
replicate(3, { z <- sample(d$y, 12, replace = TRUE); mean(z[1:5]) - median(z[6:12]) })
replicate(3, sd(sample(d$x, replace = TRUE), na.rm = TRUE))
sd(sample(d$y, 6, replace = TRUE), na.rm = TRUE)
replicate(3, mean(sample(d$n[d$g == "a"], 4, TRUE)))
gap <- function(x, g, one) mean(x[g == one], na.rm = TRUE) - mean(x[g != one])
gap(d$x, d$g, "a")
replicate(3, gap(d$x, sample(d$g), "a"))
replicate(3, gap(d$y, sample(factor(d$g)), "b") + length(d$y[factor(d$g) == "none"]))
sapply(1:3, function(i) sum(d$y[sample(d$x) > 1]))
for (i in 1:2) { at <- sample(nrow(d), replace = TRUE); print(cor(d$x[at], d$y[at])); print(d$y[-at]) }
replicate(2, names(resid(lm(y ~ x, d)) * sample(2, 1)), simplify = FALSE) # not on: one row
misfit <- function(p) sum((d$y - p[1] - p[2] * d$x)^2, na.rm = TRUE)
optim(c(0, 1), misfit)$par # not on: one row
replicate(2, { s <- d; s$z <- s$n * s$x + sample(3, 1); sum(tapply(s$z, factor(s$g, c("c", "z", "a")), length), na.rm = TRUE) })
list(plogis(c(-800, -Inf, NA, 0.3, 40)), qlogis(c(0, 1, NA, 1e-300, 2)), plogis(d$x), plogis(c(a = 1)), qlogis(0.2, 1))
drawn <- c()
for (i in 1:4) drawn[i] <- sample(1:4, 1)
for (i in 3:6) drawn[i] <- sum(drawn[1:2], (1:3)[2:4], sample(1:4, 1), na.rm = TRUE)
list(replace(1:3, 4L, 7L), replace(1:3, 2L, 0.5), replace(d$b, 1L, TRUE), replace(c(TRUE, FALSE), 3L, 2), replace(1:4, c(1, 1, 3), c(9, 8, 0.5)))
list((1:5)[2:4], (1:5)[4:6], sapply(1:3, function(i) if (i > 1) i else TRUE), is.logical(sapply(1:2, function(i) if (i > 1) NA else TRUE)), rbind(NULL, c(a = 1, b = 2), z = 3:4), rbind(c(a = "p"), NA))
v <- c(a = 1, b = 2, a = 3)
list(unname(v[c("a", "b")]), replace(v, "b", 5), replace(v, "a", 5), (1:5)[c(0, -2, -9)], (1:3)[c(TRUE, FALSE, TRUE, TRUE)])
list(duplicated(c(3L, 1L, 3L, 2L, 1L, 3L)), duplicated(c(3L, 1L, 3L), fromLast = TRUE), unique(d$n))
list(sort(c(2, NA, 1, 2)), sort(c(2, NA, 1, 3), decreasing = TRUE), 2 %in% c(NA, 2), NA_real_ %in% c(NA, 2), 3L %in% d$n)
list(ifelse(d$x > 1, d$n, 0.5), ifelse(d$x > 1, NA, 1L), ifelse(nrow(d) > 3, 1L, 2.5), max(nrow(d), 2.5))
list(var(d$x), var(d$x, na.rm = TRUE), cov(d$x, d$y, use = "na.or.complete"), cor(d[, 1:3], use = "pairwise.complete.obs"))
w <- data.frame(k = 1:2, u = c(0.5, 1.5), t = c("p", "q"), row.names = c("r", "s"))
for (i in 1:2) { w[i, "u"] <- i; w["s", "k"] <- i / 4; w[i, "t"] <- i }
rbind(d, d)
rbind(d[c("n", "g")], data.frame(n = 0.5, g = NA), data.frame(n = 1L, g = "z"))
rbind(data.frame(f = factor("b"), k = 1L), data.frame(f = factor("b"), k = 0.5), data.frame(f = factor("a"), k = 2))
rbind(data.frame(k = 1:3, b = TRUE)[3:2, ], data.frame(k = 4L, b = FALSE))
"""

test_quick_ways = rule_tests(CODE, CASES)


@pytest.mark.r
@pytest.mark.parametrize("line", [2, 3, 6])
def test_resamples_are_drawn_from_arrays(line):
    pieces, _ = results(CODE, CASES)[line]
    assert all(".to_numpy()" in source(piece.nodes) for _, piece in pieces)


@pytest.mark.r
def test_a_logical_stays_a_word_beside_a_missing_one(migrated, tmp_path):
    (tmp_path / "d.csv").write_text("g,n,ok\na,1,TRUE\nb,2,FALSE\n")
    code = 'd <- read.csv("d.csv"); r <- NULL\nfor (i in 1:2) r <- rbind(r, c(d$g[i], d$n[i], d$ok[i]))'
    migration = migrated(code)
    migration.save(tmp_path / "ported")
    (tmp_path / "d.csv").write_text("g,n,ok\na,1,TRUE\nNA,2,FALSE\n")
    check = pk.compare_scripts(tmp_path / "script.R", tmp_path / "ported" / "analysis.py")
    assert check.ok and not migration.needs_r, check
