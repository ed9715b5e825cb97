# R's side of companion.py: one environment that lasts from cell to cell.

session <- new.env(parent = globalenv())

# Runs code as the console would. Returns the lines printed, and leaves any plots in `folder`.
run_cell <- function(code, inputs, folder) {
  list2env(inputs, session)
  grDevices::png(file.path(folder, "%03d.png"), width = 7, height = 4, units = "in", res = 110)
  on.exit(grDevices::dev.off())
  utils::capture.output(
    invisible(source(exprs = parse(text = code), local = session, print.eval = TRUE))
  )
}

value_of <- function(code) eval(parse(text = code), session)
