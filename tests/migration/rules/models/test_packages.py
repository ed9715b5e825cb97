from tests.migration.rules.harness import rule_tests

test_packages = rule_tests("""
fit <- lm(y ~ x + g * h, d)  # not on: one row, empty
plain <- update(fit, . ~ x + n)
logit <- glm(n > 2 ~ x + y + h, binomial, d)  # not on: one row, empty
car::vif(plain)
car::vif(update(fit, . ~ . - g:h))
car::vif(logit)
car::Anova(fit)
car::Anova(fit, type = "III")
car::Anova(logit)
car::leveneTest(y ~ g, d)
car::leveneTest(d$y, factor(d$h), center = mean)
car::ncvTest(fit)
lmtest::bptest(fit)
lmtest::dwtest(plain)
lmtest::dwtest(lm(sin(1:150 * 1.5) ~ I(1:150)), alternative = "two.sided")
lmtest::lrtest(update(logit, . ~ . + I(y^2)), logit)
lmtest::coeftest(fit, vcov = sandwich::vcovHC(fit, type = "HC1"))
lmtest::coeftest(logit)
MASS::stepAIC(lm(y ~ x + n + g, na.omit(d)), direction = "both")  # not on: one row, empty
lm.influence(plain)
hat(model.matrix(plain))
broom::tidy(fit, conf.int = TRUE)
broom::tidy(logit, exponentiate = TRUE)
broom::tidy(aov(y ~ g, d))  # not on: one row, empty
broom::tidy(t.test(y ~ h, d))
broom::tidy(t.test(y ~ h, d, var.equal = TRUE))
broom::tidy(cor.test(d$x, d$y))
broom::tidy(chisq.test(d$g, d$h))
broom::tidy(TukeyHSD(aov(y ~ g + h, d)))  # not on: one row, empty
broom::glance(fit)
broom::glance(logit)
broom::augment(plain)
nortest::ad.test(d$y)
tseries::jarque.bera.test(resid(fit))
set.seed(2)
caTools::sample.split(d$g, SplitRatio = 0.7)
caTools::sample.split(d$y, 0.8)
rows <- caret::createDataPartition(d$g, p = 0.7, list = FALSE)
d[-rows, ]
whole <- na.omit(d)
caret::createDataPartition(whole$y, p = 0.6)
predict(caret::preProcess(d), d)  # not on: empty
predict(caret::preProcess(whole, method = "range"), d)  # not on: one row, empty
caret::confusionMatrix(factor(ifelse(d$x > 1, "yes", "no")), factor(d$h), positive = "yes")
caret::confusionMatrix(table(d$h, rev(d$h)), mode = "prec_recall")
caret::confusionMatrix(table(d$g, rev(d$g)))$byClass
caret::postResample(predict(fit, d), d$y)
c(caret::RMSE(whole$x, whole$y), caret::R2(whole$x, whole$y), Metrics::mae(whole$x, whole$y))
groups <- MASS::lda(g ~ x + y + h, d)  # not on: one row, empty
predict(groups, whole)
predict(MASS::lda(whole[1:3], whole$h, prior = c(0.3, 0.7)))$class
both <- manova(cbind(x, y, n) ~ g + h, d)  # not on: one row, empty
summary(both)
summary(both, test = "Wilks")$stats
summary(both, test = "Hotelling")
summary(both, test = "Roy")
rotated <- psych::principal(transform(d[1:3], z = x * y, w = n^2), 2)  # not on: one row, empty
rotated$scores
psych::principal(cor(whole[1:3]), 2, rotate = "none")$communality  # not on: one row, empty
poly(whole$x, 2)
contrasts(factor(d$g))
integrate(dnorm, -Inf, 1.5)$value
integrate(function(v) sqrt(v) * exp(-v), 0, 3)
""")
