from tests.migration.rules.harness import rule_tests

test_columns = rule_tests(r"""
suppressMessages(library(dplyr))
suppressMessages(library(stringr))
suppressMessages(library(forcats))
suppressMessages(library(lubridate))
suppressMessages(library(purrr))
d %>% filter(str_detect(s, "^[a-z]+ "), !str_detect(s, fixed("1")))
d %>% transmute(a = str_detect(s, regex("fig|BAN", ignore_case = TRUE)), b = str_starts(s, "a"),
  c = str_ends(s, "\\d"), k = str_count(s, "[:alpha:]"))
d %>% transmute(a = str_replace(s, "a", "_"), b = str_replace_all(s, "(\\w)(\\w)", "\\2\\1"),
  c = str_remove_all(s, "[[:punct:]]"), k = str_replace_all(s, c(a = "1", e = "2")))
d %>% transmute(a = str_extract(s, "\\d+"), b = str_sub(s, 2, -2), c = str_sub(s, -3),
  k = str_length(s), e = str_to_upper(s), f = str_to_title(s), i = str_to_sentence(s))
d %>% transmute(a = str_trim(s), b = str_squish(s), c = str_pad(n, 3, pad = "0"), k = str_c(g, h,
  sep = "-"), e = word(s, 2), f = str_split_i(s, " ", -1), i = str_trunc(s, 6))
str_subset(d$s, "e")
str_split(d$s, " ")
str_split_fixed(d$s, "[ ,]", 2)
str_extract_all(d$s, "[aeiou]")
str_match(d$s, "(\\w+) (\\d)")
str_c(d$g, collapse = "")
d %>% transmute(a = fct_relevel(g, "c"), b = fct_rev(g), c = fct_inorder(s), k = fct_infreq(s),
  e = as_factor(h))
d %>% transmute(a = fct_reorder(s, y), b = fct_reorder(s, x, mean, .desc = TRUE))
d %>% transmute(a = fct_recode(g, z = "a", z = "c"), b = fct_collapse(s, one = c("Fig", "None"),
  other_level = "rest"), c = fct_lump(s, 2), k = fct_lump_min(s, 4), e = fct_lump_prop(s, 0.12))
d %>% transmute(a = fct_other(g, keep = "b"), b = fct_na_value_to_level(g, "none"),
  c = fct_drop(factor(g, letters)))
t <- ymd(d$day)
d %>% transmute(t = ymd(day), a = year(t), b = month(t), c = day(t), k = wday(t), e = yday(t),
  f = week(t), i = isoweek(t), q = quarter(t))
d %>% transmute(t = as_date(day), a = month(t, label = TRUE), b = wday(t, label = TRUE,
  abbr = FALSE, week_start = 1), c = year(day))
d %>% transmute(t = ymd(day), a = floor_date(t, "month"), b = floor_date(t, "week"),
  c = t + days(n), k = t - weeks(2), e = t + months(1), f = t %m-% years(1))
mdy(c("1/2/2020", "March 3rd, 1999", "12-31-70", "02302020", "010220", NA))
dmy(c("1 feb 2020", "01022020"))
ymd(20200131)
ymd_hms(c("2020-01-02 03:04:05", "2020-01-02T23:04:05Z", "2020/1/2 3:04:05 PM",
  "2020-01-02 03:04:05+02:00"))
hour(mdy_hm("12/1/2010 8:26", tz = "Europe/Paris"))
make_date(2020, d$n, 30)
d %>% transmute(a = scales::percent(y / 10), b = scales::percent(x, accuracy = 0.1),
  c = scales::comma(y * 1e4), k = scales::dollar(x * 100), e = scales::rescale(x, c(1, 5)))
map(1:3, ~ .x * d$y)
map_dbl(1:3, function(k) sum(d$y^k))
d %>% select(x, y) %>% map_dbl(mean, na.rm = TRUE)
map_chr(c("u", "v"), ~ paste(., nrow(d)))
map_int(d, ~ sum(is.na(.x)))
map2_dbl(1:2, 3:4, ~ .x * .y)
imap_chr(c(a = 1, k = 2), ~ paste(.y, .x))
map_dfr(1:2, ~ tibble(k = .x, m = mean(d$y) * .x), .id = "run")
d %>% select(x, y) %>% map_df(~ .x * 2)
d %>% split(.$h) %>% map_dbl(~ mean(.x$y))
map_dbl(list(list(a = 1), list(a = 2)), "a")
d %>% keep(is.numeric)
d %>% discard(is.numeric)
list(e, e, e) %>% reduce(left_join, by = "g")
set_names(1:2, c("a", "k"))
walk(1:2, ~ cat(.x, "\n"))
suppressMessages(library(magrittr))
d$y %>% divide_by(2)
d %>% extract(c("x", "y")) %>% set_colnames(c("u", "v"))
plyr::ddply(d, plyr::.(s, h), plyr::summarise, m = mean(x), k = length(y),  # not on: empty
  r = m / k)
plyr::ddply(d, "g", function(rows) c(m = mean(rows$x), k = nrow(rows)))  # not on: empty
plyr::count(d, "s")  # not on: empty
plyr::arrange(d, s, plyr::desc(y))
plyr::rename(d, c(x = "u"))
plyr::revalue(d$g, c(a = "A"))
plyr::mapvalues(factor(d$g), c("a", "b"), c("z", "z"))
str_detect(c("ab", "cd"), c("b", "a"))
str_which(d$s, "e")  # not on: one row
as_datetime(paste(d$day[1], "10:30:00"))  # not on: empty, gaps
""")
