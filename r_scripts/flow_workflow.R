# Bicycle flow control by kernel density (Chen and Chen 2021), in R alone.
#
#   Rscript flow_workflow.R TRIPS.csv OUT_FOLDER
#
# With no arguments, as when sourced in RStudio, it runs on a few synthetic trips and writes
# nothing. The results are left in `cells`, `thresholds` and `incentives`, and they equal those of
# `pykit flow` on a clean file, with cells placed in metres. This script does not screen for stray places or dates.

library(spatstat.geom)
library(spatstat.explore)
library(classInt)

radius <- 787 # metres that people will walk
cell <- 550 # metres
period_seconds <- 6 * 3600
n_levels <- c(checkout = 12, checkin = 11)
tie <- 1e-9 # rates within this share of each other are equal

# The file's headers for each role. The first one present is used.
headers <- list(
  start_time = c("start_time", "started_at", "starttime"),
  start_lon = c("start_lon", "start_lng", "start_location_x", "start station longitude"),
  start_lat = c("start_lat", "start_location_y", "start station latitude"),
  end_time = c("end_time", "ended_at", "stoptime"),
  end_lon = c("end_lon", "end_lng", "end_location_x", "end station longitude"),
  end_lat = c("end_lat", "end_location_y", "end station latitude")
)

# ---- Stage 1: trips, metres and periods ----

# Times become seconds on the local clock, which UTC keeps free of daylight saving.
read_trips <- function(path) {
  table <- read.csv(path, check.names = FALSE, encoding = "UTF-8")
  names(table) <- sub("^\ufeff", "", names(table))
  trips <- as.data.frame(lapply(headers, function(names) {
    found <- intersect(names, names(table))
    if (length(found) == 0) stop("no column is named ", paste(names, collapse = " or "))
    table[[found[1]]]
  }))
  for (column in c("start_time", "end_time")) {
    text <- sub("( \\d+:\\d+)$", "\\1:00", chartr("/T", "- ", trips[[column]]))
    trips[[column]] <- as.numeric(as.POSIXct(text, format = "%Y-%m-%d %H:%M:%OS", tz = "UTC"))
  }
  trips
}

# Mornings run from homes to Jing'an Temple, and afternoons back.
synthetic_trips <- function(n = 600) {
  set.seed(1)
  hour <- sort(runif(n, 6, 18))
  home <- cbind(rnorm(n, 121.46, 0.008), rnorm(n, 31.23, 0.007))
  temple <- cbind(rnorm(n, 121.445, 0.003), rnorm(n, 31.223, 0.003))
  inward <- matrix(hour < 12, n, 2)
  start <- ifelse(inward, home, temple)
  end <- ifelse(inward, temple, home)
  time <- as.numeric(as.POSIXct("2016-08-01", tz = "UTC")) + round(hour * 3600)
  data.frame(
    start_time = time, start_lon = start[, 1], start_lat = start[, 2],
    end_time = time + 600, end_lon = end[, 1], end_lat = end[, 2]
  )
}

# Lambert's azimuthal equal-area projection of the WGS84 ellipsoid (Snyder 1987, chapter 24).
to_metres <- function(lon, lat, origin) {
  a <- 6378137
  e2 <- 0.0066943799901413165
  q <- function(phi) (1 - e2) * (sin(phi) / (1 - e2 * sin(phi)^2) + atanh(sqrt(e2) * sin(phi)) / sqrt(e2))
  phi0 <- origin[2] * pi / 180
  beta0 <- asin(q(phi0) / q(pi / 2))
  beta <- asin(q(lat * pi / 180) / q(pi / 2))
  lambda <- (lon - origin[1]) * pi / 180
  sphere <- a * sqrt(q(pi / 2) / 2)
  d <- a * cos(phi0) / sqrt(1 - e2 * sin(phi0)^2) / (sphere * cos(beta0))
  b <- sphere * sqrt(2 / (1 + sin(beta0) * sin(beta) + cos(beta0) * cos(beta) * cos(lambda)))
  data.frame(
    x = b * d * cos(beta) * sin(lambda),
    y = b / d * (cos(beta0) * sin(beta) - sin(beta0) * cos(beta) * cos(lambda))
  )
}

arguments <- commandArgs(trailingOnly = TRUE)
trips <- if (length(arguments) > 0) read_trips(arguments[1]) else synthetic_trips()
trips$row <- seq_len(nrow(trips))
usable <- complete.cases(trips) & trips$end_time >= trips$start_time
message(sum(usable), if (length(arguments) == 0) " synthetic", " trips, ", sum(!usable), " rejected")
trips <- trips[usable, ]

first <- trips[order(trips$start_time, trips$start_lon, trips$start_lat)[1], ]
origin <- round(c(first$start_lon, first$start_lat))
events <- list(
  checkout = cbind(to_metres(trips$start_lon, trips$start_lat, origin), time = trips$start_time),
  checkin = cbind(to_metres(trips$end_lon, trips$end_lat, origin), time = trips$end_time)
)

# One cell is centred on the origin, and the grid runs out to empty ground on every side.
everything <- do.call(rbind, events)
columns <- seq(floor((min(everything$x) - radius) / cell), ceiling((max(everything$x) + radius) / cell))
rows <- seq(floor((min(everything$y) - radius) / cell), ceiling((max(everything$y) + radius) / cell))
centres <- expand.grid(x = columns * cell, y = rows * cell)
frame <- owin(range(centres$x) + c(-cell, cell) / 2, range(centres$y) + c(-cell, cell) / 2)

events <- lapply(events, function(kind) {
  kind$period <- kind$time %/% period_seconds
  kind$cell <- match(floor(kind$x / cell + 0.5), columns) +
    length(columns) * (match(floor(kind$y / cell + 0.5), rows) - 1)
  # Its place among the events of its cell and period: by time, then by row.
  kind$order <- ave(kind$time, kind$period, kind$cell, FUN = function(time) rank(time, ties.method = "first"))
  kind
})
periods <- seq(min(events$checkout$period), max(events$checkin$period))

# ---- Stage 2: density and grading ----

# The rate of some events at x and y, in trips a cell. spatstat's sigma is a standard deviation,
# and a quartic kernel reaches sqrt(8) of them.
rate_at <- function(happened, x, y) {
  if (nrow(happened) == 0 || length(x) == 0) {
    return(numeric(length(x)))
  }
  pattern <- ppp(happened$x, happened$y, window = frame, check = FALSE)
  estimate <- densityfun(pattern, sigma = radius / sqrt(8), kernel = "quartic", edge = FALSE)
  # Trips share docks, and spatstat would warn of each duplicated place.
  as.numeric(suppressWarnings(estimate(x, y, drop = FALSE))) * cell^2
}

# Equal steps over a surface's range. Level 1 is the densest; the bottom level has no threshold.
grade <- function(rate, n) {
  if (max(rate) == 0) {
    return(list(breaks = numeric(n + 1), level = rep(n, length(rate)), lower = numeric(length(rate))))
  }
  # classIntervals wants more distinct values than classes, which a quiet period may lack.
  values <- if (length(unique(rate)) > n) rate else seq(0, max(rate), length.out = n + 2)
  breaks <- classIntervals(values, n, style = "equal", warnLargeN = FALSE)$brks
  step <- findInterval(rate * (1 + tie), breaks, all.inside = TRUE)
  list(breaks = breaks, level = n + 1 - step, lower = ifelse(step == 1, 0, breaks[step]))
}

# ---- Stage 3: incentives, from the period before ----

opposite <- c(checkout = "checkin", checkin = "checkout")
incentives <- data.frame(row = trips$row, checkout_incentive = 0, checkin_incentive = 0)
cells <- thresholds <- list()

for (period in periods) {
  label <- format(as.POSIXct(period * period_seconds, origin = "1970-01-01", tz = "UTC"), "%F %T")
  happened <- lapply(events, function(kind) kind[kind$period == period, ])
  rates <- lapply(happened, rate_at, x = centres$x, y = centres$y)
  grades <- Map(grade, rates, n_levels)

  cells[[label]] <- data.frame(
    period = label, centres, checkouts = rates$checkout, checkins = rates$checkin,
    checkout_level = grades$checkout$level, checkin_level = grades$checkin$level
  )[rates$checkout > 0 | rates$checkin > 0, ]

  for (kind in names(events)) {
    breaks <- rev(grades[[kind]]$breaks)
    thresholds[[paste(label, kind)]] <- data.frame(
      period = label, kind, level = seq_len(n_levels[kind]), lower = breaks[-1], upper = head(breaks, -1)
    )
    following <- events[[kind]]$period == period + 1
    priced <- events[[kind]][following, ]
    rate <- rate_at(happened[[kind]], priced$x, priced$y)
    threshold <- grades[[opposite[kind]]]$lower[priced$cell]
    earned <- (rate < threshold * (1 - tie)) * (threshold - rate) / 2^priced$order
    incentives[following, paste0(kind, "_incentive")] <- earned
  }
}

cells <- do.call(rbind, unname(cells))
thresholds <- do.call(rbind, unname(thresholds))
incentives$total <- incentives$checkout_incentive + incentives$checkin_incentive
message(sum(incentives$total > 0), " trips earn ", signif(sum(incentives$total), 6), " in all")

# ---- Results ----

draw_period <- function(label) {
  shown <- cells[cells$period == label, ]
  old <- par(mfrow = c(1, 2), mar = c(1, 1, 3, 1))
  on.exit(par(old))
  for (kind in names(events)) {
    level <- matrix(NA_real_, length(rows), length(columns))
    level[cbind(match(shown$y / cell, rows), match(shown$x / cell, columns))] <- shown[[paste0(kind, "_level")]]
    palette <- hcl.colors(n_levels[kind], c(checkout = "Purples", checkin = "Oranges")[kind])
    plot(
      im(level, columns * cell, rows * cell),
      col = colourmap(palette, breaks = 0:n_levels[kind] + 0.5), main = paste(kind, "levels,", label)
    )
  }
}
busiest <- names(which.max(tapply(cells$checkouts, cells$period, sum)))

if (length(arguments) > 1) {
  results <- list(cells = cells, levels = thresholds, incentives = incentives)
  paths <- file.path(arguments[2], c(paste0(names(results), ".csv"), "maps.pdf"))
  if (any(file.exists(paths))) stop(arguments[2], " already holds results; choose another folder")
  dir.create(arguments[2], showWarnings = FALSE, recursive = TRUE)
  for (i in seq_along(results)) write.csv(results[[i]], paths[i], row.names = FALSE)
  pdf(tail(paths, 1), width = 12, height = 6)
  draw_period(busiest)
  invisible(dev.off())
} else if (interactive()) {
  draw_period(busiest)
}
