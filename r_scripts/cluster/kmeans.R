# k-means with stats::kmeans. Needs core/random.R.

# `start` is a number of clusters or a matrix of centres, and `repeats` says how many times each
# row counts. Returns with_stream's list. `ending` is ifault: 0 converged, 1 a starting centre had
# no rows, 2 out of iterations, 4 out of quick transfers.
fit_kmeans <- function(x, start, nstart, algorithm, max_iter, state, repeats = NULL) {
  columns <- seq_len(ncol(x))
  rows <- seq_len(nrow(x))
  if (!is.null(repeats)) {
    x <- x[rep(rows, repeats), , drop = FALSE]
    rows <- cumsum(repeats)
  }
  if (is.matrix(start) && length(start) == 1) {
    # kmeans would read one centre in one dimension as a number of clusters.
    x <- cbind(x, 0)
    start <- cbind(start, 0)
  }
  with_stream(state, {
    fit <- tryCatch(
      # The caller words the warnings, from `ending` and the centres.
      suppressWarnings(stats::kmeans(x, start, max_iter, nstart, algorithm)),
      error = function(condition) {
        empty <- gettext("empty cluster: try a better set of initial centers", domain = "R-stats")
        if (conditionMessage(condition) != empty) stop(condition)
        list(cluster = 0 * rows, centers = x[0, , drop = FALSE], withinss = 0, totss = 0, iter = 0, ifault = 1)
      }
    )
    list(
      labels = unname(fit$cluster[rows]),
      centres = unname(fit$centers[, columns, drop = FALSE]),
      withinss = fit$withinss,
      totss = fit$totss,
      iterations = fit$iter,
      # Of several starts, Lloyd and MacQueen set no ifault.
      ending = if (fit$iter > max_iter) 2 else if (is.null(fit$ifault)) 0 else fit$ifault
    )
  })
}
