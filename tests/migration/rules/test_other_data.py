"""Code whose plainest translation is right on most data. `big` brings the others, on one table."""

from tests.migration.rules.harness import rule_tests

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
