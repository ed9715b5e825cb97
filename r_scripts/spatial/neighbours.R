# Distances to the nearest point and their summaries, by spatstat. Needs patterns.R.

# To the k-th nearest other point, or to the k-th nearest of the pattern `to`.
neighbour_distances <- function(pattern, to, k) {
  if (is.null(to)) {
    return(spatstat.geom::nndist(as_pattern(pattern), k = k))
  }
  as.numeric(spatstat.geom::nncross(as_pattern(pattern), as_pattern(to), what = "dist", k = k))
}

# A matrix whose first row is the lowest: distmap's, or else the exact distances.
distance_pixels <- function(pattern, shape, swept) {
  pattern$rings <- list()
  if (swept) {
    return(spatstat.geom::distmap(as_pattern(pattern), dimyx = shape)$v)
  }
  spatstat.geom::nnmap(as_pattern(pattern), what = "dist", dimyx = shape)$v
}

# The function "G", "F" or "J" under each correction, and last the Kaplan-Meier estimate that
# says how far it is reliable.
distance_function <- function(name, pattern, r, corrections, shape) {
  before <- spatstat.geom::spatstat.options(npixel = if (name == "G") 128 else rev(shape))
  on.exit(spatstat.geom::spatstat.options(before))
  estimate <- function(name, corrections) {
    method <- getExportedValue("spatstat.explore", paste0(name, "est"))
    method(as_pattern(pattern), r = r, correction = corrections)
  }
  found <- estimate(name, union(corrections, "km"))
  reach <- if (name == "J") estimate("F", "km") else found
  columns <- replace(corrections, corrections == "none", if (name == "J") "un" else "raw")
  c(lapply(columns, function(column) na_to_nan(found[[column]])), list(reach$km))
}

clark_evans <- function(pattern, correction, alternative) {
  test <- spatstat.explore::clarkevans.test(
    as_pattern(pattern),
    correction = correction, alternative = alternative
  )
  unname(c(test$statistic, test$p.value))
}
