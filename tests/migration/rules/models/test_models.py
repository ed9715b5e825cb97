# ruff: noqa: E501
from tests.migration.rules.harness import rule_tests

test_models = rule_tests("""
fit <- lm(log(y) ~ x + g * h, data = d)  # not on: one row, empty
summary(fit)
fit
coef(fit)
fit$coef["x"]
summary(fit)$r.squared
s <- summary(fit)
s$coefficients[, 4]
c(s$adj.r.squared, s$sigma, s$df)
s$fstatistic
confint(fit, level = 0.9)
confint(fit, "x")
confint.default(fit)
vcov(fit)
anova(fit)
anova(fit)$"Pr(>F)"[1]
cbind(resid(fit), fitted(fit), rstandard(fit), rstudent(fit), hatvalues(fit), cooks.distance(fit))
dffits(fit)
dfbetas(fit)
c(AIC(fit), BIC(fit), deviance(fit), nobs(fit), df.residual(fit), sigma(fit))
logLik(fit)
predict(fit, d)
predict(fit, data.frame(x = 1:2, g = "b", h = "no"), interval = "pred", level = 0.8)
predict(fit, interval = "confidence", se.fit = TRUE)
model.matrix(fit)
fit$model
small <- update(fit, . ~ . - g:h)
anova(small, fit)
AIC(small, fit)
drop1(fit, test = "F")
add1(small, ~ . + g:h + I(x^2), test = "Chisq")
whole <- na.omit(d)
chosen <- step(lm(y ~ (x + n + g)^2 + h + b + I(x^2) + log(n + 1) + sqrt(abs(x)) + I(n > 2), whole))  # not on: one row, empty
step(lm(y ~ 1, whole), list(upper = ~ x + n + g), direction = "forward", k = 0.5)  # not on: one row, empty
lm(y ~ . - s - day, d)  # not on: one row, empty
lm(y ~ 0 + x:g + b, d, weights = y, subset = n > 0)  # not on: one row, empty
lm(y ~ g/x + ordered(n > 2) + I(2 * x) + relevel(factor(h), ref = "yes"), d)  # not on: one row, empty
lm(d$y ~ d$x + d[, 3])  # not on: one row, empty
z <- d$x^2
lm(y ~ z + cut(n, 2), d)  # not on: one row, empty
curved <- lm(y ~ poly(x, 3) + scale(n) + ordered(g), whole)  # not on: one row, empty
predict(curved, head(whole, 3))
predict(lm(y ~ splines::ns(x, df = 3) + splines::bs(y^2, df = 4), whole), transform(whole, x = 2 * x))  # not on: one row, empty
k <- 2
with(whole, predict(lm(y ~ poly(x, k)), data.frame(x = 1:2)))  # not on: one row, empty
form <- y ~ x + h
lm(form, d)  # not on: one row, empty
for (v in c("x", "g")) print(coef(lm(as.formula(paste("y ~", v)), data = d)))  # not on: one row, empty
lm(reformulate(c("x", "n"), "y"), d)  # not on: one row, empty
odd <- setNames(d[1:2], c("a`b\\\\\\"); import os", "net y"))
lm(`net y` ~ ., odd)  # not on: one row, empty
model.matrix(~ g * x, d)  # not on: one row, empty
two <- aov(y ~ g * h, d)  # not on: one row, empty
summary(two)
summary(two)[[1]][["Pr(>F)"]]
summary.lm(two)
TukeyHSD(two, conf.level = 0.9)
TukeyHSD(two, "g")$g
c(ptukey(c(0.5, 3, 7), 4, 900), qtukey(c(0.5, 0.99), 12, 3), qtukey(0.95, 2, 150))
distances <- cooks.distance(fit)
names(distances)[distances > 0.05]
class(two)
formula(fit)
TukeyHSD(aov(lm(y ~ g, d)))  # not on: one row, empty
glm(b ~ x + g, binomial, d)  # not on: one row, empty
logit <- glm(n > 2 ~ x + h, binomial, d)  # not on: one row, empty
summary(logit)
summary(logit)$coefficients
exp(cbind(coef(logit), confint(logit)))
predict(logit, d, type = "response", se.fit = TRUE)
cbind(predict(logit), residuals(logit), logit$residuals, rstandard(logit), rstudent(logit), cooks.distance(logit))
anova(logit, test = "Chisq")
drop1(logit, test = "LRT")
with(logit, null.deviance - deviance)
c(logit$null.deviance, logit$aic, logit$iter, BIC(logit))
step(glm(factor(h) ~ x + y + g, family = binomial(link = "probit"), data = whole))  # not on: one row, empty
glm(cbind(n, 3) ~ x, "binomial", d)  # not on: one row, empty
glm(n ~ g + offset(log(y)), poisson(), d)  # not on: one row, empty
quasi <- glm(n ~ x + h, quasipoisson, d, weights = y)  # not on: one row, empty
anova(quasi, test = "F")
confint(quasi)
glm(y ~ x, Gamma(log), d)  # not on: one row, empty
glm(y ~ x + g, data = d, control = list(maxit = 9))  # not on: one row, empty
""")
