# spatstat called as its users call it, on its own data sets and windows.

data_set <- function(name) getExportedValue("spatstat.data", name)

describe <- function(name) {
  X <- data_set(name)
  W <- spatstat.geom::Window(X)
  list(
    x = X$x, y = X$y, frame = c(W$xrange[1], W$yrange[1], W$xrange[2], W$yrange[2]),
    rings = lapply(unname(W$bdry), function(ring) cbind(ring$x, ring$y)),
    kinds = if (is.factor(X$marks)) as.integer(X$marks)
  )
}

# The plain numbers of `fun(data set, ...)`, for a function of spatstat.explore.
on_data_set <- function(fun, name, ...) {
  X <- data_set(name)
  if (fun != "relrisk.ppp") X <- spatstat.geom::unmark(X)
  answer <- getExportedValue("spatstat.explore", fun)(X, ...)
  if (inherits(answer, "im")) {
    return(answer$v)
  }
  if (inherits(answer, "htest")) {
    return(c(answer$statistic, answer$parameter, answer$p.value))
  }
  if (inherits(answer, "fv")) as.list(as.data.frame(answer)) else as.numeric(answer)
}

simulated_from_model <- function(name, trend) {
  fit <- spatstat.model::ppm(data_set(name), as.formula(paste("~", trend)))
  set.seed(1)
  drawn <- simulate(fit, drop = TRUE)
  list(drawn$x, drawn$y)
}
