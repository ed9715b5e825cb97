from tests.migration.rules.harness import rule_tests

test_operators = rule_tests("""
d$x * 2 + d$n
d$big <- d$x > 1
d$g == "a" & d$y < 8
twice <- function(a, by = 2) a * by
twice(d$x)
""")
