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
tapply(d$y, d$h, function(v) c(low = min(v), high = max(v))) # not on: one row, empty
guess <- rep(0, nrow(d))
guess[na.omit(d$x) > 1] <- 1
t.test(d$y)$statistic[["t"]]
d[, 2] <- log(d[, 2] + 1)
total <- function(...) sum(c(...))
total(1, 2, 3) + total(4, d$y)
Vectorize(function(a, b) if (a > b) a else b)(1:3, 2)
Negate(is.na)(d$x)
length(cols) <- 3
xy <- as.matrix(d[, c("x", "y")])
t(c(1, 2)) %*% cov(xy) %*% c(1, 2)
apart <- matrix(0, nrow(d), 2)
for (i in seq_len(nrow(d))) for (j in 1:2) apart[i, j] <- sum((xy[i, ] - j)^2) # not on: empty
density_at <- function(z) exp(-z^2 / 2)
chain <- rep(0, 20)
for (t in 2:20) {
  proposal <- chain[t - 1] + runif(1, -1, 1)
  chain[t] <- if (runif(1) < min(1, density_at(proposal))) proposal else chain[t - 1]
}
sort(d$y)[sum(d$y > 1, na.rm = TRUE)]
1 / 0
list(d$y[7], d[7, ], d[7, 2])
""")
