# Kernel estimates of intensity by spatstat. Needs patterns.R.
#
# A smoother is a list of kernel and either sigma or varcov. edge is "none", "uniform" or "diggle".
# shape is c(rows, columns) of spatstat's raster over the pattern's frame.

smooth_with <- function(estimator, pattern, smoother, edge, ...) {
  estimator(
    as_pattern(pattern),
    sigma = smoother$sigma, varcov = smoother$varcov, kernel = smoother$kernel,
    weights = pattern$weights, edge = edge != "none", diggle = edge == "diggle", ...
  )
}

# density.ppp's pixels, as a matrix whose first row is the lowest.
binned_density <- function(pattern, smoother, edge, shape) {
  smooth_with(spatstat.explore::density.ppp, pattern, smoother, edge, dimyx = shape)$v
}

# The kernel sum at the data points.
density_at_points <- function(pattern, smoother, edge, leave_one_out, shape) {
  as.numeric(smooth_with(
    spatstat.explore::density.ppp, pattern, smoother, edge,
    at = "points", leaveoneout = leave_one_out, dimyx = shape
  ))
}

# The kernel sum at any locations. With an edge correction they must be in the window.
density_at <- function(pattern, smoother, edge, x, y) {
  if (length(pattern$x) == 0 || length(x) == 0) {
    return(numeric(length(x)))
  }
  if (edge == "none") {
    # The window then plays no part, and densityfun answers only inside it.
    across <- range(pattern$frame[c(1, 3)], x)
    up <- range(pattern$frame[c(2, 4)], y)
    pattern$frame <- c(across[1], up[1], across[2], up[2])
    pattern$rings <- list()
  }
  estimate <- smooth_with(spatstat.explore::densityfun, pattern, smoother, edge)
  as.numeric(estimate(x, y, drop = FALSE))
}

# For each pattern, the kernel sum at the shared x and y and then at its own query_x and query_y.
density_of_each <- function(patterns, smoother, x, y) {
  lapply(patterns, function(pattern) {
    density_at(pattern, smoother, "none", c(x, pattern$query_x), c(y, pattern$query_y))
  })
}
