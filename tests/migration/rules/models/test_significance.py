# ruff: noqa: E501
from tests.migration.rules.harness import rule_tests

test_significance = rule_tests("""
c(dnorm(1), pnorm(1, sd = 2), qnorm(0.1, 3, 2, lower.tail = FALSE), pnorm(-40, log.p = TRUE))
pnorm(d$x, 1, 3)
pt(c(a = 1, b = -2), 5)
c(qt(0.975, df = 9), pt(1, 5, ncp = 2), pchisq(3, 2, lower.tail = FALSE), qf(0.9, 2, 7))
c(dunif(2, 1, 5), pexp(1, 3), qgamma(0.2, 2, 3), pgamma(1, 2, scale = 3), dbeta(0.2, 2, 3))
c(pweibull(1, 2, 3), plnorm(2, 1, 2), plogis(1), qcauchy(0.2, 1, 2))
dbinom(d$n, 10, 0.3, log = TRUE)
qbinom(c(0, 0.3, 1), 10, 0.3)
c(ppois(2, lambda = 3), dgeom(2, 0.3), pnbinom(2, 3, mu = 4), phyper(1, 5, 7, 4))
sapply(1:3, function(i) dnorm(1, sd = i) + pt(-i, 4, lower.tail = FALSE) + qt(0.9, i) + dbinom(i, 9, 0.2, log = TRUE))
{ s <- 0; for (i in 1:3) s <- s + sum(pnorm(d$x, i), dgamma(d$y, 2, scale = i), dexp(d$y), pchisq(d$y, i, ncp = 1)); s }
t.test(d$x, mu = 1, alternative = "g")
welch <- t.test(y ~ h, data = d, conf.level = 0.9)
c(welch$p.value, welch$conf.int, welch$stderr, welch$statistic[["t"]], welch[[3]])
welch$estimate
t.test(d$x, d$y, paired = TRUE)
t.test(d$x ~ d$h, var.equal = TRUE)
wilcox.test(d$x, mu = 1)
wilcox.test(y ~ h, d, alternative = "less")
wilcox.test(d$n, d$x, correct = FALSE)  # not on: one row
wilcox.test(d$n, d$x, paired = TRUE)
var.test(y ~ h, d)
oneway.test(y ~ g, d)
kruskal.test(n ~ g, data = d)
bartlett.test(d$y, d$g)
fligner.test(y ~ g, d)
shapiro.test(d$y)
sapply(3:13, function(k) shapiro.test(sqrt(1:k) + 1:k %% 3)$p.value)
cor.test(d$x, d$y, conf.level = 0.8)
cor.test(d$x, d$y, method = "spearman")
cor.test(head(d$x, 7), head(d$y, 7), method = "spearman", alternative = "less")
cor.test(~ x + y, data = d, method = "kendall")
cor.test(d$x, d$n, method = "kendall", alternative = "greater")
chi <- chisq.test(d$g, d$h)
chisq.test(table(d$g, d$h))$statistic[["X-squared"]]  # not on: one row
chi$expected
chi$stdres
chisq.test(table(d$b, d$h))  # not on: one row
chisq.test(c(12, 30, 9), p = c(0.2, 0.5, 0.3))$residuals
mcnemar.test(d$b, d$h)
fisher.test(d$b, d$h)
fisher.test(matrix(c(8, 0, 3, 9), 2), alternative = "greater")
fisher.test(d$g, d$n > 2)
fisher.test(table(d$g, pmin(d$n, 4)))
prop.test(7, 30, p = 0.4)
prop.test(c(7, 19), c(30, 41), alternative = "less")
prop.test(table(d$g, d$h))
binom.test(sum(d$x > 0, na.rm = TRUE), nrow(d), 0.4)
ks.test(d$y, "pnorm", 8, sd = 4)
ks.test(d$x, d$n)
ks.test(d$x, d$n, exact = FALSE)
ks.test(d$y, "pexp", 0.1, alternative = "less")
pairwise.t.test(d$y, d$g, p.adjust.method = "bonf")  # not on: one row, empty
pairwise.wilcox.test(d$y, d$g)$p.value  # not on: one row, empty
sapply(c("holm", "hochberg", "hommel", "BH", "BY"), function(m) p.adjust(c(0.01, 0.04, NA, 0.03, 0.5), m))
power.t.test(delta = 0.5, power = 0.8)
power.t.test(20, 1, sd = 2, type = "paired")$power
numbers <- na.omit(d[c("x", "y", "n")])
pca <- prcomp(numbers, scale. = TRUE)
summary(pca)
pca$x
summary(pca)$importance
predict(pca, numbers[3:1])
prcomp(numbers, center = FALSE, rank. = 2)$rotation  # not on: one row
old <- princomp(numbers, cor = TRUE)
summary(old, loadings = TRUE)
loadings(old)
prcomp(~ x + log(y), d, scale = TRUE)$x
old$scores
cmdscale(dist(numbers))
density(d$y, na.rm = TRUE)
density(d$x, bw = "SJ", kernel = "epan", n = 100, from = 0, to = 4, na.rm = TRUE)
c(bw.nrd(numbers$y), bw.ucv(numbers$y), bw.bcv(numbers$y), bw.SJ(numbers$y))
steps <- ecdf(d$n)
steps(c(-1, 2, 2.5, NA))
approx(d$n, d$y, c(-1, 1.5, 3))
spline(d$n, d$y, n = 7)  # not on: one row
uniroot(function(v) exp(v) - 3, c(0, 5))
optimize(function(v, a) v * exp(-a * v), c(0, 9), a = 0.7, maximum = TRUE)
""")
