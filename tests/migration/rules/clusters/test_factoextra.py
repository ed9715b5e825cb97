"""factoextra's plots, which are slow to build in R and so are tried on two tables only."""

from tests.migration.rules.harness import rule_tests

test_factoextra = rule_tests(
    """
library(factoextra)
full <- subset(d[c("x", "y", "n")], x > -99 & y > 0 & n >= 0)
named <- data.frame(full, row.names = paste0("r", 1:nrow(full)))
km <- kmeans(scale(named), 2, nstart = 3)
fviz_cluster(km, named, palette = "jco", ggtheme = theme_minimal()) + ggtitle("Two")
p <- fviz_cluster(list(data = named[1:2], cluster = km$cluster),
  geom = "point", ellipse.type = "norm")
p <- fviz_cluster(cluster::pam(named, 2), ellipse.type = "t", star.plot = TRUE, repel = TRUE)
p <- fviz_cluster(dbscan::dbscan(named, 3, 3), named, stand = FALSE)
p <- fviz_nbclust(full, kmeans, method = "wss", k.max = 4, nstart = 2) + geom_vline(xintercept = 3)
p <- fviz_nbclust(full, hcut, k.max = 4)
p <- fviz_nbclust(full, kmeans, "gap_stat", k.max = 3, nboot = 4)
p <- fviz_gap_stat(cluster::clusGap(full, kmeans, 3, 4),
  maxSE = list(method = "globalmax", SE.factor = 1))
fviz_silhouette(cluster::silhouette(km$cluster, dist(named)))
tree <- hclust(get_dist(named, stand = TRUE), "ward.D2")
p <- fviz_dend(tree, k = 3, rect = TRUE, cex = 0.5)
fviz_dend(tree)
dend <- dendextend::set(as.dendrogram(tree), "branches_k_color", c("red", "blue"), k = 2)
p <- fviz_dend(dendextend::set(dend, "labels_colors", k = 3))
p <- fviz_dend(dendextend::set(dendextend::color_branches(tree, 4), "labels_col", "red"))
p <- fviz_dend(tree, k = 2, k_colors = c("red", "blue"),
  horiz = TRUE, main = "Tree", ylab = "Distance")
p <- fviz_dist(get_dist(named, "pearson"),
  gradient = list(low = "green", mid = "white", high = "red"))
pc <- prcomp(named, scale. = TRUE)
p <- fviz_eig(pc, addlabels = TRUE, ylim = c(0, 60))
p <- fviz_pca_ind(pc, col.ind = "cos2", gradient.cols = c("blue", "red"), repel = TRUE)
p <- fviz_pca_var(prcomp(scale(named)), col.var = "contrib", axes = 2:3)
fviz_pca_biplot(pc, label = "var", habillage = km$cluster, addEllipses = TRUE)
p <- fviz_contrib(pc, "ind", axes = 1:2, top = 5)
get_pca_var(pc)$contrib
scores <- get_pca_ind(pc)
""",
    cases=("clean", "gaps"),
)
