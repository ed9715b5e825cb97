# ruff: noqa: E501
from tests.migration.rules.harness import rule_tests

test_programming = rule_tests(
    r"""
suppressMessages({library(dplyr); library(tidyr); library(purrr); library(glue)})
n1 <- d %>% group_by(g) %>% nest()
n1 %>% unnest(data)
d %>% nest(data = -g) %>% mutate(fit = map(data, ~ lm(y ~ x, data = .x)), t = map(fit, broom::tidy)) %>% select(g, t) %>% unnest(t)
d %>% nest(.by = h) %>% mutate(k = map_int(data, nrow)) %>% select(-data)
d %>% summarise(l = list(x), .by = g) %>% unnest(l)
d %>% group_split(g) %>% map(nrow)
d %>% group_by(g, h) %>% group_keys()
pmap_dbl(list(d$x, d$y, d$n), function(a, b, c) a + b + c)
pmap(d[1:2, c("x", "y")], ~ ..1 + ..2)
iwalk(list(a = 1, b = 2), ~ cat(.y, .x, "\n"))
f <- function(df, grp, v) df %>% group_by({{ grp }}) %>% summarise(m = mean({{ v }}, na.rm = TRUE), "sd_{{v}}" := sd({{ v }})) %>% arrange(desc({{ grp }}))
f(d, g, x)
f(d, h, y)
f2 <- function(df, v) { v <- enquo(v); df %>% filter(!!v > 1) %>% select(g, !!v) }
f2(d, x)
f2(d, y)
f3 <- function(df, v) df %>% count(!!sym(v)) %>% mutate(p = n / sum(n))
f3(d, "g")
f3(d, "h")
for (v in c("x", "y")) print(d %>% summarise(m = mean(.data[[v]]), s = sd(get(v))))
nm <- "z"
d %>% mutate(!!nm := x * 2, "{nm}_2" := x, k = 1)
d %>% rowwise() %>% mutate(m = mean(c(x, y)), s = sum(c_across(x:n), na.rm = TRUE) / 2, k = max(x, y)) %>% ungroup()
d %>% mutate(l = glue("{g}-{n}"))
cat(stringr::str_glue("a {nm} ", "{{b}}"), "\n")
d %>% group_by(g) %>% summarise(k = n(), m = mean(x), s2 = sd(x, na.rm = TRUE), se = s2 / sqrt(k), q = quantile(y, .25, na.rm = TRUE), u = n_distinct(h), p = mean(h == "yes"), t = sum(x > 0, na.rm = TRUE), z = sum(is.na(y)))
d %>% group_by(g, h) %>% summarise(r = round(sum(x) / sum(y), 2), se = sd(x) / sqrt(n()), top = max(x, na.rm = TRUE), .groups = "drop")
d %>% group_by(g) %>% summarise(x = mean(x), y = sum(x), w = max(y) - min(y))
d %>% summarise(m = median(x), .by = h)
d %>% group_by(g) %>% filter(y == max(y, na.rm = TRUE))
d %>% expand(g, h)
d %>% filter(!is.na(n)) %>% uncount(n)
d %>% separate_wider_delim(day, "-", names = c("Y", "M", "D"))
tibble::deframe(count(d, h))
d %>% mutate(r = consecutive_id(h), p = readr::parse_number(s), m = zoo::rollmean(y, 3, fill = NA), m2 = zoo::rollsum(y, 4, fill = NA), m3 = zoo::rollmean(y, 2, NA, align = "right"))
readr::parse_number(c("$1,234.5", "-3%", "a-b 4", "1e3 x", ".5"))

glue("{nrow(d)} rows of {ncol(d) - 1}")
d %>% group_by(g) %>% summarise(k = n(), broom::tidy(t.test(y))) # not on: empty
d %>% group_by(g) %>% group_map(~ mean(.x$y)) # not on: empty
d %>% group_by(g) %>% n_groups()
accumulate(1:3, `+`)
list_c(compact(list(1, NULL, 2:3)))
d %>% group_by(g, h) %>% summarise(m = mean(x), s = sd(x)) %>% pivot_wider(names_from = h, values_from = c(m, s), names_glue = "{h}_{.value}")
d %>% pivot_longer(c(n, g), values_transform = as.character)
suppressMessages(library(lubridate))
born <- c(ymd(d$day), ymd(c("2020-02-29", "2020-01-31", "2019-03-01")))
interval(born, ymd("2023-02-28")) %/% years(1)
time_length(interval(born, ymd("2023-03-15")), "months")
time_length(born %--% ymd("2023-02-28"), "year")
interval(born, ymd("2023-03-15")) %/% months(1)
interval(born, ymd("2023-03-15")) / years(1)
interval(born, ymd("2023-03-15")) / days(1)
parse_date_time(d$day, "Y-m-d")
ggplot2::cut_number(d$y, 3)
ggplot2::cut_interval(d$y, 3) # not on: one row
""",
)
