# Silhouettes with cluster::silhouette. Needs distance.R.

# `labellings` has a column for each labelling, with clusters from 1 and noise as 0. `repeats`
# says how many times each row counts. Returns matrices of the same shape: the widths (NaN for
# noise) and the neighbouring clusters (0 for noise).
silhouette_widths <- function(space, labellings, repeats = NULL) {
  all_distances <- as_dissimilarity(space)
  size <- nrow(labellings)
  if (is.null(repeats)) repeats <- rep(1, size)
  widths <- array(NaN, dim(labellings))
  neighbours <- array(0, dim(labellings))
  for (column in seq_len(ncol(labellings))) {
    rows <- rep(seq_len(size), repeats * (labellings[, column] > 0))
    labels <- labellings[rows, column]
    distances <- all_distances
    if (!identical(rows, seq_len(size))) {
      distances <- stats::as.dist(as.matrix(distances)[rows, rows])
    }
    if (anyDuplicated(labels)) {
      found <- cluster::silhouette(labels, distances)
      widths[rows, column] <- found[, "sil_width"]
      neighbours[rows, column] <- found[, "neighbor"]
    } else {
      # silhouette gives no answer when every row is alone in its cluster.
      apart <- as.matrix(distances) + diag(Inf, length(rows))
      widths[rows, column] <- 0
      neighbours[rows, column] <- apply(apart[, order(labels)], 1, which.min)
    }
  }
  list(widths = widths, neighbours = neighbours)
}
