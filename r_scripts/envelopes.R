# Simulation envelopes and their tests by spatstat. Needs random.R and patterns.R.

# procedure is "envelope", "mad.test" or "dclf.test", and null is "poisson", "uniform" or "relabel".
simulate_with <- function(procedure, state, pattern, marks, null, arguments) {
  points <- spatstat.geom::setmarks(as_pattern(pattern), marks)
  arguments$fun <- getExportedValue("spatstat.explore", arguments$fun)
  arguments$fix.n <- null == "uniform"
  if (null == "relabel") arguments$simulate <- function(points) spatstat.random::rlabel(points)
  run <- getExportedValue("spatstat.explore", procedure)
  with_stream(state, {
    found <- do.call(run, c(list(quote(points), verbose = FALSE), arguments))
    if (procedure == "envelope") {
      centre <- if (is.null(found$theo)) found$mmean else found$theo
      band <- list(r = found$r, observed = found$obs, theoretical = centre)
      band <- c(band, list(lower = found$lo, upper = found$hi))
      lapply(band, function(values) replace(values, !is.finite(values), NaN))
    } else {
      c(found$statistic[[1]], found$p.value)
    }
  })
}
