# Functions of close pairs by spatstat, each as a list by correction. Needs patterns.R.

# Kcross from the pattern to `to`. With no `to`, Kinhom; the weights are one over the intensity.
weighted_k <- function(pattern, to, r, corrections) {
  estimate <- without_warning("evenly spaced", if (is.null(to)) {
    spatstat.explore::Kinhom(
      as_pattern(pattern), 1 / pattern$weights,
      r = r, correction = corrections, nlarge = Inf
    )
  } else {
    both <- spatstat.geom::superimpose(a = as_pattern(pattern), b = as_pattern(to), check = FALSE)
    spatstat.geom::Window(both) <- as_window(pattern$frame, pattern$rings)
    spatstat.explore::Kcross(both, "a", "b", r = r, correction = corrections)
  })
  columns_of(estimate, corrections)
}

pair_correlation <- function(pattern, r, corrections, bw, near_zero, binned) {
  if (utils::packageVersion("spatstat.explore") < "3.8.1") {
    stop("this estimate of g needs spatstat.explore 3.8-1 or later")
  }
  estimate <- without_warning("default settings", spatstat.explore::pcf(
    as_pattern(pattern),
    r = r, correction = corrections, bw = bw, divisor = "r", zerocor = near_zero, fast = binned
  ))
  columns_of(estimate, corrections)
}
