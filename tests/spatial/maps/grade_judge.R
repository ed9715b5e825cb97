# classInt with its own defaults, as a script would call it.
intervals <- function(values, seed = NULL, ...) {
  if (!is.null(seed)) set.seed(seed)
  utils::capture.output(found <- suppressWarnings(classInt::classIntervals(values, ...)))
  list(breaks = as.double(found$brks), classes = classInt::findCols(found), after = stats::runif(1))
}
