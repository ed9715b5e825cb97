# Distances and standardising, with stats and cluster.

# A "dist" object from a list of:
#   metric     a method of dist, "gower" or "precomputed"
#   power      for Minkowski
#   values     a numeric matrix, with categories as codes
#   kinds      for Gower, each column's kind: "interval", "nominal" or "asymmetric"
#   weights    for Gower, each column's weight
#   condensed, size    if precomputed, the distances in the order of dist, and the number of rows
as_dissimilarity <- function(space) {
  if (space$metric == "precomputed") {
    size <- space$size
    return(structure(space$condensed, Size = size, Diag = FALSE, Upper = FALSE, class = "dist"))
  }
  if (space$metric != "gower") {
    return(stats::dist(space$values, method = space$metric, p = c(space$power, 2)[1]))
  }
  # A column with no answers adds nothing, and daisy would warn about its range.
  answered <- which(colSums(!is.na(space$values)) > 0)
  if (nrow(space$values) < 2 || !length(answered)) {
    return(stats::dist(space$values))
  }
  typed <- lapply(answered, function(column) {
    values <- space$values[, column]
    switch(space$kinds[column],
      interval = values,
      nominal = factor(values, exclude = c(NA, NaN)),
      asymmetric = values > 0
    )
  })
  weights <- space$weights[answered]
  if (all(vapply(typed, function(column) length(unique(stats::na.omit(column))), 0) == 1)) {
    # With a missing value and no column that varies, daisy gives NA for every pair.
    typed <- c(typed, list(seq_len(nrow(space$values))))
    weights <- c(weights, 0)
  }
  frame <- list2DF(stats::setNames(typed, paste0("V", seq_along(typed))))
  cluster::daisy(frame, metric = "gower", weights = weights, warnType = FALSE)
}

# The same distances as a plain vector. `stand` is daisy's, for Euclidean and Manhattan distance.
condensed_distances <- function(space, stand = FALSE) {
  if (!stand || nrow(space$values) < 2) {
    return(as.vector(as_dissimilarity(space)))
  }
  # daisy warns of each constant column.
  as.vector(suppressWarnings(cluster::daisy(space$values, space$metric, stand = TRUE)))
}

# base::scale, with case weights if any. `zero` turns a constant column into zeros, not NaN.
scale_columns <- function(x, centre, scale, weights = NULL, zero = FALSE) {
  if (isTRUE(centre)) {
    centre <- if (is.null(weights)) {
      colMeans(x, na.rm = TRUE)
    } else {
      apply(x, 2, stats::weighted.mean, w = weights, na.rm = TRUE)
    }
    counted <- if (is.null(weights)) TRUE else weights > 0
    for (column in seq_len(ncol(x))) {
      seen <- unique(stats::na.omit(x[counted, column]))
      if (zero && length(seen) == 1) centre[column] <- seen
    }
  }
  if (isFALSE(centre)) centre <- rep(0, ncol(x))
  if (isFALSE(scale)) scale <- rep(1, ncol(x))
  if (isTRUE(scale)) {
    scale <- if (is.null(weights)) {
      attr(base::scale(x, centre), "scaled:scale")
    } else {
      squares <- weights * base::scale(x, centre, FALSE)^2
      sqrt(colSums(squares, na.rm = TRUE) / pmax(1, colSums(weights * !is.na(squares)) - 1))
    }
    if (zero) scale[scale == 0] <- 1
  }
  list(values = matrix(base::scale(x, centre, scale), nrow(x)), centre = centre, scale = scale)
}
