# What makes a car thirsty? `pykit demo` ports this script to Python.
cars <- mtcars
cars$litres <- 235.215 / cars$mpg
cars$gearbox <- factor(cars$am, labels = c("automatic", "manual"))
aggregate(litres ~ gearbox, data = cars, FUN = mean)
t.test(litres ~ gearbox, data = cars)

# The gearbox adds nothing once weight and power are known.
simple <- lm(litres ~ wt + hp, data = cars)
full <- lm(litres ~ wt + hp + gearbox, data = cars)
summary(simple)
anova(simple, full)

# A bootstrap interval for the effect of weight
set.seed(1974)
slopes <- replicate(200, {
  drawn <- cars[sample(nrow(cars), replace = TRUE), ]
  cov(drawn$wt, drawn$litres) / var(drawn$wt)
})
quantile(slopes, c(0.025, 0.975))

# Three kinds of car
cars$kind <- kmeans(scale(cars[, c("wt", "hp", "qsec")]), centers = 3, nstart = 20)$cluster
table(cars$kind, cars$gearbox)
plot(cars$wt, cars$litres, col = cars$kind, pch = 19,
     xlab = "Weight (1,000 lb)", ylab = "Litres per 100 km")
abline(lm(litres ~ wt, data = cars))
