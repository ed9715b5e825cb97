# Which US states have similar crime profiles?
arrests <- read.csv("arrests.csv", row.names = "state")
arrests <- na.omit(arrests)
arrests$urban <- ifelse(arrests$UrbanPop > median(arrests$UrbanPop), "urban", "rural")

z <- scale(log(arrests[, c("Murder", "Assault", "Rape")]))
set.seed(2009)
arrests$group <- kmeans(z, centers = 3, nstart = 20)$cluster
table(arrests$group, arrests$urban)

# Do murders follow assaults?
fit <- lm(Murder ~ Assault + urban, data = arrests)
round(coef(fit), 3)
plot(arrests$Assault, arrests$Murder, col = arrests$group, pch = 19)
mood.test(Murder ~ urban, data = arrests)
