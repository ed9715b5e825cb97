# Printed objects that are judged by the values behind them, since they hold only a layout.

# Passes each call of a package's function through `note`, with its frame and its result to come.
listen_to <- function(package, name, note) {
  home <- asNamespace(package)
  listening <- home[[name]]
  body(listening) <- bquote(.(note)(environment(), .(body(listening))))
  unlockBinding(name, home)
  assign(name, listening, home)
  lockBinding(name, home)
  listening
}

# The summary of a frame is a table of rounded text, and so is what kable makes of one.
watch_layouts <- function() {
  summarise <- listen_to("base", "summary.data.frame", function(frame, text) {
    given <- list(of = frame$object, most = frame$maxsum)
    given$text <- text
    if (length(seen$summaries) < MOST_SHOWN) seen$summaries[[length(seen$summaries) + 1L]] <- given
    text
  })
  registerS3method("summary", "data.frame", summarise, baseenv())
  watch_kable <- function(...) {
    listen_to("knitr", "kable", function(frame, text) {
      seen$tabled <- frame$x
      text
    })
  }
  if (isNamespaceLoaded("knitr")) watch_kable() else setHook(packageEvent("knitr", "onLoad"), watch_kable)
}

values_shown <- function(x) {
  if (inherits(x, "knitr_kable") && !is.null(seen$tabled)) x <- seen$tabled
  if (is.character(x) && is.table(x)) {
    for (one in rev(seen$summaries)) {
      if (identical(one$text, x)) return(lapply(as.data.frame(one$of), summary, maxsum = one$most))
    }
  }
  if (inherits(x, c("by", "describeBy")) && is.list(x) && length(dim(x)) == 1) {
    x <- stats::setNames(lapply(seq_along(x), function(at) x[[at]]), dimnames(x)[[1]])
  }
  if (is.list(x) && is.null(oldClass(x)) && length(x) <= MOST_SHOWN) x[] <- lapply(x, values_shown)
  x
}

# data.table keeps the result of table[, a := b] from being printed, though it is visible.
assigns_in_table <- function(code) {
  calls <- function(x, name) is.call(x) && identical(x[[1]], as.name(name))
  calls(code, "[") && any(vapply(as.list(code), calls, NA, ":="))
}
