# spatstat's bandwidth selectors. Needs patterns.R.

scott_bandwidth <- function(pattern) as.numeric(spatstat.explore::bw.scott(as_pattern(pattern)))

# The other selectors return their criterion at each sigma; the caller reads off the best.

ppl_criterion <- function(pattern, sigmas, shortcut) {
  attr(spatstat.explore::bw.ppl(
    as_pattern(pattern),
    sigma = sigmas, weights = pattern$weights, shortcut = shortcut, warn = FALSE
  ), "cv")
}

cvl_criterion <- function(pattern, sigmas) {
  attr(spatstat.explore::bw.CvL(as_pattern(pattern), sigma = sigmas, warn = FALSE), "cv")
}

# K is estimated at `steps` distances from 0 to rmax; sigma is half of each in the lower half.
diggle_criterion <- function(pattern, rmax, steps, correction) {
  attr(spatstat.explore::bw.diggle(
    as_pattern(pattern),
    correction = correction, hmax = rmax / 4, nr = steps, warn = FALSE
  ), "cv")
}

# The common sigma for relative risk. is_case marks the cases among the pattern's points.
risk_bandwidth <- function(pattern, is_case) {
  marked <- spatstat.geom::setmarks(as_pattern(pattern), factor(is_case, c(FALSE, TRUE)))
  chosen <- spatstat.explore::bw.relrisk(marked, warn = FALSE)
  list(sigmas = attr(chosen, "h"), criterion = attr(chosen, "cv"))
}

# The sigma for smoothing the numbers in marks.
marks_bandwidth <- function(pattern, marks) {
  marked <- spatstat.geom::setmarks(as_pattern(pattern), marks)
  chosen <- spatstat.explore::bw.smoothppp(marked, warn = FALSE)
  list(sigmas = attr(chosen, "h"), criterion = attr(chosen, "cv"))
}
