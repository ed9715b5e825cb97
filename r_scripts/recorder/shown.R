# Printed objects that are judged by the values behind them, since they hold only a layout.

# The summary of a frame is a table of rounded text, so each column's own summary is kept beside it.
watch_summaries <- function() {
  watch <- function(class, summarise) {
    registerS3method("summary", class, envir = baseenv(), function(object, ...) {
      text <- summarise(object, ...)
      most <- if (is.null(list(...)$maxsum)) 7L else list(...)$maxsum
      if (length(seen$summaries) < MOST_SHOWN) {
        seen$summaries[[length(seen$summaries) + 1L]] <- list(text = text, of = object, most = most)
      }
      text
    })
  }
  watch("data.frame", base::summary.data.frame)
  watch("matrix", base::summary.matrix)
}

values_shown <- function(x) {
  if (is.character(x) && is.table(x)) {
    for (one in rev(seen$summaries)) {
      if (identical(one$text, x)) return(lapply(as.data.frame(one$of), summary, maxsum = one$most))
    }
  }
  if (inherits(x, "by") && is.list(x) && length(dim(x)) == 1) {
    x <- stats::setNames(lapply(seq_along(x), function(at) x[[at]]), dimnames(x)[[1]])
  }
  if (is.list(x) && is.null(oldClass(x)) && length(x) <= MOST_SHOWN) x[] <- lapply(x, values_shown)
  x
}
