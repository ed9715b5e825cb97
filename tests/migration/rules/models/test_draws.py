from tests.migration.rules.harness import rule_tests

test_draws = rule_tests("""
set.seed(42)
runif(3)
runif(1, max = 5)
rnorm(nrow(d), d$x, 2)  # not on: one row, empty
rnorm(d$y, sd = 3)  # not on: one row, empty
rbinom(5, 10, c(0.2, 0.7))
rpois(4, lambda = 30)
rgamma(3, 2, scale = 4)
rnbinom(3, size = 2, mu = 9)
rt(2.7, df = 4)
rmultinom(2, 50, c(1, 0, 4, 2))
MASS::mvrnorm(4, c(1, 2, 0), matrix(c(4, 1, 0.5, 1, 3, -1, 0.5, -1, 2), 3))
sample(10)
sample(1:50, 1)
sample.int(9, 20, TRUE)
sample(nrow(d), 0.7 * nrow(d))  # not on: one row, empty
sample(c("H", "T"), 8, replace = TRUE, prob = c(0.3, 0.7))
sample(d$y)
sample(d$s, 1)
sample(d$x, 40, replace = TRUE)
sample(factor(d$g), 3)
sample(c(a = 1, b = 2, c = 3))
sample(list(1, "a"), 1)
set.seed(3, sample.kind = "Rounding")
sample(20, 4)
set.seed(4)
sample(9)
RNGkind(sample.kind = "Rejection")
sample(20, 4)
""")
