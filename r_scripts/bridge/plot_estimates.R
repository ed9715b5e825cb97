# `estimates` for ggplot2's plots: the data that each layer draws, and nothing of how it looks.
# pykit/parity/pairs/plots.py reduces plotnine's in the same way, and says how.

MARKS <- c(
  GeomBoxplot = "box", GeomViolin = "violin", GeomSmooth = "smooth", GeomRibbon = "band",
  GeomRect = "rectangle", GeomRaster = "rectangle", GeomStep = "step", GeomPath = "path",
  GeomPolygon = "polygon", GeomPoint = "point", GeomText = "text", GeomLabel = "text",
  GeomTextRepel = "text", GeomLabelRepel = "text", GeomSegment = "segment", GeomHline = "hline",
  GeomVline = "vline", GeomAbline = "abline", GeomErrorbar = "range", GeomLinerange = "range",
  GeomPointrange = "centred range", GeomCrossbar = "centred range", GeomRug = "rug",
  GeomDotplot = "dots", GeomBlank = "blank"
)
POSITIONS <- list(
  box = c("x", "ymin", "lower", "middle", "upper", "ymax", "outliers"),
  violin = c("x", "y", "violinwidth"), smooth = c("x", "y", "ymin", "ymax"),
  band = c("x", "ymin", "ymax"), rectangle = c("xmin", "xmax", "ymin", "ymax"),
  segment = c("x", "y", "xend", "yend"), hline = "yintercept", vline = "xintercept",
  abline = c("intercept", "slope"), range = c("x", "ymin", "ymax"),
  `centred range` = c("x", "y", "ymin", "ymax"), dots = c("x", "y", "stackpos")
)
ORIENTED <- c("box", "violin", "smooth", "band", "range", "centred range")
IN_ORDER <- c("path", "polygon")
JOINED <- c(IN_ORDER, "violin", "smooth", "band", "step")
STYLES <- c("colour", "fill", "shape", "linetype", "alpha", "size")

estimates.ggplot <- function(x) {
  if (!is.null(attr(x, "pykit.plots"))) return(estimates.pykit_plots(attr(x, "pykit.plots")))
  built <- tryCatch(ggplot2::ggplot_build(unstyled(x)), error = function(e) NULL)
  if (is.null(built)) return(list(drawable = FALSE))
  layout <- built$layout
  layers <- Map(layer_marks, built$plot$layers, built$data, list(built), USE.NAMES = FALSE)
  found <- list(layers = vapply(layers, attr, "", "kind"), drawable = TRUE)
  for (i in which(lengths(layers) > 0)) found[paste("layer", i, names(layers[[i]]))] <- layers[[i]]
  panels <- layout$layout[order(layout$layout$PANEL), ]
  facets <- lapply(unname(panels[layout$facet$vars()]), as.character)
  found$panels <- do.call(paste, c(list(panels$ROW, panels$COL), facets))
  levels_on <- function(scales) {
    limits <- lapply(scales, function(s) if (s$is_discrete() && length(c(s$range$range, s$limits))) paste(s$get_limits()))
    paste(unlist(limits), collapse = " | ")
  }
  found$`x levels` <- levels_on(layout$panel_scales_x)
  found$`y levels` <- levels_on(layout$panel_scales_y)
  turned <- c(flipped = "CoordFlip", polar = "CoordPolar")
  found$coordinates <- c(names(turned)[turned %in% class(layout$coord)], "plain")[[1]]
  if (is.character(x$labels$title) && length(x$labels$title) == 1) found$title <- x$labels$title
  found
}

# Several plots on one page.
estimates.pykit_plots <- function(x) {
  x <- flat_plots(x)
  found <- list(plots = length(x))
  for (i in seq_along(x)) {
    one <- estimates(x[[i]])
    found[paste("plot", i, names(one))] <- one
  }
  found
}

estimates.gtable <- function(x) if (!is.null(attr(x, "pykit.plots"))) estimates.pykit_plots(list(x))

estimates.patchwork <- function(x) estimates.pykit_plots(list(x))

flat_plots <- function(plots) {
  do.call(c, lapply(plots, function(p) {
    if (!is.null(attr(p, "pykit.plots"))) return(flat_plots(attr(p, "pykit.plots")))
    if (!inherits(p, "patchwork")) return(if (!inherits(p, c("spacer", "plot_filler"))) list(p))
    inner <- p$patches$plots
    class(p) <- setdiff(class(p), "patchwork")
    flat_plots(c(inner, list(p)))
  }))
}

estimates.ggmatrix <- function(x) {
  plain <- function(v) if (is.numeric(v)) as.numeric(v) else ifelse(is.na(v), "NA", as.character(v))
  along <- x$plots[seq(1, by = x$ncol + 1, length.out = x$ncol)]
  columns <- lapply(along, function(cell) plain(rlang::eval_tidy(cell$mapping$x, x$data)))
  colour <- along[[1]]$mapping$colour
  c(
    list(columns = x$xAxisLabels, colour = if (is.null(colour)) "" else plain(rlang::eval_tidy(colour, x$data))),
    stats::setNames(columns, paste("column", seq_along(columns)))
  )
}

# A theme, a layer, a scale and the like are judged in the plots that they are added to.
estimates.gg <- function(x) list(kind = "part of a plot")
estimates.uneval <- estimates.labels <- estimates.element <- estimates.Guides <- estimates.gg

# Without jitter, and with the values themselves in place of colours, shapes and sizes.
unstyled <- function(plot) {
  scales <- plot$scales$clone()
  scales$scales <- Filter(function(s) any(c("x", "y") %in% s$aesthetics), scales$scales)
  scales$add(ggplot2::scale_discrete_identity(c(STYLES, "linewidth")))
  plot$scales <- scales
  plot$layers <- lapply(plot$layers, function(layer) {
    moved <- layer$position
    if (inherits(moved, "PositionJitter")) moved <- ggplot2::position_identity()
    if (inherits(moved, "PositionJitterdodge")) moved <- ggplot2::position_dodge(moved$dodge.width)
    ggplot2::ggproto(NULL, layer, position = moved)
  })
  plot
}

layer_marks <- function(layer, data, built) {
  known <- intersect(class(layer$geom), names(MARKS))
  mark <- if (length(known)) MARKS[[known[[1]]]] else class(layer$geom)[[1]]
  # ggplot2 4 has rows for a violin's quartiles, and runs the line of a Q-Q plot on beyond its ends.
  if (mark == "violin" && !is.null(data$quantile)) data <- data[on_grid(data), ]
  if (inherits(layer$stat, "StatQqLine")) mark <- "path"
  if (!nrow(data)) return(structure(list(), kind = "nothing"))
  # ggpubr's label is a formula, and is judged as it reads.
  if (inherits(layer$stat, "StatCor")) data$label <- chartr("~", " ", gsub("italic[(]|[)`*]", "", data$label))
  for (axis in c("x", "y")) {
    if (inherits(built$layout[[paste0("panel_scales_", axis)]][[1]], "ScaleContinuousDatetime")) {
      timed <- names(data) %in% paste0(axis, c("", "min", "max", "end", "intercept"))
      data[timed] <- lapply(data[timed], function(seconds) as.numeric(seconds) / 86400)
    }
  }
  sideways <- mark %in% ORIENTED && isTRUE(data$flipped_aes[1])
  data <- ggplot2::flip_data(data, sideways)
  if (mark == "box") data$outliers <- vapply(seq_len(nrow(data)), function(i) sum(data$outliers[[i]]), 0)
  if (mark == "band") data[c("ymin", "ymax")] <- list(pmin(data$ymin, data$ymax), pmax(data$ymin, data$ymax))
  wanted <- if (mark %in% names(POSITIONS)) POSITIONS[[mark]] else c("x", "y")
  places <- lapply(data[intersect(wanted, names(data))], as.numeric)
  if (mark == "smooth" && !isTRUE(layer$geom_params$se)) places <- places[c("x", "y")]
  computed <- names(Filter(is.call, as.list(unclass(layer$stat$default_aes))))
  mapped <- setdiff(c(names(layer$computed_mapping), computed), names(layer$aes_params))
  mapped <- intersect(if (mark %in% c("point", "text")) STYLES else setdiff(STYLES, "size"), mapped)
  styles <- lapply(data[intersect(c(mapped, if (mark == "text") "label"), names(data))], function(v) {
    if (is.numeric(v)) as.numeric(v) else ifelse(is.na(v), "NA", as.character(v))
  })
  needed <- if (mark == "smooth") places[c("x", "y")] else places
  kept <- Reduce(`&`, lapply(needed, Negate(is.na)), rep(TRUE, nrow(data)))
  if (!any(kept)) return(structure(list(), kind = "nothing"))
  columns <- c(list(panel = as.numeric(data$PANEL)), if (mark %in% JOINED) list(group = data$group), places, styles)
  columns <- lapply(columns, `[`, kept)
  if (mark %in% JOINED) columns$group <- match(columns$group, sort(unique(columns$group)))
  keys <- lapply(if (mark %in% IN_ORDER) columns[1:2] else columns, sorting_key)
  rows <- do.call(order, c(unname(keys), method = "radix"))
  kind <- paste0(if (sideways) "sideways ", mark, ": ", paste(names(columns)[-1], collapse = " "))
  structure(lapply(columns, `[`, rows), kind = kind)
}

# A quartile that falls on a point of a violin's grid has taken that point's place.
on_grid <- function(data) {
  rows <- split(seq_len(nrow(data)), list(data$PANEL, data$group), drop = TRUE)
  at <- if (isTRUE(data$flipped_aes[1])) data$x else data$y
  unlist(lapply(rows, function(rows) {
    own <- is.na(data$quantile[rows])
    steps <- (at[rows] - min(at[rows])) / stats::median(diff(sort(at[rows][own])))
    free <- which(!own & abs(steps - round(steps)) < 1e-7 & !round(steps) %in% round(steps[own]))
    c(rows[own], rows[free[!duplicated(round(steps[free]))]])
  }), use.names = FALSE)
}

sorting_key <- function(values) {
  if (!is.numeric(values)) return(enc2utf8(values))
  floor(values / max(abs(values[is.finite(values)]), 1e-300) * 1e7 + 1 / pi)
}
