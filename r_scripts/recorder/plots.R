# What each statement draws, read from the graphics engine's display list.

SETTINGS <- c("C_par", "C_layout", "C_strWidth", "C_strHeight", "palette", "palette2", "probe")
FRAMING <- c("C_box", "C_clip", "C_plot_new")
MOST_MARKS <- 2000L
# The display list does not say what a mark is part of, so these functions leave notes in it.
NOTED <- list(
  graphics = c("legend", "grid", "rug", "title", "axis.Date", "axis.POSIXct", "symbols", "rect", "polygon"),
  stats = c("plot.stepfun", "rect.hclust")
)

canvas <- new.env()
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
    follow_device()
    if (graphics::par("page")) turn_page()
  })
  setHook("plot.new", function() leave_note("panel", script_call()))
  setHook("before.grid.newpage", function() {
    follow_device()
    turn_page()
  })
  for (package in names(NOTED)) for (name in NOTED[[package]]) note_calls(package, name)
  # The number of the next device is of no interest, though R would print it.
  surround("grDevices", "dev.off", function(by_script) harvest(), forget_closed, shown = FALSE)
  surround("grDevices", "dev.copy", function(by_script) touch_sheet(), function() {
    current_device()
    canvas$devices[[device_key()]]$seen <- length(display_list())
  })
}

# Has `before` and `after` called around a function of R's, whoever calls it.
surround <- function(package, name, before, after, shown = TRUE) {
  home <- asNamespace(package)
  outer <- function(...) {
    before(identical(topenv(parent.frame()), globalenv()))
    on.exit(after())
    call <- as.call(c(original, as.list(sys.call())[-1]))
    if (shown) eval(call, parent.frame()) else invisible(eval(call, parent.frame()))
  }
  # spatstat passes on only the arguments that a function lists.
  formals(outer) <- formals(home[[name]])
  parts <- list(original = home[[name]], before = before, after = after, shown = shown)
  environment(outer) <- list2env(parts, parent = home)
  attached <- if (package %in% .packages()) as.environment(paste0("package:", package))
  for (place in c(home, attached, parent.env(asNamespace("stats")))) {
    if (identical(place[[name]], parts$original)) {
      unlockBinding(name, place)
      assign(name, outer, place)
      lockBinding(name, place)
    }
  }
}

note_calls <- function(package, name) {
  force(name)
  surround(
    package, name, function(by_script) leave_note("begin", list(name, by_script)),
    function() leave_note("end", list(name))
  )
}

leave_note <- function(routine, arguments) {
  if (grDevices::dev.cur() == 1) return()
  grDevices::recordGraphics(invisible(), list(pykit = routine, arguments = arguments), baseenv())
}

# The functions that lead from the script's own call to a new panel, that call's argument names,
# and for corrplot its matrix.
script_call <- function() {
  frames <- sys.frames()
  calls <- sys.calls()
  parents <- sys.parents()
  own <- function(frame) frame == 0 || identical(topenv(frames[[frame]]), globalenv())
  heads <- vapply(calls, function(call) {
    if (is.function(call[[1]])) "" else utils::tail(as.character(call[[1]]), 1)
  }, "")
  made <- which(vapply(parents, own, NA) & !vapply(seq_along(frames), own, NA))
  # A method is called from the same frame as its generic, and a formula's method calls on from there.
  drawing <- made[vapply(made, function(i) package_of(sys.function(i)) != "base", NA) | heads[made] == "plot"]
  first <- c(drawing, length(calls))[[1]]
  matrix <- if ("corrplot" %in% heads) frames[[max(which(heads == "corrplot"))]]$corr
  list(heads[first:length(heads)], as.character(names(calls[[first]])), matrix, dim(matrix))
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

# What was drawn on one device comes before what is drawn on the next.
follow_device <- function() {
  if (grDevices::dev.cur() == 1) grDevices::dev.new()
  now <- grDevices::dev.cur()
  if (isTRUE(canvas$last != now) && canvas$last %in% grDevices::dev.list()) {
    grDevices::dev.set(canvas$last)
    harvest()
    grDevices::dev.set(now)
  }
  canvas$last <- now
  current_device()
}

forget_closed <- function() {
  for (key in setdiff(names(canvas$devices), grDevices::dev.list())) {
    canvas$sheets <- c(canvas$sheets, canvas$devices[[key]]$file)
    canvas$devices[[key]] <- NULL
  }
}

sheet_of <- function(device) {
  if (is.null(device$file)) sprintf(device$pattern, max(device$page, 1L)) else device$file
}

touch_sheet <- function() {
  harvest()
  if (grDevices::dev.cur() > 1) canvas$sheets <- c(canvas$sheets, sheet_of(current_device()))
}

turn_page <- function() {
  leave_note("probe", list())
  if (!"probe" %in% harvest()) renew_device()
  device <- current_device()
  device$page <- device$page + 1L
  device$seen <- 0L
  canvas$devices[[device_key()]] <- device
}

# After an error in drawing that was caught, a device keeps no display list.
renew_device <- function() {
  if (!is.null(current_device()$file)) return()
  shape <- graphics::par("mfrow")
  grDevices::dev.off()
  grDevices::dev.new()
  graphics::par(mfrow = shape)
}

display_list <- function() tryCatch(as.list(grDevices::recordPlot()[[1]]), error = function(e) list())

add_mark <- function(routine) {
  canvas$marks <- c(canvas$marks, list(list(routine = routine, arguments = list())))
}

# Takes in what is new on the current device, and gives its routines.
# What the recorder cannot read must not stop the script. Such a plot stays in R.
harvest <- function() {
  tryCatch(read_new_steps(), error = function(e) {
    canvas$sheets <- c(canvas$sheets, sheet_of(current_device()))
    add_mark("C_unreadable")
    "other"
  })
}

read_new_steps <- function() {
  if (grDevices::dev.cur() == 1) return()
  device <- current_device()
  steps <- display_list()
  fresh <- lapply(steps[seq_along(steps) > device$seen], function(step) as.list(step[[2]]))
  canvas$devices[[device_key()]]$seen <- length(steps)
  routines <- vapply(fresh, routine_of, "")
  # Settings on the default device outlast the page, so they belong to no sheet.
  overlays <- vapply(fresh[routines == "C_par"], function(step) isTRUE(step[[2]][["new"]]), NA)
  draws <- any(overlays) || !all(routines %in% c(SETTINGS, "begin", "end"))
  if (draws || (length(fresh) && !is.null(device$file))) {
    canvas$sheets <- c(canvas$sheets, sheet_of(device))
  }
  kept <- which(!routines %in% c(SETTINGS, FRAMING))
  kept <- kept[routines[kept] != "other" | !duplicated(routines[kept])]
  room <- max(MOST_MARKS - length(canvas$marks), 0L)
  marks <- Map(mark_of, routines[utils::head(kept, room)], fresh[utils::head(kept, room)], USE.NAMES = FALSE)
  cut <- length(kept) > room && length(canvas$marks) <= MOST_MARKS
  canvas$marks <- c(canvas$marks, marks)
  if (cut) add_mark("more")
  routines
}

routine_of <- function(step) {
  if (length(step) && is.list(step[[1]]) && is.character(step[[1]]$name)) return(step[[1]]$name)
  if (length(step) > 1 && is.list(step[[2]]) && is.character(step[[2]][["pykit"]])) step[[2]]$pykit else "other"
}

# A routine with its arguments in their places. A formula, as in a label, becomes NA.
mark_of <- function(routine, step) {
  plain <- function(x) {
    if (is.list(x)) return(unname(lapply(unclass(x), plain)))
    if (is.atomic(x)) as.vector(unclass(x)) else if (is.expression(x)) rep(NA, length(x)) else if (is.language(x)) NA
  }
  arguments <- if (startsWith(routine, "C_")) step[-1] else if (routine != "other" && length(step) > 1) step[[2]]$arguments
  for (at in COLOURS[[routine]]) arguments[at] <- list(colour_codes(arguments[[at]]))
  for (at in LABELS[[routine]]) {
    label <- arguments[[at]]
    if (is.numeric(label) || is.factor(label)) arguments[[at]] <- as.character(label)
  }
  list(routine = routine, arguments = plain(as.list(arguments)))
}

COLOURS <- list(C_plotXY = 5:6, C_rect = 5L, C_segments = 5L, C_arrows = 8L, C_text = 8L)
LABELS <- list(C_text = 2L, C_mtext = 1L, C_title = 1:4)

# A number for each colour, and NA for one that cannot be seen.
colour_codes <- function(colours) {
  if (is.factor(colours)) colours <- as.integer(colours)
  if (!is.atomic(colours) || !length(colours)) return(0)
  distinct <- unique(as.vector(colours))
  parts <- tryCatch(grDevices::col2rgb(replace(distinct, distinct %in% list(0, "0", FALSE), NA), TRUE), error = function(e) NULL)
  if (is.null(parts)) return(match(colours, distinct))
  ifelse(parts[4, ] > 0, colSums(parts * 256^(0:3)), NA)[match(colours, distinct)]
}

# The sheets that the last statement touched, and its marks.
drawn_since <- function() {
  forget_closed()
  harvest()
  drawn <- list(sheets = unique(canvas$sheets), marks = canvas$marks)
  canvas$sheets <- canvas$marks <- NULL
  drawn
}
