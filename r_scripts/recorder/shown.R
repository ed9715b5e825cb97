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
      if (is.null(seen$tabled)) seen$tabled <- frame$x # kableExtra calls it again, on the text
      text
    })
  }
  when_loaded("knitr", watch_kable)
  watch_plots()
}

when_loaded <- function(package, watch) {
  if (isNamespaceLoaded(package)) watch() else setHook(packageEvent(package, "onLoad"), watch)
}

# A plot that is saved counts as shown, and a page of plots as the plots on it.
watch_plots <- function() {
  on_page <- function(frame, more) {
    plots <- c(eval(quote(list(...)), frame), more)
    structure(unname(Filter(function(p) inherits(p, "ggplot") || !is.null(attr(p, "pykit.plots")), plots)), class = "pykit_plots")
  }
  by_script <- function(frame) identical(topenv(do.call(parent.frame, list(), envir = frame)), globalenv())
  listen <- function(package, name, note) when_loaded(package, function(...) listen_to(package, name, note))
  listen("ggplot2", "ggsave", function(frame, saving) {
    # An arranged page is drawn without turning a page, so its device keeps no display list.
    if (inherits(frame$plot, "gtable")) add_mark("other")
    show_value(frame$plot, saving)
  })
  listen("gridExtra", "grid.arrange", function(frame, drawing) {
    if (!by_script(frame)) return(invisible(drawing))
    show_value(on_page(frame, eval(quote(list(...)$grobs), frame)), drawing)
  })
  with_plots <- function(frame, page) {
    if (!by_script(frame)) return(page)
    # arrangeGrob overwrites its list of plots, so that is read before the page is made.
    listed <- if (!length(eval(quote(list(...)), frame))) frame$grobs
    plots <- on_page(frame, c(frame$plotlist, listed))
    if (inherits(page, c("ggplot", "gtable"))) `attr<-`(page, "pykit.plots", plots) else page
  }
  listen("gridExtra", "arrangeGrob", with_plots)
  listen("cowplot", "plot_grid", with_plots)
  listen("ggpubr", "ggarrange", with_plots)
}

values_shown <- function(x) {
  if (inherits(x, "knitr_kable") && !is.null(seen$tabled)) {
    x <- seen$tabled
    seen$tabled <- NULL
  }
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

# glimpse prints the value that it gives back unseen.
glimpses <- function(code) {
  if (is.call(code) && identical(code[[1]], quote(`%>%`))) code <- code[[3]]
  "glimpse" %in% all.names(if (is.call(code)) code[[1]])[1:3] || identical(code, quote(glimpse))
}
