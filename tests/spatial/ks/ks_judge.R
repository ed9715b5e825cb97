# ks with its own defaults, as a script would call it.

density <- function(x, ...) {
  found <- suppressWarnings(ks::kde(x, ...))
  if (!found$gridded) {
    return(list(estimates = found$estimate))
  }
  list(
    values = t(found$estimate), x = found$eval.points[[1]], y = found$eval.points[[2]],
    H = found$H, cont = unname(found$cont)
  )
}

contour_levels <- function(x, cont, approx, ...) {
  unname(ks::contourLevels(ks::kde(x, ...), cont = cont, approx = approx))
}

selected <- function(name, x, ...) getExportedValue("ks", name)(x, ...)

pattern <- function(name) {
  found <- getExportedValue("spatstat.data", name)
  cbind(found$x, found$y)
}
