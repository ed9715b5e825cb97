# Quadrat counts and their test by spatstat. Needs patterns.R.

count_quadrats <- function(pattern, xbreaks, ybreaks) {
  spatstat.geom::quadratcount(as_pattern(pattern), xbreaks = xbreaks, ybreaks = ybreaks)
}

# Values in the order of the tiles as a matrix whose first row is the lowest, NA off the window.
as_layout <- function(values, counts, xbreaks, ybreaks) {
  rows <- length(ybreaks) - 1
  columns <- length(xbreaks) - 1
  every <- sprintf("Tile row %d, col %d", rep(rows:1, each = columns), seq_len(columns))
  tiles <- spatstat.geom::tilenames(spatstat.geom::as.tess(counts))
  matrix(as.numeric(values)[match(every, tiles)], rows, columns, byrow = TRUE)
}

quadrat_table <- function(pattern, xbreaks, ybreaks) {
  counts <- count_quadrats(pattern, xbreaks, ybreaks)
  areas <- spatstat.geom::tile.areas(spatstat.geom::as.tess(counts))
  list(
    counts = as_layout(t(counts), counts, xbreaks, ybreaks),
    areas = as_layout(areas, counts, xbreaks, ybreaks)
  )
}

quadrat_chi_squared <- function(pattern, xbreaks, ybreaks, alternative) {
  counts <- count_quadrats(pattern, xbreaks, ybreaks)
  # The caller warns of small expected counts, whichever engine ran.
  test <- without_warning(
    "expected counts", spatstat.explore::quadrat.test(counts, alternative = alternative)
  )
  unname(c(test$statistic, test$p.value))
}

# The test on an image whose values number `count` bands from 0.
band_test <- function(pattern, values, frame, count, alternative) {
  tiles <- spatstat.geom::tess(image = cut(as_image(values, frame), seq(-0.5, count)))
  tile_test(pattern, tiles, alternative)
}

# The test on a list of windows, each as the arguments of as_window.
district_test <- function(pattern, tiles, alternative) {
  windows <- lapply(tiles, function(tile) as_window(tile$frame, tile$rings))
  frame <- spatstat.geom::Frame(as_pattern(pattern))
  tile_test(pattern, spatstat.geom::tess(tiles = windows, window = frame, check = FALSE), alternative)
}

tile_test <- function(pattern, tiles, alternative) {
  counts <- suppressWarnings(spatstat.geom::quadratcount(as_pattern(pattern), tess = tiles))
  test <- suppressWarnings(spatstat.explore::quadrat.test(counts, alternative = alternative))
  list(
    counts = as.vector(counts), areas = as.vector(spatstat.geom::tile.areas(tiles)),
    statistic = test$statistic, df = as.integer(test$parameter), p_value = test$p.value
  )
}
