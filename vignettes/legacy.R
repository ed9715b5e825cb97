# Which US states have similar crime profiles?
library(cluster)

crimes <- log(USArrests[, c("Murder", "Assault", "Rape")])
z <- scale(crimes)
d <- dist(z)

tree <- hclust(d, method = "ward.D2")
groups <- cutree(tree, k = 3)

set.seed(2009)
fit <- kmeans(z, centers = 3, nstart = 20)
widths <- silhouette(fit$cluster, d)

print(table(ward = groups, kmeans = fit$cluster))
