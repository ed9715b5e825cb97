# Running a script one top-level statement at a time, with a line of JSON for each event.

note <- function(event, ...) {
  line <- json(list(event = event, ...))
  events <- file(file.path(job$folder, "events.jsonl"), "ab")
  on.exit(close(events))
  writeLines(line, events, useBytes = TRUE)
}

note_meanings <- function() {
  state <- list(search(), seen$names)
  if (identical(state, seen$meanings)) return()
  seen$meanings <- state
  data <- lapply(data_named(seen$names), function(set) set$package)
  note("meanings", functions = functions_named(seen$names), data = data)
}

# A package's data set is kept when a statement first names it.
note_data <- function(code) {
  wanted <- setdiff(names_in(code), c(seen$data, names(globalenv())))
  found <- data_named(wanted)
  seen$data <- c(seen$data, names(found))
  if (length(found)) note("data", values = lapply(found, function(set) keep(set$value)))
}

sourced_file <- function(code) {
  plain <- is.call(code) && identical(code[[1]], quote(source)) && length(code) > 1 &&
    all(names(code)[-(1:2)] %in% "encoding") && !exists("source", globalenv(), inherits = FALSE)
  path <- if (plain) tryCatch(eval(code[[2]], globalenv()), error = function(e) NULL)
  if (is.character(path) && length(path) == 1 && file.exists(path)) normalizePath(path)
}

# FALSE if the script stops here.
run_file <- function(path, name, prints) {
  script <- parse_script(path, name)
  seen$names <- union(seen$names, names_in(script$code))
  note("file", file = name, comments = script$comments, missing = as.list(missing_packages(script$code)))
  for (i in seq_along(script$code)) {
    code <- script$code[[i]]
    place <- script$places[[i]]
    sourced <- sourced_file(code)
    note_meanings()
    note_data(code)
    note(
      "statement",
      file = name, line = place[[1]], last_line = place[[3]], syntax = syntax(code),
      text = paste(as.character(place), collapse = "\n"), sources = sourced
    )
    if (!(if (is.null(sourced)) run_statement(code, prints) else run_file(sourced, sourced, FALSE))) {
      return(FALSE)
    }
  }
  if (!is.null(script$error)) note("syntax error", file = name, message = conditionMessage(script$error))
  is.null(script$error)
}

run_compiled <- function(code) {
  compiler::enableJIT(script_jit)
  on.exit(script_jit <<- compiler::enableJIT(0))
  withVisible(eval(code, globalenv()))
}

run_statement <- function(code, prints) {
  seen$shown <- seen$summaries <- list()
  seen$tabled <- seen$sink <- NULL
  keep_stand_ins_ahead()
  start <- output_position()
  folder <- getwd()
  packages <- .packages()
  began <- proc.time()[["elapsed"]]
  visible <- FALSE
  error <- tryCatch(
    withCallingHandlers(
      {
        result <- run_compiled(with_sink_heard(code))
        seconds <- proc.time()[["elapsed"]] - began
        assign(".Last.value", result$value, STAND_INS)
        visible <- prints && result$visible && !assigns_in_table(code)
        if (glimpses(code)) seen$shown <- list(list(keep(result$value), start, output_position()))
        if (visible) show_value(result$value, eval(quote(base::print(x)), list(x = result$value), globalenv()))
        NULL
      },
      warning = function(w) {
        if (getOption("warn") < 2 && !is.null(findRestart("muffleWarning"))) {
          if (getOption("warn") >= 0) message("Warning: ", conditionMessage(w))
          invokeRestart("muffleWarning")
        }
      }
    ),
    error = identity
  )
  if (!is.null(error)) {
    goes_on <- !is.null(getOption("error"))
    drawn_since()
    message("Error: ", conditionMessage(error))
    package <- if (inherits(error, "packageNotFoundError")) error$package
    note("error", message = conditionMessage(error)[1], goes_on = goes_on, package = package, diverted = sink.number() > 0)
    return(goes_on)
  }
  end <- output_position()
  drawn <- drawn_since()
  note(
    "done",
    seconds = seconds, visible = visible, output = list(start, end), shown = seen$shown,
    sheets = as.list(drawn$sheets), marks = if (length(drawn$marks)) keep(drawn$marks),
    stream = changed_stream(), assigned = changed_variables(code), written = written_files(names_in(code)),
    attaches = as.list(rev(setdiff(.packages(), packages))),
    diverted = sink.number() > 0, sink = seen$sink, project = if (isNamespaceLoaded("here")) list(here::here(), folder),
    folder = if (!identical(getwd(), folder)) getwd()
  )
  TRUE
}

record_script <- function() {
  attach_stand_ins()
  watch_layouts()
  start_plots(job$plots)
  # An unseeded script starts from a state that its port can start from too.
  if (is.null(globalenv()$.Random.seed)) set.seed(NULL)
  seen$variables <- mget(setdiff(names(globalenv()), ".Random.seed"), globalenv())
  seen$files <- file_states()
  note("start", r = as.character(getRversion()), stream = changed_stream(), collation = Sys.getlocale("LC_COLLATE"))
  lead_paths(note_path, own = job$folder)
  finished <- run_file(job$runnable, job$script, TRUE)
  grDevices::graphics.off()
  note("end")
  if (!finished) quit(status = 1)
}
