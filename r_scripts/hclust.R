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
