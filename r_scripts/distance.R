# Distances and standardising, with stats and cluster.

# A "dist" object from a list of:
#   metric     "euclidean", "manhattan", "gower" or "precomputed"
#   values     a numeric matrix, with categories as codes
#   kinds      for Gower, each column's kind: "interval", "nominal" or "asymmetric"
#   weights    for Gower, each column's weight
#   condensed, size    if precomputed, the distances in the order of dist, and the number of rows
as_dissimilarity <- function(space) {
  if (space$metric == "precomputed") {
    return(structure(space$condensed, Size = space$size, Diag = FALSE, Upper = FALSE, class = "dist"))
  }
  if (space$metric != "gower") {
    return(stats::dist(space$values, method = space$metric))
  }
  # A column with no answers adds nothing, and daisy would warn about its range.
  answered <- which(colSums(!is.na(space$values)) > 0)
  if (nrow(space$values) < 2 || !length(answered)) {
    return(stats::dist(space$values))
  }
  typed <- lapply(answered, function(column) {
    values <- space$values[, column]
    switch(space$kinds[column], interval = values, nominal = factor(values), asymmetric = values > 0)
  })
  frame <- list2DF(stats::setNames(typed, paste0("V", answered)))
  cluster::daisy(frame, metric = "gower", weights = space$weights[answered], warnType = FALSE)
}

# The same distances as a plain vector.
condensed_distances <- function(space) as.vector(as_dissimilarity(space))
