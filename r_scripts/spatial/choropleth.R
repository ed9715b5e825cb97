# Graded maps, drawn by spatstat. Source grade.R and patterns.R first.

# The level of each cell or district, in the shape of `values`; 0 where it is missing.
map_levels <- function(values, breaks, closure) {
  levels <- class_levels(values, breaks, closure)
  levels[is.na(levels)] <- 0L
  dim(levels) <- dim(values)
  levels
}

# Draws the map and returns the bytes of a "png", "svg" or "pdf" file.
# `values` is a matrix whose first row is the lowest, or has one value for each of
# page$districts. `page` holds the frame, colours, words and lines around the map.
draw_choropleth <- function(values, breaks, closure, page, kind) {
  path <- tempfile()
  on.exit(unlink(path))
  size <- page$inches
  switch(kind,
    png = grDevices::png(path, size[1], size[2], units = "in", res = 150, type = "cairo"),
    svg = grDevices::svg(path, size[1], size[2]),
    pdf = grDevices::cairo_pdf(path, size[1], size[2])
  )
  tryCatch(draw_page(map_levels(values, breaks, closure), page), finally = grDevices::dev.off())
  as.integer(readBin(path, "raw", file.size(path)))
}

draw_page <- function(levels, page) {
  legend <- page$legend
  if (length(page$districts) > 0 && any(levels == 0)) legend <- rbind(legend, c("white", "no data"))
  graphics::par(ps = 9, fg = page$line, col = page$ink, mgp = c(2, 0.6, 0), tcl = -0.3)
  margin_lines <- open_frame(page, legend)
  if (length(page$districts) == 0) fill_cells(levels, page) else fill_districts(levels, page)
  graphics::lines(page$outlines, col = page$line, lwd = 0.8)
  if (!is.null(page$names)) write_names(page)
  graphics::box(col = page$line)
  for (side in 1:2) {
    axis <- page$axes[[side]]
    graphics::axis(side, axis$at, axis$labels, las = 1)
    graphics::mtext(axis$title, side, line = margin_lines[side] - 1.3)
  }
  graphics::mtext(page$title, 3, line = 0.5, adj = 0, cex = 1.35)
  if (!is.null(page$bar)) draw_scale_bar(page)
  graphics::legend(
    page$frame[3] + graphics::xinch(0.1), page$frame[4], legend$words,
    fill = legend$colour, border = page$line,
    title = paste0("  ", page$units), title.adj = 0, bty = "n", xpd = NA, y.intersp = 1.1
  )
}

# Opens a plot region of the map's own shape; returns the bottom and left margins in lines.
open_frame <- function(page, legend) {
  widest <- function(words) max(0, graphics::strwidth(words, "inches"))
  size <- page$inches
  left <- min(widest(page$axes[[2]]$labels) + 0.45, size[1] / 3)
  right <- min(widest(c(legend$words, page$units)) + 0.7, size[1] / 2)
  room <- size - c(left + right, 1)
  sides <- page$frame[3:4] - page$frame[1:2]
  # R refuses a region of no width, which a sliver of a window rounds to.
  shown <- if (page$to_scale) pmax(sides * min(room / sides), 0.01) else room
  # The region is set itself: margins worked out as what is left over can round below 0.
  top <- size[2] - 0.4
  graphics::par(plt = c(c(left, left + shown[1]) / size[1], c(top - shown[2], top) / size[2]))
  graphics::plot.new()
  graphics::plot.window(page$frame[c(1, 3)], page$frame[c(2, 4)], xaxs = "i", yaxs = "i")
  c(0.6, left) / graphics::par("csi")
}

fill_cells <- function(levels, page) {
  levels[levels == 0] <- NA
  if (all(is.na(levels))) {
    return()
  }
  # Drawn in units of cells: far from the origin, rounding makes R call the grid irregular.
  cells <- c(0, ncol(levels), 0, nrow(levels))
  map_units <- graphics::par(usr = cells)
  on.exit(graphics::par(map_units))
  image <- spatstat.geom::im(levels, xrange = cells[1:2], yrange = cells[3:4])
  # Plain colours, because plot.im fails on a colour map when every cell is in one level.
  plot(
    image,
    col = page$colours, zlim = c(0, length(page$colours)) + 0.5,
    add = TRUE, ribbon = FALSE, useRaster = TRUE
  )
}

fill_districts <- function(levels, page) {
  for (i in seq_along(levels)) {
    colour <- c("white", page$colours)[levels[i] + 1]
    district <- as_window(page$frame, page$districts[[i]])
    plot(district, col = colour, border = page$line, lwd = 0.7, add = TRUE)
  }
}

# Each name has a white halo, to be legible on any level.
write_names <- function(page) {
  names <- page$names
  reach <- graphics::xinch(0.012)
  for (angle in 1:8 * pi / 4) {
    graphics::text(
      names$x + reach * cos(angle), names$y + reach * sin(angle), names$name, cex = 0.9, col = "white"
    )
  }
  graphics::text(names$x, names$y, names$name, cex = 0.9)
}

# Under the ticks, where it hides nothing.
draw_scale_bar <- function(page) {
  x <- page$frame[1] + c(0, page$bar$length)
  y <- page$frame[2] - graphics::yinch(c(0.33, 0.44))
  graphics::segments(x[1], y[1], x[2], y[1], col = page$ink, lwd = 3, lend = "butt", xpd = NA)
  graphics::text(mean(x), y[2], page$bar$label, xpd = NA)
}
