# ruff: noqa: E501
from tests.migration.rules.harness import rule_tests

test_control_flow = rule_tests(r"""
tryCatch(if (max(d$x) > 1) "a" else "b", error = function(e) "none")
tryCatch(if (max(d$x) > 1 && nrow(d) > 3) "a" else "b", error = function(e) "none")
sapply(strsplit(d$day, "-"), `[`, 2)
d$y[26]
total <- 0
for (i in 1:nrow(d)) total <- total + d$y[i] # not on: empty
x <- c()
for (i in seq_along(d$x)) x <- c(x, d$x[i] * 2) # not on: empty
n <- 20
walk <- numeric(n)
for (i in 2:n) {
  # one step
  walk[i] <- walk[i - 1] + rnorm(1)
}
grown <- numeric(1)
for (i in 1:5) grown[i] <- i / 2
counts <- 1:4
counts[2] <- 0.5
out <- list()
for (name in c("x", "y")) out[[name]] <- mean(d[[name]], na.rm = TRUE)
pieces <- list()
for (i in 1:3) pieces[[length(pieces) + 1]] <- i * d$y
rows <- NULL
for (i in 1:3) rows <- rbind(rows, c(i, mean(d$y) * i))
found <- data.frame()
for (k in c("a", "b")) found <- rbind(found, data.frame(k = k, m = sum(d$g == k, na.rm = TRUE)))
for (name in names(d)) if (is.numeric(d[[name]])) print(sum(d[[name]] - 1, na.rm = TRUE))
m <- matrix(0, 3, 3)
for (i in 1:3) for (j in 1:3) if (i != j) m[i, j] <- i / j
k <- 0
while (k < 10 && k^2 < 30) k <- k + 1.5
repeat {
  k <- k - 1
  if (k > 3) next
  if (k < 2 || is.na(k)) break
}
hits <- 0
for (i in 1:200) {
  u <- runif(2)
  if (sqrt(u[1]^2 + u[2]^2) < 1) hits <- hits + 1
}
size <- if (nrow(d) > 25) "long" else "short"
size <- if (nrow(d) > 25) { k <- 1; "long" } else if (nrow(d) > 5) "middling" else "short"
switch(size, long = , middling = 1, short = 2, 3)
chosen <- switch(2, "a", "b")
centre <- function(v, how = c("mean", "median"), ...) {
  how <- match.arg(how)
  switch(how, mean = mean(v, ...), median = median(v, ...), stop("unknown: ", how))
}
centre(d$x, na.rm = TRUE)
centre(c(1, 2, 9), "med", na.rm = TRUE)
fib <- function(n) if (n < 2) n else fib(n - 1) + fib(n - 2)
fib(10)
standard <- function(v, centre = mean(v), spread = NULL) {
  if (is.null(spread)) spread <- sd(v)
  v <- v - centre
  v[1] <- 0
  return(v / spread)
}
standard(d$y)
standard(c(1, 5, 6), spread = 2)
calls <- 0
counted <- function() calls <<- calls + 1
for (i in 1:3) counted()
make_counter <- function() {
  count <- 0
  function() {
    count <<- count + 1
    count
  }
}
tick <- make_counter()
tick() + tick()
widen <- function(by) {
  d$wide <- d$y * by
  d
}
widen(2)
optional <- function(a, b) if (missing(b)) a else a + b
optional(1) + optional(1, 2)
checked <- function(v) {
  stopifnot(is.numeric(v), length(v) >= 0)
  if (any(v < 0, na.rm = TRUE)) stop("negative values")
  if (anyNA(v)) warning("some are missing")
  invisible(sum(v))
}
safe <- tryCatch(checked(d$x), error = function(e) conditionMessage(e))
tryCatch({
  checked(-1)
}, error = function(e) cat("failed:", e$message, "\n"), finally = cat("done\n"))
attempt <- try(checked(d$y), silent = TRUE)
inherits(attempt, "try-error")
suppressWarnings(as.numeric(d$s))
twice <- function(f, v) f(f(v))
twice(sqrt, d$y) + twice(function(z) z + 1, d$y)
(k <- k + 1)
print(z <- k * 2)
sapply(d, class) # not on: gaps, empty
sapply(d[, 1:3], mean, na.rm = TRUE)
data.frame(sapply(mtcars[1:3], scale))
sapply(d[, 1:2], range)
apply(d[, 1:2], 2, max, simplify = TRUE)
sapply(d[, 1:2], quantile, probs = 0.5, na.rm = TRUE)
sapply(d, function(v) sum(is.na(v)))
sapply(1:4, function(i) i * mean(d$y))
sapply(c("x", "y"), function(name) max(d[[name]]))
vapply(d[1:2], sd, numeric(1))
lapply(split(d$y, d$g), function(v) v - mean(v))
invisible(lapply(1:2, function(i) cat(i, "\n")))
lapply(1:2, print)
d[1:2] <- lapply(d[1:2], round, 1)
do.call(rbind, lapply(split(d, d$g), function(part) data.frame(n = nrow(part), m = mean(part$y)))) # not on: empty
do.call(cbind, lapply(1:2, function(i) d$y * i))
do.call(sum, list(1, 2, d$y))
unlist(lapply(list(a = 1:2, b = 3), function(v) v * 2))
mapply(function(a, b) a + b, 1:4, c(10, 20))
Map(function(a, b) a * b, c(u = 1, v = 2), 3:4)
Reduce(`+`, d$n, accumulate = TRUE) # not on: empty
Reduce(function(a, b) a * b, 1:5, 2)
Filter(is.numeric, d)
Filter(function(v) v > 2, 1:5)
replicate(5, mean(rnorm(10)))
replicate(3, {
  draws <- runif(4)
  c(low = min(draws), high = max(draws))
})
apply(d[, 1:3], 2, sd)
apply(d[, 1:3], 1, function(row) row["x"] - row["y"]) # not on: empty
apply(m, 1, sum) + apply(m, 2, max)
apply(m, c(1, 2), function(v) v + 1)
apply(as.matrix(d[, 1:2]), 2, quantile, na.rm = TRUE)
tapply(d$y, d$g, mean)
tapply(d$y, list(d$g, d$h), sum, na.rm = TRUE)
split(d, list(d$g, d$h))
reorder(d$g, d$y, median)
outer(1:3, 1:2, function(a, b) a^2 + b)
sweep(as.matrix(d[, 1:2]), 2, c(1, 2), "/")
combn(4, 2)
rle(d$n)$lengths
d$run <- 0
for (i in seq_len(nrow(d))) d$run[i] <- if (i > 1) d$run[i - 1] + d[i, "y"] else 0
d$label <- NA
for (i in seq_len(nrow(d))) {
  if (is.na(d$g[i])) next
  if (d$g[i] == "a") d$label[i] <- "first" else d$label[i] <- paste(d$s[i], i)
}
for (i in seq_len(nrow(d))) d$fresh[i] <- d$n[i] * 2
for (i in seq_len(nrow(d))) d[i, 1] <- d[i, 2] + 1
""")
