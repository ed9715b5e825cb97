"""The further metrics and trees, the gap statistic, and the plots of base graphics."""

from tests.migration.rules.harness import rule_tests

test_segmenting = rule_tests(
    """
library(cluster)
three <- d[c("x", "y", "n")]
full <- subset(three, x > -99 & y > 0 & n >= 0)
named <- data.frame(full, row.names = paste0("r", 1:nrow(full)))
dist(three, "max")
dist(three, "minkowski", p = 3)
for (how in c("canberra", "binary")) print(dist(three, how))
daisy(three, type = list(logratio = "y"))
daisy(d[c("x", "n", "b")], type = list(ordratio = 2, symm = 3))
daisy(three, type = list(ordratio = 1:2))  # stays in R
daisy(three, type = list(factor = 3))  # stays in R
merged <- agnes(named, method = "ward")
summary(merged)
c(merged$ac, coef(merged), merged$height)
merged$order.lab
cutree(merged, 3)
agnes(three, metric = "manhattan", stand = TRUE, method = "flexible", par.method = 0.6)
split <- diana(dist(full))
split$dc
as.hclust(split)
tree <- hclust(dist(named))
cor(dist(named), cophenetic(tree))
as.numeric(cophenetic(split))[1:3]
gap <- clusGap(scale(full), FUN = kmeans, nstart = 3, K.max = 4, B = 5)
print(gap, method = "firstmax")
maxSE(gap$Tab[, "gap"], gap$Tab[, "SE.sim"], "Tibs")
clusGap(full, pam, 3, 3, d.power = 2, spaceH0 = "original")
clusGap(full, function(x, k) list(cluster = cutree(hclust(dist(x), "average"), k)), 3, 3)
plot(gap, main = "Gap")
plot(tree, hang = -1, cex = 0.6, main = "Tree", xlab = "", sub = "")
boxes <- rect.hclust(tree, k = 3, border = 2:4)
plot(hclust(dist(full)), labels = round(full$y))
rect.hclust(hclust(dist(full)), h = 8, which = 2)
plot(as.dendrogram(tree))
plot(as.dendrogram(split), horiz = TRUE, type = "triangle", leaflab = "none")
plot(merged)
plot(split, which.plots = 1, main = "Banner")
pltree(split, cex = 0.6, hang = -1)
km <- kmeans(full, 3)
plot(silhouette(km$cluster, dist(full)), col = 1:3, border = NA)
as.data.frame(silhouette(km$cluster, dist(full)))
clusplot(named, km$cluster, color = TRUE, shade = TRUE, labels = 2, lines = 0, main = "Map")
clusplot(full[1:2], km$cluster, span = FALSE)
clusplot(dist(full, "manhattan"), km$cluster, diss = TRUE)
plot(pam(full, 2))
dbscan::kNNdistplot(full, k = 3)
plot(fpc::dbscan(full[1:2], 2), full[1:2], main = "Dense")
plot(dbscan::dbscan(full[1:2], 3), full[1:2])
""",
    cases=("clean", "gaps"),
)
