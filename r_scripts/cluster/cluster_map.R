# What clusplot draws, from the functions that its manual names. Source distance.R first.

# Two coordinates for each row, and the share of the variation that they show.
plane_of <- function(space) {
  if (space$metric != "euclidean") {
    scaled <- stats::cmdscale(as_dissimilarity(space), 2, eig = TRUE, add = TRUE)
    return(list(points = unname(cbind(scaled$points, 0)[, 1:2]), explained = scaled$GOF[2]))
  }
  x <- apply(space$values, 2, function(v) replace(v, is.na(v), stats::median(v, na.rm = TRUE)))
  if (ncol(x) == 1) {
    return(list(points = cbind(x, 0), explained = 1))
  }
  fit <- stats::princomp(x, cor = ncol(x) > 2)
  list(points = unname(fit$scores[, 1:2]), explained = sum(fit$sdev[1:2]^2) / sum(fit$sdev^2))
}

# The ellipse of the x at which (x - centre)' shape^-1 (x - centre) is at most 1.
ellipse_around <- function(points, span) {
  if (span) {
    hull <- cluster::ellipsoidhull(points)
    return(list(centre = unname(hull$loc), shape = unname(hull$cov * hull$d2)))
  }
  centre <- colMeans(points)
  spread <- stats::cov(points)
  list(centre = centre, shape = spread * max(stats::mahalanobis(points, centre, spread)))
}
