# ruff: noqa: E501
from tests.migration.rules.harness import rule_tests

test_parts = rule_tests(r"""
v <- c(a = 3, b = 1.5, c = 2)
list(v[2], v[-1], v[c("c", "a")], v[c(TRUE, FALSE)], v[0], v[["b"]], v["b"], v[length(v)], unname(v[7]))
list(d$x[d$x > 0], d$x[-(1:2)], d$g[c(3, 1, 99)], d$x[-length(d$x)], d$x[!is.na(d$x)], d$b[2:3])
list(d$x[1], d$g[nrow(d)], d[["y"]][[1]], d[1, "x"], d[1, 2], d[[2]]) # not on: empty
factor(d$g)[1:2]
c(10, 20, 30)[factor(d$g)]
c(a = "A", b = "B")[d$g]
d[d$x > 1, ]
d[d$g == "a" & d$y > 5, c("x", "g")]
d[which(d$b), -1]
d[order(-d$y), ]
d[!is.na(d$x), c("x", "y")]
d[complete.cases(d), 2:3]
d[c(1, 1, 2), ]
rownames(d[c(1, 1, NA), ])
d[-1, "x", drop = FALSE]
d[nrow(d), ] # not on: empty
list(d["x"], d[2:3], d[-1], d[, sapply(d, is.numeric)], d[, !(names(d) %in% c("s", "g"))], d[, ncol(d)], d[, c(3, 1)])
d$da
l <- list(a = 1, b = "two", c = list(d = 1:3))
list(l$a, l[["b"]], l[[3]]$d[2], l[c("a", "b")], l[-1], is.null(l$z), names(l), length(l))
l$e <- 5
l[["a"]] <- NULL
l$c$d[2] <- 0.5
l[c("f", "g")] <- list(1, 2)
u <- list()
u[[3]] <- "third"
v[2] <- 7
v["z"] <- 1
v[v > 2] <- 0
w <- 1:3
copy <- w
w[5] <- 2.5
w[-1] <- c(7, 8)
w[2] <- "text"
copy
words <- c("a", "b")
words[2] <- "longer"
replace(d$x, d$x < 0, 0)
d$z <- d$x / sum(d$x, na.rm = TRUE)
d$sorted <- d$y[order(d$y)]
d$one <- "k" # not on: empty
d[["twice"]] <- d$n * 2
d[, "third"] <- d$y / 3
d$s <- NULL
d$x[is.na(d$x)] <- mean(d$x, na.rm = TRUE)
d$n[d$n > 3] <- 3.5
d$g[d$g == "a"] <- "A"
d$h[d$y > 8] <- NA
d$band[d$y > 8] <- "high"
d$y[!is.na(d$n)] <- d$n[!is.na(d$n)]
d[d$x > 1, "y"] <- 0
d[1, c("x", "y")] <- c(1, 2) # not on: empty
d[, c("x", "y")] <- d[, c("y", "x")] * 2
d$f <- factor(d$g)
d$f[d$f == "b"] <- "c"
e[nrow(e) + 1, ] <- list("new", 0.5)
e[is.na(e)] <- 0
e[e == "a"] <- NA
names(e) <- c("group", "weight")
names(e)[names(e) == "group"] <- "key"
colnames(e)[2] <- "w"
rownames(e) <- paste0("r", seq_len(nrow(e)))
list(e["r2", ], e[c("r1", "r3"), "w"], e[c(1, 1), ], dimnames(e))
rownames(e) <- NULL
names(w) <- letters[seq_along(w)]
setNames(1:2, c("p", "q"))
m <- matrix(c(2, 1, 0, 1, 3, 1, 0, 1, 4), 3)
list(m[1, ], m[, 2], m[2, 3], m[-1, ], m[1:2, c(1, 3)], m[m > 1], m[5], m[cbind(1:2, 2:3)], m[1, , drop = FALSE], m[m[, 1] > 0, ])
list(matrix(1:6, 2, byrow = TRUE), matrix(0, 2, 3), matrix(d$x, ncol = 1), matrix(1:4, 2, dimnames = list(c("a", "b"), NULL)))
x <- cbind(1, x = d$x, d$y)
list(dim(x), colnames(x), t(x) %*% x, crossprod(x), x %*% c(1, 2, 3), x[, "x"], colMeans(x), rowSums(x, na.rm = TRUE))
list(m * 1:3, m + m, m %*% m, 1:3 %*% m, 1:3 %*% 1:3, m / rowSums(m), m - c(1, 2), t(1:3), m > 1 & m < 4)
list(solve(m), solve(m, 1:3), det(m), diag(m), diag(2), diag(c(1, 2)), chol(m), tcrossprod(m), outer(1:2, 1:3), 1:2 %o% 1:2)
eigen(m)
list(eigen(m + upper.tri(m))$values, svd(m), m[lower.tri(m, diag = TRUE)], row(m), col(m), kronecker(m, diag(2)), norm(m, "F"), isSymmetric(m))
n <- m
n[1, ] <- 0
n[, 2] <- c(7, 8, 9)
n[n > 7] <- NA
n[2:3, 2:3] <- 1:4
diag(n) <- 1
dimnames(n) <- list(c("a", "b", "c"), c("u", "v", "w"))
list(n["a", ], n[, "v"], n["b", "w"], n[1, ], n[1:2, -1], length(n), n %*% m, solve(n + m * 2, c(1, 2, 3)), which(n > 1, arr.ind = TRUE), mean(n), n * n)
n["a", "u"] <- 5
rownames(m) <- c("p", "q", "r")
list(rbind(m, total = colSums(m)), rbind(1:2, c(a = 3, b = 4)), cbind(copy, copy * 2), cbind(d$g, d$n), drop(m[1, , drop = FALSE]))
a <- array(1:12, c(2, 3, 2))
list(a[1, 2, 2], a[, , 1], apply(a, 3, sum), apply(a, c(1, 2), max), aperm(a, c(2, 1, 3)))
dim(copy) <- c(1, 3)
counts <- table(d$g, d$h)
list(counts[1, ], counts["c", "no"], counts / sum(counts), rowSums(counts), dim(counts)) # not on: one row, empty
""")
