from tests.migration.rules.harness import rule_tests

test_packages = rule_tests(r"""
f <- readr::read_csv("d.csv", show_col_types = FALSE)
readr::write_csv(f, "out.csv")
readr::write_tsv(d, "out.tsv", na = "")
f <- readr::read_tsv("out.tsv", col_types = readr::cols(n = "i", g = readr::col_factor()))
f <- readr::read_delim("d.csv", ",", skip = 1, col_names = FALSE, n_max = 5)  # not on: empty
f <- data.table::fread("d.csv", drop = 1)
writexl::write_xlsx(d, "d.xlsx")
f <- readxl::read_excel("d.xlsx", na = "Fig")
f <- readxl::read_excel("d.xlsx", 1, range = "B2:D4", col_names = FALSE)  # not on: empty
readxl::excel_sheets("d.xlsx")
knitr::kable(head(d), digits = 2, caption = "First rows")
print(knitr::kable(table(d$g, d$h)))
knitr::kable(summary(d[1:2]))
psych::describe(d[c("x", "n", "g")])  # not on: empty
psych::describe(d$y)
""")
