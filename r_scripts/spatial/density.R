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
  na_to_nan(smooth_with(spatstat.explore::density.ppp, pattern, smoother, edge, dimyx = shape)$v)
}

# The kernel sum at the data points.
density_at_points <- function(pattern, smoother, edge, leave_one_out, shape) {
  if (length(pattern$x) == 0) {
    return(numeric())
  }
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
  if (smoother$kernel == "gaussian" && !is.null(smoother$varcov)) {
    stopifnot(edge == "none")
    return(sheared_density_at(pattern, smoother$varcov, x, y))
  }
  if (edge == "none") {
    # The window then plays no part, and densityfun answers only inside it.
    across <- range(pattern$frame[c(1, 3)], x)
    up <- range(pattern$frame[c(2, 4)], y)
    pattern$frame <- c(across[1], up[1], across[2], up[2])
    pattern$rings <- list()
  }
  estimate <- smooth_with(spatstat.explore::densityfun, pattern, smoother, edge)
  as.numeric(without_warning("duplicated points", estimate(x, y, drop = FALSE)))
}

# densityfun's anisotropic Gaussian is wrong in spatstat.explore 3.8, so the sum is taken in the
# plane where the kernel is round.
sheared_density_at <- function(pattern, varcov, x, y) {
  shear <- solve(chol(varcov))
  moved <- function(x, y) cbind(x - pattern$frame[1], y - pattern$frame[2]) %*% shear
  points <- moved(pattern$x, pattern$y)
  queries <- moved(x, y)
  frame <- c(apply(points, 2, min) - 1, apply(points, 2, max) + 1)
  sheared <- list(x = points[, 1], y = points[, 2], weights = pattern$weights, frame = frame)
  standard <- list(kernel = "gaussian", sigma = 1)
  density_at(sheared, standard, "none", queries[, 1], queries[, 2]) * det(shear)
}

# For each pattern, the kernel sum at the shared x and y and then at its own query_x and query_y.
density_of_each <- function(patterns, smoother, x, y) {
  lapply(patterns, function(pattern) {
    density_at(pattern, smoother, "none", c(x, pattern$query_x), c(y, pattern$query_y))
  })
}

# Abramson's bandwidth for each point. `pilot` is a bandwidth, or the arguments of as_image.
abramson <- function(pattern, sigma, pilot, trim) {
  pilot <- if (is.list(pilot)) list(pilot = do.call(as_image, pilot)) else list(hp = pilot)
  arguments <- c(list(as_pattern(pattern), h0 = sigma, trim = trim), pilot)
  as.numeric(do.call(spatstat.explore::bw.abram.ppp, arguments))
}
