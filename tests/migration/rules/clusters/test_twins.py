"""Scaling, distances, partitions and trees, with their parts and print-outs."""

from tests.migration.rules.harness import rule_tests

test_clustering = rule_tests(
    """
library(cluster)
three <- d[c("x", "y", "n")]
full <- subset(three, x > -99 & y > 0 & n >= 0)
named <- data.frame(full, row.names = paste0("r", 1:nrow(full)))
z <- scale(three)
scale(three, center = FALSE)
scale(three, c(1, 2, 3), FALSE)
scale(d$x)
attr(z, "scaled:center")
scale(three, attr(z, "scaled:center"), attr(z, "scaled:scale"))
apart <- dist(full)
dist(named, "man", diag = TRUE)
dist(d$y)
dist(d[c("x", "y", "g")])
as.matrix(apart)
as.dist(as.matrix(dist(named)))
attr(apart, "Size")
squares <- apart^2
max(apart)  # not on: one row
daisy(full, "manhattan", stand = TRUE)  # not on: one row
mixed <- daisy(data.frame(three, g = factor(d$g), b = d$b), weights = 5:1)  # not on: one row
km <- kmeans(scale(full), 3, nstart = 5)
km
km$cluster
km$center
km[["tot.withinss"]]
c(km$totss, km$betweenss, km$withinss, km$size, km$iter, km$ifault)
fitted(km)
names(km)
summary(km)
str(km)
for (columns in list(1, 1:2)) print(kmeans(full[, columns], 2)$cluster)
lapply(split(full, full$x > median(full$x)), function(part) kmeans(part, 2)$size)
kmeans(named, 2, 50, algorithm = "Lloyd")$cluster
kmeans(apart, 2)$size
kmeans(as.matrix(apart), 2)$size
kmeans(full$y, 2)$centers
kmeans(scale(full), km$centers, nstart = 10)
sapply(1:4, function(k) kmeans(full, k)$tot.withinss)
widths <- silhouette(km$cluster, dist(full))
widths
mean(widths[, "sil_width"])
widths[1:3, ]
summary(widths)
summary(widths)$avg.width
sortSilhouette(widths)
silhouette(list(clustering = km$cluster), dmatrix = as.matrix(apart))
km$cluster <- as.factor(km$cluster)
table(km$cluster)
p <- pam(named, 3, stand = TRUE)
p
summary(p)
p$cluster
p$silinfo$avg.width
silhouette(p)
pam(dist(named), 2, medoids = c(1, 2), do.swap = FALSE)$medoids
pam(as.matrix(apart), 2, diss = TRUE, cluster.only = TRUE)
pam(three, 2, metric = "manhattan")$medoids
pam(mixed, 3)$id.med
pam(full, 2, pamonce = 5)  # stays in R
sampled <- clara(named, 2, samples = 3, sampsize = 12, rngR = TRUE, pamLike = TRUE)
summary(sampled)
sampled$sample
silhouette(sampled, full = TRUE)
tree <- hclust(dist(named), "ward.D2")
tree
tree$labels[tree$order]
cutree(tree, 3)
cutree(tree, h = 8)
cutree(tree, 2:4)
cutree(hclust(squares, "cen"), k = 2)
for (how in c("single", "average")) print(hclust(apart, how)$height)
branches <- as.dendrogram(tree)
labels(branches)
order.dendrogram(branches)
dense <- dbscan::dbscan(full, 3, minPts = 3)  # not on: one row
dense$cluster
dbscan::dbscan(full, 3, search = "dist", borderPoints = FALSE)  # not on: one row
fpc::dbscan(full, 1, MinPts = 4, scale = TRUE)  # not on: one row
fpc::dbscan(apart, 3, method = "dist")$cluster  # not on: one row
dbscan::kNNdist(named, 3)
dbscan::kNNdist(apart, 2, all = TRUE)  # not on: one row
""",
    cases=("clean", "gaps", "one row"),
)
