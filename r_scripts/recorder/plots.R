# What each statement draws, read from the graphics engine's display list.

canvas <- new.env()
canvas$pages <- 0L
canvas$opened <- 0L
canvas$devices <- list()

start_plots <- function(folder) {
  options(device = function(...) {
    dir.create(folder, showWarnings = FALSE)
    canvas$opened <- canvas$opened + 1L
    pattern <- file.path(folder, sprintf("r-%d-%%03d.png", canvas$opened))
    grDevices::png(pattern, width = 7, height = 7, units = "in", res = 80)
    grDevices::dev.control("enable")
    canvas$devices[[device_key()]] <- list(pattern = basename(pattern), page = 0L, seen = 0L)
  })
  setHook("before.plot.new", function() {
    if (grDevices::dev.cur() == 1) grDevices::dev.new()
    if (graphics::par("page")) turn_page()
  })
  setHook("before.grid.newpage", function() {
    if (grDevices::dev.cur() == 1) grDevices::dev.new()
    turn_page()
  })
}

device_key <- function() as.character(grDevices::dev.cur())

# A page of the default device is one sheet, and so is all that goes to a file device.
current_device <- function() {
  if (is.null(canvas$devices[[device_key()]])) {
    try(grDevices::dev.control("enable"), silent = TRUE)
    canvas$opened <- canvas$opened + 1L
    canvas$devices[[device_key()]] <- list(file = sprintf("device %d", canvas$opened), seen = 0L)
    canvas$sheets <- c(canvas$sheets, canvas$devices[[device_key()]]$file)
  }
  canvas$devices[[device_key()]]
}

sheet_of <- function(device) {
  if (is.null(device$file)) sprintf(device$pattern, max(device$page, 1L)) else device$file
}

turn_page <- function() {
  harvest()
  device <- current_device()
  device$page <- device$page + 1L
  device$seen <- 0L
  canvas$devices[[device_key()]] <- device
}

harvest <- function() {
  if (grDevices::dev.cur() == 1) return()
  device <- current_device()
  steps <- tryCatch(as.list(grDevices::recordPlot()[[1]]), error = function(e) list())
  fresh <- steps[seq_along(steps) > device$seen]
  canvas$devices[[device_key()]]$seen <- length(steps)
  routines <- vapply(fresh, routine_of, "")
  # Settings on the default device outlast the page, so they belong to no sheet.
  if (length(fresh) && (!is.null(device$file) || !all(routines %in% SETTINGS))) {
    canvas$sheets <- c(canvas$sheets, sheet_of(device))
  }
  for (i in which(!routines %in% SETTINGS)) {
    if (length(canvas$marks) < MOST_MARKS) {
      canvas$marks[[length(canvas$marks) + 1L]] <- mark_of(routines[[i]], fresh[[i]][[2]][-1])
    }
  }
}

SETTINGS <- c("C_par", "C_layout", "palette", "palette2")
MOST_MARKS <- 2000L

routine_of <- function(step) {
  called <- if (length(step[[2]])) step[[2]][[1]]
  if (is.list(called) && is.character(called$name)) called$name else "other"
}

# A routine with those of its arguments that are plain data, in their places.
mark_of <- function(routine, arguments) {
  plain <- function(x) {
    if (is.list(x)) lapply(unclass(x), plain) else if (is.atomic(x)) as.vector(unclass(x))
  }
  list(routine = routine, arguments = if (routine != "other") plain(as.list(arguments)))
}

# The sheets that the last statement touched, and its marks.
drawn_since <- function() {
  for (key in setdiff(names(canvas$devices), grDevices::dev.list())) {
    canvas$sheets <- c(canvas$sheets, canvas$devices[[key]]$file)
    canvas$devices[[key]] <- NULL
  }
  harvest()
  drawn <- list(sheets = unique(canvas$sheets), marks = canvas$marks)
  canvas$sheets <- canvas$marks <- NULL
  drawn
}
