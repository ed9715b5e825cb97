# `estimates` for spatstat, ks and classInt, under the names of the quantities of pykit's results.

estimates.fv <- function(x) {
  columns <- c(
    r = "r", theoretical = "theo", theoretical = "mmean", isotropic = "iso", translation = "trans",
    border = "border", border = "rs", modified_border = "bord.modif", kaplan_meier = "km",
    hanisch = "han", chiu_stoyan = "cs", uncorrected = "un", uncorrected = "raw",
    observed = "obs", lower = "lo", upper = "hi"
  )
  lapply(columns[columns %in% names(x)], function(name) {
    values <- replace(x[[name]], !is.finite(x[[name]]), NaN)
    # Where there is no pair, L at the border is the root of a rounding error.
    noisy <- startsWith(name, "bord") && attr(x, "fname")[1] == "L"
    if (noisy) replace(values, values < 1e-6 * max(values, na.rm = TRUE), 0) else values
  })
}

# On a polygon R lists only the tiles that meet it. The first row is the lowest.
estimates.quadratcount <- function(x) {
  if (length(dim(x)) == 2) {
    return(list(counts = bare(x)[rev(seq_len(nrow(x))), , drop = FALSE]))
  }
  tiles <- attr(x, "tess")
  if (!all(grepl("^Tile row", names(tiles$tiles))) || tiles$type != "tiled") {
    return(list(counts = as.vector(x)))
  }
  rows <- max(as.integer(sub("Tile row (\\d+).*", "\\1", names(tiles$tiles))))
  columns <- max(as.integer(sub(".*col ", "", names(tiles$tiles))))
  every <- sprintf("Tile row %d, col %d", rep(rows:1, each = columns), seq_len(columns))
  counts <- as.vector(x)[match(every, names(tiles$tiles))]
  list(counts = matrix(replace(counts, is.na(counts), 0L), rows, columns, byrow = TRUE))
}

estimates.quadrattest <- function(x) {
  without_nulls(list(p_value = x$p.value, statistic = unname(x$statistic), df = unname(x$parameter)))
}

estimates.summary.owin <- function(x) list(area = x$area, xrange = x$xrange, yrange = x$yrange)

estimates.summary.ppp <- function(x) {
  counts <- if (isTRUE(x$is.multitype)) x$marks$frequency
  without_nulls(c(list(n = x$n, intensity = x$intensity, counts = counts), estimates(x$window)))
}

estimates.summary.im <- function(x) {
  if (is.numeric(x$mean)) list(range = x$range, mean = x$mean, integral = x$integral)
}

estimates.unitname <- function(x) unclass(x)

estimates.kde <- function(x) {
  if (is.null(dim(x$x)) || ncol(x$x) == 1) {
    return(list(values = x$estimate, x = x$eval.points, h = x$h))
  }
  if (!is.matrix(x$estimate)) {
    return(list(estimates = as.vector(x$estimate), H = bare(x$H)))
  }
  list(values = t(x$estimate), x = x$eval.points[[1]], y = x$eval.points[[2]], H = bare(x$H))
}

estimates.classIntervals <- function(x) list(breaks = x$brks)

estimates.ppm <- function(x) {
  if (!spatstat.model::is.poisson.ppm(x)) {
    return(NULL)
  }
  list(
    coefficients = unname(stats::coef(x)), std_errors = unname(sqrt(diag(stats::vcov(x)))),
    log_likelihood = as.numeric(stats::logLik(x))
  )
}

estimates.summary.ppm <- function(x) {
  table <- x$coefs.SE.CI
  if (isTRUE(x$poisson)) list(coefficients = table$Estimate, std_errors = table$S.E.)
}

estimates.rhohat <- function(x) list(values = x$rho, z = x[[1]], variances = x$var)

estimates.im <- function(x) {
  if (x$type == "factor") list(bands = matrix(as.numeric(x$v), x$dim[1]))
}

estimates.tess <- function(x) {
  if (x$type == "image") {
    estimates(x$image)
  } else if (x$type == "tiled") {
    list(areas = unname(spatstat.geom::tile.areas(x)))
  }
}

# A mask has no counterpart, but one that fills its frame is that rectangle.
estimates.ppp <- function(x) {
  frame <- x$window
  if (is.null(x$marks) && frame$type == "mask" && all(frame$m)) {
    list(x = x$x, y = x$y, window = c(frame$xrange, frame$yrange)[c(1, 3, 2, 4)])
  }
}
