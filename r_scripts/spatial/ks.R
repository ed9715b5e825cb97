# Bivariate density estimates and bandwidth matrices, by ks.

# The density of the rows of `xy` on `gridsize` = c(columns, rows) nodes from `xmin` to `xmax`,
# or on ks's own grid if those are NULL; and at the rows of `at`, if given.
# `values` has a row for each y. `cont` holds the probability contours for 1% to 99%.
ks_density <- function(xy, H, weights, gridsize, xmin, xmax, supp, binned, at = NULL) {
  estimate <- function(...) {
    arguments <- list(
      x = quote(xy), H = H, w = weights, gridsize = gridsize, bgridsize = gridsize,
      xmin = xmin, xmax = xmax, supp = supp, binned = binned, ...
    )
    do.call(ks::kde, Filter(Negate(is.null), arguments), envir = environment())
  }
  found <- estimate()
  list(
    values = t(found$estimate),
    x = found$eval.points[[1]],
    y = found$eval.points[[2]],
    cont = unname(found$cont),
    estimates = if (!is.null(at)) as.vector(estimate(eval.points = at, compute.cont = FALSE)$estimate)
  )
}

# The bandwidth matrix by the method "plugin", "scv" or "normal".
ks_matrix <- function(xy, method, binned, stages) {
  # ks's distances lose digits far from the origin, as projected coordinates are.
  xy <- sweep(xy, 2, colMeans(xy))
  switch(method,
    plugin = ks::Hpi(xy, nstage = stages, binned = binned),
    scv = ks::Hscv(xy, nstage = stages, binned = binned),
    normal = ks::Hns(xy)
  )
}

# Whether this ks moves binned estimates, as 1.15.1 does: then the estimate from points that
# are symmetric about the middle node peaks elsewhere, for one of two neighbouring bandwidths.
ks_shifts <- function() {
  xy <- rbind(c(0, 0), c(0, 0), c(0.01, 0.01), c(-0.01, -0.01))
  off_centre <- function(sd) {
    values <- ks_density(xy, diag(sd^2, 2), NULL, c(41, 41), c(-20, -20), c(20, 20), 3.7, TRUE)$values
    values[21, 21] < max(values)
  }
  off_centre(5.5 / 4) || off_centre(6.5 / 4)
}

# The density of a vector, by default with hpi's bandwidth.
ks_line <- function(x, h, nodes, binned) {
  if (is.null(h)) h <- ks::hpi(x)
  found <- ks::kde(x, h = h, gridsize = nodes, bgridsize = nodes, binned = binned)
  if (!binned) found$estimate <- ks::kde(x, h = h, eval.points = found$eval.points, binned = FALSE)$estimate
  list(x = found$eval.points, values = found$estimate, h = h)
}
