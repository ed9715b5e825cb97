# spatstat's windows and point patterns from plain vectors. Source this before the other
# point-pattern scripts.
#
# A pattern is a list of x, y, weights (or NULL), frame = c(xmin, ymin, xmax, ymax) and rings:
# two-column matrices of vertices, anticlockwise but clockwise for holes, and none for a rectangle.

as_window <- function(frame, rings = list()) {
  if (length(rings) == 0) {
    return(spatstat.geom::owin(frame[c(1, 3)], frame[c(2, 4)]))
  }
  boundary <- lapply(rings, function(ring) list(x = ring[, 1], y = ring[, 2]))
  # Unchecked, because spatstat's repair of polygons rounds their vertices.
  spatstat.geom::owin(frame[c(1, 3)], frame[c(2, 4)], poly = boundary, check = FALSE)
}

as_pattern <- function(pattern) {
  window <- as_window(pattern$frame, pattern$rings)
  spatstat.geom::ppp(pattern$x, pattern$y, window = window, check = FALSE)
}

# Arithmetic on R's NA raises a floating-point warning elsewhere; on NaN it does not.
na_to_nan <- function(values) replace(values, is.na(values), NaN)

finite_or_nan <- function(values) replace(values, !is.finite(values), NaN)

# The value of expression, without any warning that holds these words.
without_warning <- function(words, expression) {
  withCallingHandlers(expression, warning = function(condition) {
    if (grepl(words, conditionMessage(condition), fixed = TRUE)) invokeRestart("muffleWarning")
  })
}

# From a matrix whose first row is the lowest, and its outer edges.
as_image <- function(values, frame) {
  values[is.nan(values)] <- NA
  spatstat.geom::im(values, xrange = frame[c(1, 3)], yrange = frame[c(2, 4)])
}

# A function of close pairs, such as K, as a list by correction.
columns_of <- function(estimate, corrections) {
  columns <- c(
    isotropic = "iso", translate = "trans", border = "border", bord.modif = "bord.modif", none = "un"
  )
  lapply(unname(columns[corrections]), function(column) finite_or_nan(estimate[[column]]))
}
