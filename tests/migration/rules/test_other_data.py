"""Code whose plainest translation is right on most data. `big` brings the others, on one table."""

import pytest

from pykit.migration.translate.code import source
from tests.migration.rules.harness import results, rule_tests

test_other_data = rule_tests(
    """
suppressMessages({ library(dplyr); library(tidyr); library(data.table) })
big <- nrow(d) > 50
r <- c(1, if (!big) 2)
r <- length(if (big) NULL else d$x)
r <- unlist(sapply(1:3, function(i) if (!big || i > 1) i))
l <- list(1, 2)
l[[1]] <- if (!big) 3
r <- (50 - nrow(d))^0.5
r <- c(sqrt(50 - nrow(d)), log(50 - nrow(d)))
r <- d$n * 1e5 * 1e5 * 1e5 * 1e5
r <- cumsum(d$y[1] * 0 + rep(0.125 - 0.025 * big, 10)) >= 1
r <- as.character(d$n * 100000)
w <- data.frame(s = c(d$s, if (big) c("Straße", "ΟΔΟΣ", "a/b/", "/a//b", "/")))
r <- toupper(w$s)
r <- stringr::str_to_upper(w$s)
r <- stringr::str_to_lower(w$s)
r <- basename(w$s)
r <- file.path("folder", c("a", "b")[c(!big, !big)])
cat(d$y, fill = TRUE)  # stays in R
day <- as.Date("2020-01-15") + big * 16
r <- seq(day, by = "month", length.out = 4)
r <- seq(day + 29 * big, as.Date("2025-03-01"), by = "2 years")
r <- seq(day, as.Date("2020-05-01"), by = "month")
r <- seq(day, as.Date("2020-05-01"), by = "2 weeks")
noon <- as.POSIXct("2020-02-15 12:00", tz = "UTC")
r <- lubridate::second(noon + (d$n > 1) * big / 2)
r <- as.numeric(noon - (noon - 172800 + big * 170000))
gap <- noon - (noon - 172800 + big * 170000)
r <- as.numeric(gap)  # stays in R
paris <- as.POSIXct("2020-02-15 12:00", tz = "Europe/Paris")
r <- seq(paris, by = "day", length.out = 3)  # stays in R
r <- paris + lubridate::days(3)  # stays in R
r <- prcomp(~ x + y, data = d, na.action = na.exclude)$x  # stays in R
r <- d %>% group_by(g) %>% mutate(k = ifelse(n() > 15, y, 0), j = ifelse(y > mean(y), n(), 0))
r <- d %>% group_by(g) %>% mutate(k = ifelse(big, y, 0))
D <- as.data.table(d)
D[, k := ifelse(.N > 15, y, 0), by = g]
m <- d %>% drop_na(g, y) %>% mutate(k = ifelse(big & y > 8, "new", "old"))
r <- m %>% group_by(k) %>% plyr::mutate(z = mean(y))
wide <- m %>% count(g, k) %>% pivot_wider(names_from = k, values_from = n, values_fill = 0)
r <- wide %>% gather(key, value, old)
r <- wide %>% mutate(z = nchar(g), .keep = "unused")
r <- wide %>% group_by(g) %>% summarise(across(everything(), sum))
r <- wide %>% filter_at(vars(-g), all_vars(. > 9))  # stays in R
r <- wide %>% transmute(across(-g, ~ .x * 2))  # stays in R
r <- aggregate(. ~ g, wide, sum)  # stays in R
r <- as.data.table(wide)[, lapply(.SD, sum), by = g]
""",
    cases=("clean", "gaps", "long"),
)

test_counts_that_reach_zero = rule_tests(
    """
big <- nrow(d) > 50
n <- length(d$y[d$y > 1000 * big])
w <- numeric(40)
m <- matrix(1:80 + 0.5, 40)
w[n] <- 1
r <- seq_len(40)[n]
r <- m[n, ]
m[n, 1] <- 0
for (i in 2:3) m[i - 1 - big, 2] <- i
few <- d$y[which(d$y > 0)][seq_len(2 - big)]
r <- seq(few)
r <- rnorm(few)
r <- sum(!is.na(d$y) & !big) / n > 0.5
r <- sqrt(50 - nrow(d)) > 1
r <- names(table(d$g, useNA = "ifany")) == "a"
r <- rownames(table(d$g, d$h, useNA = "ifany")) == "a"
usual <- list(a = 1, b = list(p = 1, q = 2))
r <- modifyList(usual, list(a = if (!big) 2, b = list(q = if (!big) 3)))
r <- tryCatch(log(50 - nrow(d)), error = function(e) -1)
f <- function(a) log(a - 0.5)
r <- tryCatch(f(n), error = function(e) -1)
r <- tryCatch(1 / n, error = function(e) -1)
s <- 1 - big
q <- c(-1, 0, 0.3, 1, 2, NA)
r <- c(dnorm(q, 1, s), pnorm(q, 1, s), qnorm(q, 1, s), qnorm(q, 1, s, FALSE))
r <- c(pnorm(q, 1, s, FALSE, TRUE), qnorm(-q, 1, s, log.p = TRUE), pnorm(q, 1, s - 0.5))
r <- c(dlnorm(q, 0, s), plnorm(q, 0, s), qlnorm(q, 0, s))
r <- c(dchisq(q, s), pchisq(q, s), qchisq(q, s))
r <- c(pchisq(q, s, lower.tail = FALSE), qchisq(q, s, lower.tail = FALSE))
""",
    cases=("clean", "gaps", "long"),
)


@pytest.mark.r
def test_literals_and_counters_need_no_helper():
    code = """m <- matrix(0, 60, 2); n <- nrow(d)
for (i in 1:(n - 1)) { m[i, 1] <- m[i + 1, 2] + m[2, 1]; cat("row", i, "of", n, "\\n") }"""
    [(_, piece), *_], _ = results(code, ("clean", "gaps"))[2]
    assert "m[i - 1, 0] = m[i, 1] + m[1, 0]" in source(piece.nodes)
    assert "print(f'row {i} of {n}')" in source(piece.nodes)
