# ruff: noqa: E501
from tests.migration.rules.harness import rule_tests

test_idioms = rule_tests(r"""
column <- d$y
for (i in seq_along(column)) if (is.na(column[i])) column[i] <- 0.5 # not on: empty
acc <- 0
ys <- d$n
for (i in seq_len(length(ys))) acc <- acc + ys[i] # not on: empty
c(typeof(d$x), typeof(d$n), typeof(d$g), class(d$n), is.integer(d$n), is.vector(d), is.matrix(d$x)) # not on: empty
class(c(1, 2))
unclass(factor(d$g)) + 0
1 + .Machine$double.eps > 1
assign("made", 3)
d[] <- lapply(d, function(v) if (is.character(v)) factor(v) else v)
cols <- c("x", "y")
d[cols] <- lapply(d[cols], function(v) (v - min(v, na.rm = TRUE)) / diff(range(v, na.rm = TRUE)))
for (j in 1:3) d[is.na(d[, j]), j] <- mean(d[, j], na.rm = TRUE)
for (name in cols) d[[paste0(name, "2")]] <- d[[name]]^2
sapply(d[sapply(d, is.numeric)], function(v) c(mean = mean(v), sd = sd(v)))
t(sapply(split(d$y, d$g), function(v) c(n = length(v), total = sum(v)))) # not on: empty
mode_of <- function(v) { seen <- unique(v); seen[which.max(tabulate(match(v, seen)))] }
mode_of(d$n)
mode_of(d$g)
boot <- numeric(20)
for (b in 1:20) { # not on: empty
  rows <- sample(nrow(d), replace = TRUE)
  boot[b] <- mean(d[rows, ]$y)
}
train <- sample(1:nrow(d), 0.7 * nrow(d))
list(d[train, ], d[-train, ], d$y[-train])
describe <- function(table, column, digits = 2) {
  v <- table[[column]]
  v <- v[!is.na(v)]
  result <- list(n = length(v), mean = round(mean(v), digits))
  result$above <- table[table[, column] > result$mean, ]
  result
}
describe(d, "y")$above
describe(e, "w", digits = 1)
newton <- function(f, x, tol = 1e-8) {
  for (step in 1:50) {
    slope <- (f(x + 1e-6) - f(x)) / 1e-6
    new <- x - f(x) / slope
    if (abs(new - x) < tol) return(new)
    x <- new
  }
  NA
}
newton(function(z) z^2 - 2, 1)
pairs <- 0
for (i in 1:(ncol(d) - 1)) for (j in (i + 1):ncol(d)) pairs <- pairs + j
res <- data.frame(k = 1:3, value = NA)
for (k in 1:3) res[k, "value"] <- k / 2
sims <- matrix(NA, 4, 2, dimnames = list(NULL, c("a", "b")))
for (i in 1:4) {
  sims[i, "a"] <- i
  sims[i, 2] <- runif(1)
}
for (i in 1:4) sims[i, ] <- rnorm(2)
labels <- rep(NA, 3)
for (i in 1:3) labels[i] <- if (i > 1) "late" else "early"
flags <- c()
for (i in 1:3) flags[i] <- i > 1
d$y[flags]
for (g in levels(d$g)) print(mean(d$y[d$g == g], na.rm = TRUE)) # not on: empty
for (g in unique(d$h)) { part <- d[d$h == g, ]; print(nrow(part)) } # not on: empty
centred <- function(m) {
  m <- as.matrix(m)
  n <- nrow(m)
  h <- diag(n) - matrix(1, n, n) / n
  list(s = t(m) %*% h %*% m / (n - 1), first = m[1, ])
}
centred(d[, 1:2])
d$cut <- ifelse(d$y > 0.5, 1, 0)
d$cut <- factor(d$cut, labels = c("low", "high"))
rev(sort(table(d$g)))[1]
(1:3)[which.max(c(2, 5, 1))]
d[which.max(d$y), ]
d$g[which.min(d$y)]
with(d, x[y > 0.5 & g %in% c("a", "b")])
prop.table(table(d$g))[["a"]] * 100 # not on: one row
sum(table(d$g)[c("a", "b")])
apply(d[, 1:3], 1, max)
apply(table(d$g, d$h), 1, function(row) row / sum(row)) # not on: one row, empty
do.call("rbind", list(a = 1:2, b = 3:4))
do.call(paste, list("a", 1:2, sep = "-"))
""")
