# ruff: noqa: E501
from tests.migration.rules.harness import rule_tests

test_vectors = rule_tests(r"""
d$x * 2 + d$n - d$y / 3
-d$x %% 3 + d$n %/% 2
d$y ^ d$n + 2 ^ -d$n
d$b + d$b - (d$x > 0)
d$x + c(1, 2) # not on: one row
d$y[order(d$y)] - d$y
head(d, 3)$x * tail(d, 3)$y
c(a = 1, b = 2) * c(b = 10, a = 20)
d$x / max(d$x, na.rm = TRUE)
d$x > 1 & d$g != "a" | !d$b
xor(d$b, d$x > 0)
d$s < "c"
d$n == "3"
d$g == d$h
factor(d$g) == "a"
factor(d$n) == 3
factor(d$g, ordered = TRUE) > "a"
as.Date(d$day) > "2020-06-01"
!d$n
d$n & d$b
is.na(d$x[1]) || d$x[1] > 0 # not on: empty
sum(d$x) > 0 && nrow(d) > 2
d$g %in% c("a", "z")
!(d$n %in% c(1, NA))
"a" %in% d$g
d[, 1:2] > 2
d == "a"
sqrt(d$y) + exp(-d$y) + log(d$y, 3) + log10(d$y) + abs(d$x) + floor(d$x) + ceiling(d$x) + atan2(d$x, d$y)
round(d$y, 2) + round(d$x, 1) + round(d$x * 2) + round(d$y * 100, -1)
round(c(0.15, 0.25, 0.35, 2.675, 1.005, -0.45, 1e15 + 0.5), 1)
round(d[, 1:3], 1)
signif(d$y * 1000, 2)
choose(d$n, 2) + factorial(d$n) + gamma(d$y) + lgamma(d$y) + beta(d$y, 2)
list(cumsum(d$x), cumprod(d$n), cummax(d$y), cummin(c(3, NA, 1)), cumsum(d$b))
list(diff(d$x), diff(d$n, lag = 2), diff(c(1, 4, 9), differences = 2))
list(pmin(d$x, 1), pmax(d$x, d$y, 3, na.rm = TRUE))
c(sum(d$x), sum(d$n, na.rm = TRUE), sum(d$b), sum(d$x > 0, na.rm = TRUE), sum(d$x, d$y, 1), prod(d$y))
c(mean(d$x), mean(d$b, na.rm = TRUE), mean(d$x > 0), mean(d$y, trim = 0.1, na.rm = TRUE))
c(median(d$x), median(d$n, na.rm = TRUE), sd(d$x), sd(d$x, na.rm = TRUE), var(d$y), var(d$x, d$y, na.rm = TRUE))
c(min(d$x), max(d$x, na.rm = TRUE), max(1, d$y), range(d$n, na.rm = TRUE))
max(d$s, na.rm = TRUE)
quantile(d$x, na.rm = TRUE)
quantile(d$y, c(0.025, 1 / 3), na.rm = TRUE, type = 6)
c(low = quantile(d$y, 0.1, na.rm = TRUE), middle = median(d$y))
c(IQR(d$x, na.rm = TRUE), mad(d$x, na.rm = TRUE), fivenum(d$y), weighted.mean(d$x, d$y, na.rm = TRUE))
c(cor(d$x, d$y), cor(d$x, d$n, use = "complete.obs", method = "kendall"), cov(d$x, d$y, use = "pairwise"))
cor(d[, 1:3])
cor(d[, 1:3], use = "pairwise.complete.obs", method = "spearman")
cov(d[, 1:2], d$n, use = "complete")
cov2cor(var(d[, 1:3], na.rm = TRUE))
mahalanobis(d[, 1:2], c(1, 8), diag(2) + 1)
c(any(d$x > 100), all(d$x > -100), any(d$b, na.rm = TRUE), anyNA(d))
c(1, "a", TRUE, NA)
c(TRUE, NA, d$b)
c(d$g, "z", d$n)
c(a = 1, 2, b = c(3, 4), c(k = 5))
c(list(a = 1), b = 2)
c(factor(d$g), factor(d$h))
list(1:nrow(d), 5:2, 0.5:3, seq(2, 11, 3), seq(1, 0, by = -0.1), seq(0, 1, length.out = 4), seq(5), seq(c(4, 2)))
list(seq(min(d$y, 1), by = 2, length = 3), seq_len(nrow(d)), seq_along(d), seq(to = 5, length.out = 2))
list(rep(0, 3), rep(d$g, 2), rep(1:2, times = c(2, 1)), rep(c("a", "b"), each = 2, times = 2), rep_len(1:3, 5), rep(NA, 2))
list(numeric(2), character(1), logical(2), integer(3), vector("list", 2))
list(rev(d$x), rev(c(a = 1, b = 2)), append(1:3, 9, after = 1), lengths(list(a = 1:2, b = NULL)))
c(length(d), length(d$x), nrow(d), ncol(d), dim(d), NROW(d$x), NCOL(d$x))
unlist(list(a = 1, b = list(c = 2, d = 3:4), e = NULL))
unlist(d[1, 1:3]) # not on: empty
factor(d$n)
factor(d$g, levels = c("c", "a"), labels = c("C", "A"))
factor(d$b, c(TRUE, FALSE), c("on", "off"), ordered = TRUE)
f <- as.factor(d$s)
c(nlevels(f), as.integer(f))
levels(f)[1] <- "first"
levels(f) <- rep("same", nlevels(f))
relevel(factor(d$g), ref = "c")
droplevels(factor(d$g)[d$g != "a"])
list(gl(2, 3, labels = c("u", "v")), interaction(d$g, d$h), tabulate(d$n, 4))
list(as.numeric(c("1.5", " 2 ", "x", "1e3")), as.integer(d$x), as.logical(d$n), as.logical(c("T", "no")), as.numeric(factor(d$g)))
list(as.vector(c(a = 1)), as.list(1:2), as.vector(factor(d$g)), unname(c(a = 1, b = 2)))
c(is.numeric(d$x), is.character(d$g), is.factor(f), is.null(d$z), is.data.frame(d), is.matrix(d), is.list(d), is.vector(d$x))
c(class(d), class(d$x), class(d$g), class(f), class(d$b), class(diag(2)), mode(d$x), inherits(d, "data.frame")) # not on: empty
list(is.na(d$g), is.finite(1 / d$n), is.infinite(1 / d$n), colSums(is.na(d)))
c(identical(d$x, d$x), identical(d$x, d$y), isTRUE(all.equal(d$y, d$y + 1e-12)), isTRUE(any(d$b)))
ifelse(d$x > 1, "high", ifelse(d$x > 0, "middle", "low"))
ifelse(is.na(d$x), 0, d$x)
ifelse(d$b, d$x > 0, NA)
list(which(d$x > 1), which(c(a = TRUE, b = FALSE)), which.max(d$x), which.min(c(a = 2, b = 1)))
names(which.max(table(d$g))) # not on: empty
list(sort(d$x), sort(d$s, decreasing = TRUE), sort(c(b = 2, a = 1)), sort(d$n, na.last = TRUE), sort(table(d$g)))
list(order(d$g, -d$x), order(d$n, decreasing = TRUE), order(d$s, na.last = FALSE), order(d$x, na.last = NA))
list(rank(d$n), rank(d$x, ties.method = "min", na.last = "keep"))
list(unique(d$n), unique(d$g), duplicated(d$s), duplicated(d[c("g", "h")], fromLast = TRUE), unique(d[c("g", "h")]), anyDuplicated(d$n))
list(match(d$g, e$g), union(d$g, e$g), intersect(d$g, e$g), setdiff(e$g, d$g), setequal(d$g, e$g))
list(na.omit(d), complete.cases(d), mean(na.omit(d$x)))
""")
