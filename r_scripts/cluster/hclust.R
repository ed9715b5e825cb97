# Hierarchical clustering with stats. Source distance.R first.

# The merges, their heights and the order of the leaves.
# With `repeated`, each row stands for `members` copies of itself. Only Ward's dissimilarity
# between two such groups differs from that between the rows.
cluster_tree <- function(space, method, members = NULL, repeated = FALSE) {
  d <- as_dissimilarity(space)
  if (repeated && method %in% c("ward.D", "ward.D2")) {
    pairs <- lapply(seq_len(length(members) - 1), function(row) {
      later <- members[-seq_len(row)]
      2 * members[row] * later / (members[row] + later)
    })
    factors <- unlist(pairs)
    d <- d * if (method == "ward.D2") sqrt(factors) else factors
  }
  tree <- stats::hclust(d, method = method, members = members)
  list(merge = tree$merge, heights = tree$height, order = tree$order)
}

# cluster::agnes. `terms` are Lance and Williams's four coefficients, for the methods that take any.
nested_tree <- function(space, method, terms = NULL) {
  d <- as_dissimilarity(space)
  tree <- cluster::agnes(d, method = method, par.method = terms, keep.diss = FALSE)
  list(merge = tree$merge, order = tree$order, banner = tree$height)
}

# cluster::diana.
divided_tree <- function(space) {
  tree <- cluster::diana(as_dissimilarity(space), keep.diss = FALSE)
  list(merge = tree$merge, order = tree$order, banner = tree$height)
}

# The height at which each pair of rows first shares a cluster, in the order of dist.
cophenetic_distances <- function(merge, heights, order) {
  tree <- structure(list(merge = merge, height = heights, order = order), class = "hclust")
  as.vector(stats::cophenetic(tree))
}
