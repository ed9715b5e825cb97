# Random patterns, simulation envelopes and their tests by spatstat. Needs random.R and patterns.R.

# procedure is "envelope", "mad.test" or "dclf.test", and null is "poisson", "uniform" or "relabel".
simulate_with <- function(procedure, state, pattern, marks, null, arguments) {
  points <- spatstat.geom::setmarks(as_pattern(pattern), marks)
  arguments$fun <- getExportedValue("spatstat.explore", arguments$fun)
  if (is.list(arguments$lambda)) arguments$lambda <- do.call(as_image, arguments$lambda)
  arguments$fix.n <- null == "uniform"
  if (null == "relabel") arguments$simulate <- function(points) spatstat.random::rlabel(points)
  run <- getExportedValue("spatstat.explore", procedure)
  with_stream(state, {
    found <- without_warning(
      "default settings", do.call(run, c(list(quote(points), verbose = FALSE), arguments))
    )
    if (procedure == "envelope") {
      centre <- if (is.null(found$theo)) found$mmean else found$theo
      band <- list(r = found$r, observed = found$obs, theoretical = centre)
      band <- c(band, list(lower = found$lo, upper = found$hi))
      lapply(band, finite_or_nan)
    } else {
      c(found$statistic[[1]], found$p.value)
    }
  })
}

# `what` is "count", for so many points, or "intensity". `amount` is that number, `image` is NULL
# or the arguments of as_image, and `pattern` gives the window.
draw_points <- function(state, what, amount, image, pattern) {
  window <- as_window(pattern$frame, pattern$rings)
  if (!is.null(image)) image <- do.call(as_image, image)
  with_stream(state, {
    drawn <- if (what == "intensity") {
      spatstat.random::rpoispp(if (is.null(image)) amount else image, win = window, warnwin = FALSE)
    } else if (is.null(image)) {
      spatstat.random::runifpoint(amount, window, warn = FALSE)
    } else {
      spatstat.random::rpoint(amount, image)
    }
    list(drawn$x, drawn$y)
  })
}

# The position, from 0, of the mark that each point takes.
shuffle_marks <- function(state, pattern) {
  points <- spatstat.geom::setmarks(as_pattern(pattern), seq_along(pattern$x) - 1L)
  with_stream(state, spatstat.random::rlabel(points)$marks)
}
