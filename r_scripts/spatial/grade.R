# Class breaks and levels, by classInt.

# The breaks of one set of finite values, ascending.
#   style   one of classInt's: equal, quantile, pretty, sd, fisher or jenks
#   limits  NULL, or the two values between which the breaks are found
class_breaks <- function(values, classes, style, limits = NULL) {
  if (!is.null(limits)) {
    values <- c(limits, values[values > limits[1] & values < limits[2]])
  }
  ends <- range(values)
  # classIntervals refuses these two cases.
  if (classes == 1 || ends[1] == ends[2]) {
    return(ends)
  }
  if (!is.null(limits) && style %in% c("equal", "pretty")) {
    # These styles read only the range, but classIntervals abandons any style
    # unless there are more distinct values than classes.
    values <- seq(ends[1], ends[2], length.out = classes + 2)
  }
  classInt::classIntervals(
    values, classes, style = style, warnSmallN = FALSE, warnLargeN = FALSE
  )$brks
}

# The breaks without the classes that no value can fall in.
merge_tied_breaks <- function(breaks, closure) {
  last <- length(breaks) - 1
  possible <- diff(breaks) > 0
  # The end class on the open side holds its break, so it needs no width.
  possible[if (closure == "left") last else 1] <- TRUE
  c(breaks[1], breaks[-1][possible])
}

# Each value's level, 1 being the highest class. Values beyond the ends join the end levels.
class_levels <- function(values, breaks, closure) {
  length(breaks) - findInterval(values, breaks, all.inside = TRUE, left.open = closure == "right")
}

# Breaks and levels for each of a list of sets. A set has `values`, `classes`, and
# optionally `limits`, fixed `breaks`, or a `sample` from which to find the breaks.
grade_sets <- function(sets, style, closure, merge_ties = TRUE) {
  lapply(sets, function(set) {
    breaks <- set$breaks
    if (is.null(breaks)) {
      basis <- if (is.null(set$sample)) set$values else set$sample
      breaks <- class_breaks(basis, set$classes, style, set$limits)
    }
    if (merge_ties) breaks <- merge_tied_breaks(breaks, closure)
    list(breaks = as.double(breaks), levels = class_levels(set$values, breaks, closure))
  })
}
