"""Running summaries and filling, from zoo and data.table, and a few small functions."""

from tests.migration.rules.harness import rule_tests

test_windows = rule_tests("""
suppressMessages({ library(zoo); library(data.table) })
r <- rollapply(d$x, 3, max, fill = NA)
r <- rollapply(d$x, 4, FUN = mean, fill = NA)
r <- rollapplyr(d$n, 4, median, fill = NA)
r <- rollmeanr(d$x, 3, fill = NA)
r <- frollmean(d$x, 3)
r <- frollsum(d$n, 4, align = "center")
r <- na.locf(d$x)
r <- na.locf(d$s, na.rm = FALSE, fromLast = TRUE)
r <- nafill(d$x, "locf")
r <- nafill(d$x, fill = 0)
r <- nafill(d$n, fill = 0.5)  # stays in R
r <- fcoalesce(d$x, d$y)
r <- quarters(as.Date(d$day))
r <- nzchar(c(d$s, ""))
r <- is.table(table(d$g))
or_five <- function(a = NULL) a %||% 5
r <- c(or_five(), or_five(2))
r <- stringr::str_dup(d$s, 2)
r <- tidyr::separate_longer_delim(d, s, " ")
readr::write_lines(d$s, "s.txt")
""")
