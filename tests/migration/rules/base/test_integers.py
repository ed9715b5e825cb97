from tests.migration.rules.harness import rule_tests

# Only the long table has rows enough to overflow, or to reach a round number.
test_overflow = rule_tests(
    """
loaded <- suppressMessages(library(dplyr)) # stays in R
k <- nrow(d) * 1000L
k * k
d$big <- seq_len(nrow(d)) * 1000L
d$big * d$big
d$huge <- seq_len(nrow(d)) * 30000000L
d$huge + d$huge
d$low <- -d$huge
d$huge - d$low
d$huge * 2L
d$huge + 1000000000L
d$step <- rep(50000000L, nrow(d))
cumsum(d$step)
rowsum(d$step, rep(1, nrow(d)))
rowsum(d[c("huge", "y")], d$big > 5000, na.rm = TRUE)
d$wide <- d$big * 1
d$wide * d$big
d %>% filter(y > 0) %>% mutate(v = big * big) %>% pull(v)
d %>% mutate(big = big * 1000, v = big * big) %>% pull(v)
d %>% group_by(one = 1) %>% mutate(v = cumsum(step)) %>% pull(v)
paste(100000L, 100000, nrow(d) * 100000, nrow(d) * 100000L)
paste("n", 99943 + nrow(d))
paste(sum(d$y > -1, na.rm = TRUE) + 99943)
paste(d$n * 25000)
count <- 99943L + nrow(d)
cat(count, 0.5, "\\n")
as.character(count)
""",
    cases=("clean", "gaps", "long"),
)
