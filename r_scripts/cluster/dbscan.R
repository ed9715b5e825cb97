# Density-based clustering with the dbscan package. Source distance.R first.

# The package's k-d tree takes complete Euclidean data; anything else goes in as a "dist".
search_input <- function(space, kd_tree) {
  if (kd_tree) space$values else as_dissimilarity(space)
}

# Each row's cluster, with 0 for noise.
dbscan_labels <- function(space, kd_tree, eps, min_points, weights = NULL, border_points = TRUE) {
  dbscan::dbscan(
    search_input(space, kd_tree),
    eps = eps, minPts = min_points, weights = weights, borderPoints = border_points
  )$cluster
}

# Each row's distance to its k-th nearest other row.
neighbour_distances <- function(space, kd_tree, k) {
  as.vector(dbscan::kNNdist(search_input(space, kd_tree), k = k))
}
