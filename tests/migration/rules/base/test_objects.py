# ruff: noqa: E501
from tests.migration.rules.harness import rule_tests

test_classes_and_series = rule_tests(
    r"""
new_acct <- function(name, total = 0) structure(list(name = name, total = total), class = "acct")
print.acct <- function(x, ...) cat("Account", x$name, x$total, "\n")
summary.acct <- function(object, ...) object$total * 2
deposit <- function(a, amount, ...) UseMethod("deposit")
deposit.acct <- function(a, amount, ...) { a$total <- a$total + amount; a }
deposit.sq <- function(a, amount, ...) a$w^2
deposit.default <- function(a, amount, ...) stop("no")
p <- new_acct("A")
p
p <- deposit(p, sum(d$y))
print(p)
summary(p)
q <- list(w = 2)
class(q) <- c("big", "sq")
deposit(q, 1)
c(inherits(q, "sq"), is.list(q))
class(q)
unclass(q)
q
sapply(transform(d, g = factor(g)), mode)
class(1L)
class(NA)
data.frame(unclass(table(d$g, d$h)))
transform(table(d$g), cum = cumsum(Freq)) # not on: empty
do.call(paste, c(e, sep = "-"))
do.call(data.frame, list(a = 1))
cat(factor(d$g), "\n")
ar <- array(1:8, c(2, 2, 2), dimnames = list(c("a", "b"), c("c", "d"), c("e", "f")))
ar[1, 2, 2]
ar[, , 1]
rank(d$n, ties.method = "random")
qr(cbind(1:4, 2 * 1:4, c(1, 0, 2, 2)))$rank
structure(list(a = c(1, 2), f = structure(2:1, levels = c("u", "v"), class = "factor"), t = structure(c(18000, 18001), class = "Date")), class = "data.frame", row.names = c(NA, -2L))
structure(1:4, dim = c(2L, 2L))
t1 <- ts(d$y, start = c(2020, 3), frequency = 12)
t1
c(start(t1), end(t1), frequency(t1), length(t1), deltat(t1))
list(cycle(t1), class(t1), is.ts(t1), is.ts(d$x))
window(t1, start = c(2020, 6), end = 2021.5)
diff(log(t1), lag = 2)
t1 - stats::lag(t1, -1) # not on: one row
t1 * t1 / mean(t1)
aggregate(t1, FUN = mean)
aggregate(t1, nfrequency = 4)
t1[2:4]
head(t1)
summary(t1)
cumsum(t1)
ts(d$x, end = c(2001, 2), frequency = 4)
ts(d$n, 1990, 1995)
ts(d$x, frequency = 365.25, start = 2010.3)
data.frame(t = as.numeric(time(t1)), v = t1)
tapply(AirPassengers, cycle(AirPassengers), mean)
coef(lm(t1 ~ time(t1)))
plot(t1, col = "red")
lines(t1 * 0.9)
boxplot(AirPassengers ~ cycle(AirPassengers))
plot(aggregate(AirPassengers, FUN = mean))
abline(reg = lm(AirPassengers ~ time(AirPassengers)))
dimnames(HairEyeColor)
apply(Titanic, c(1, 4), sum)
attributes(e)
attributes(factor(d$g)) # not on: empty
z <- 3 + 2i
c(Mod(z * z), Im(sqrt(as.complex(-4))))
modifyList(list(a = 1, b = 2), list(b = 3))
backsolve(matrix(c(2, 0, 1, 3), 2), 1:2)
tryCatch(as.numeric(d$s), warning = function(w) NA) # not on: empty
tryCatch(sum(log(d$y)), warning = function(w) "negative")
root <- function(v) { if (v > 5) warning("large"); sqrt(v) }
for (v in c(-1, 4, 9)) print(tryCatch(root(v), warning = function(w) conditionMessage(w), error = function(e) "failed", finally = cat("done\n")))
tryCatch(mean(d$s), warning = function(w) 0) # stays in R
tidy_up <- function(v) { on.exit(cat("bye\n")); if (v) return(1); cat("hi\n"); 2 }
c(tidy_up(TRUE), tidy_up(FALSE))
if (!exists("fresh")) fresh <- 3
c(exists("fresh"), exists("mean"), exists("absent"))
adders <- lapply(1:3, function(i) function(x) x + i)
adders[[2]](5)
down <- function(k) if (k <= 1) 1 else k * Recall(k - 1)
down(4)
`%notin%` <- Negate(`%in%`)
d$g %notin% "a"
labelled <- function(v) cat(deparse(substitute(v)), length(v), "\n")
labelled(d$x)
for (i in 1:nrow(d)) cat(i, "\n")
sum(d$n * 3e6, na.rm = TRUE)^3
d$y / e$w # not on: empty
identity(rev(drawn <- runif(2)))
days <- as.Date(d$day)
cut(days, "month") # not on: empty
c(as.POSIXlt(days)$mon, as.POSIXlt(days)$wday)
as.integer(difftime(days, as.Date("2020-01-01"), units = "weeks"))
noon <- as.POSIXct("2020-01-01 12:00", tz = "UTC")
as.numeric(noon + d$y * 600 - noon)
as.numeric(noon + 90 - noon, units = "mins")
c(prettyNum(1e6 + 1, big.mark = ","), dQuote("a", FALSE), tools::file_ext(c("a.b.csv", "a")))
show(e)
for (absent in setdiff("x", names(d))) d[[absent]] <- 0
share <- function(v, N = NULL) ifelse(is.null(N), 0, length(v) / N)
c(share(d$x), share(d$x, 100))
sd(d$y) / sqrt(length(d$y))
c(mean(d$x, rm.na = TRUE), median(d$x, p = 0.5), mean(d$x, na = TRUE))
summary(d$y, data = d)
""",
)
