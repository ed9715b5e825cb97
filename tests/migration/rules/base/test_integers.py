from tests.migration.rules.harness import rule_tests

# Only the long table has rows enough to overflow.
test_overflow = rule_tests(
    """
loaded <- suppressMessages(library(dplyr)) # stays in R
k <- nrow(d) * 1000L
k * k
d$big <- seq_len(nrow(d)) * 1000L
d$big * d$big
d$huge <- seq_len(nrow(d)) * 30000000L
d$huge + d$huge
d$step <- rep(50000000L, nrow(d))
cumsum(d$step)
d$wide <- d$big * 1
d$wide * d$big
d %>% filter(y > 0) %>% mutate(v = big * big) %>% pull(v)
d %>% mutate(big = big * 1000, v = big * big) %>% pull(v)
d %>% group_by(one = 1) %>% mutate(v = cumsum(step)) %>% pull(v)
""",
    cases=("clean", "gaps", "long"),
)
