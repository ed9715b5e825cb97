# Rscript compare.R JOB: runs a script for `pykit compare` and saves its variables, with the line at
# which each last changed. The workspace is left to the script.
local(envir = new.env(parent = asNamespace("stats")), {
  here <- dirname(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)[[1]]))
  bridge <- file.path(gsub("~+~", " ", here, fixed = TRUE), "..", "bridge")
  for (part in list.files(bridge, "^(values|.*estimates)[.]R$", full.names = TRUE)) {
    sys.source(part, environment())
  }
  job <- read_value(commandArgs(trailingOnly = TRUE)[[1]])
  script_file <- job$script
  script_arguments <- unlist(job$arguments)
  sys.source(file.path(gsub("~+~", " ", here, fixed = TRUE), "..", "recorder", "arguments.R"), environment())
  empty <- structure(list(), names = character())
  variables <- empty
  facts <- list(
    version = format(getRversion()), failure = "", lines = empty, part_lines = empty,
    counters = list(), statements = list(), random_line = 0L, unseeded_line = 0L
  )
  line <- 0L
  seeded <- FALSE
  # With no state, compiled code such as sf's would make one without drawing from it.
  if (length(job$state)) assign(".Random.seed", job$state, globalenv()) else set.seed(NULL)
  stream <- globalenv()$.Random.seed

  note_draws <- function() {
    if (is.null(globalenv()$.Random.seed)) assign(".Random.seed", stream, globalenv())
    if (!identical(stream, globalenv()$.Random.seed)) {
      if (!facts$random_line) facts$random_line <<- line
      if (!seeded && !facts$unseeded_line) facts$unseeded_line <<- line
    }
    stream <<- globalenv()$.Random.seed
  }
  stop_early <- function(save = "default", status = 0, ...) {
    if (status != 0) stop("it quit with status ", status, call. = FALSE)
    invokeRestart("finish")
  }
  # The script finds these before base R's own.
  masks <- attach(name = "pykit:compare", warn.conflicts = FALSE, list(
    quit = stop_early, q = stop_early,
    View = function(...) invisible(), install.packages = function(...) invisible(),
    commandArgs = commandArgs,
    set.seed = function(...) {
      note_draws()
      seeded <<- TRUE
      base::set.seed(...)
    },
    # To the copy of the folder, if there is one; nowhere if it is on its author's machine.
    setwd = function(dir) {
      if (!isTRUE(try(dir.exists(dir), silent = TRUE))) {
        return(invisible(getwd()))
      }
      copied <- paste0(job$copies, normalizePath(dir))
      base::setwd(if (dir.exists(copied)) copied else dir)
    }
  ))
  options(device = function(...) grDevices::pdf(NULL))

  # Gives the variables that changed; of a frame, the columns.
  note_changes <- function() {
    now <- mget(ls(globalenv()), globalenv())
    changed <- character()
    for (name in names(now)) {
      value <- now[[name]]
      before <- variables[[name]]
      if (name %in% names(variables) && identical(value, before)) next
      facts$lines[[name]] <<- line
      lines <- empty
      for (part in if (is.data.frame(value)) setdiff(names(value), c("", NA))) {
        same <- is.data.frame(before) && identical(.subset2(value, part), .subset2(before, part))
        lines[[part]] <- if (same) facts$part_lines[[name]][[part]] else line
        if (!same && !is_copied(.subset2(value, part), part)) changed <- c(changed, part)
      }
      facts$part_lines[[name]] <<- lines
      if (!is.data.frame(value)) changed <- c(changed, name)
    }
    variables <<- now
    changed
  }

  is_copied <- function(column, name) {
    any(vapply(variables, function(x) is.data.frame(x) && identical(.subset2(x, name), column), NA))
  }

  # The variables of the loops that are outside functions.
  counters <- function(code) {
    if (!is.call(code) || identical(code[[1]], as.name("function"))) {
      return(NULL)
    }
    own <- if (identical(code[[1]], as.name("for"))) as.character(code[[2]])
    c(own, unlist(lapply(Filter(is.call, as.list(code)), counters)))
  }

  run_statement <- function(code) {
    shown <- withVisible(eval(code, globalenv()))
    assign(".Last.value", shown$value, masks)
    if (shown$visible) print_as_user(shown$value)
  }

  run_script <- function() {
    script <- parse(job$code, keep.source = TRUE)
    for (i in seq_along(script)) {
      place <- attr(script, "srcref")[[i]]
      line <<- place[[1]]
      # With options(error = ), R goes on after an error.
      if (is.null(getOption("error"))) run_statement(script[[i]]) else try(run_statement(script[[i]]))
      facts$statements[[i]] <<- list(
        line = line, code = paste(as.character(place), collapse = "\n"),
        names = as.list(unique(all.names(script[i]))), changed = as.list(note_changes())
      )
      assigned <- names(Filter(function(at) at == line, facts$lines))
      facts$counters <<- as.list(c(setdiff(unlist(facts$counters), assigned), counters(script[[i]])))
      note_draws()
    }
  }
  tryCatch(withRestarts(run_script(), finish = note_changes), error = function(e) {
    reason <- conditionMessage(e)
    # A syntax error starts with the file's path, which R cuts short if it is long.
    if (!line) reason <- sub("^.*?:(?=[0-9]+:[0-9]+:)", "line ", reason, perl = TRUE)
    facts$failure <<- paste0(if (line) paste0("line ", line, ": "), reason)
  })
  closeAllConnections()
  grDevices::graphics.off()

  variables <- variables[order(as.integer(unlist(facts$lines[names(variables)])))]
  if (nzchar(facts$failure)) variables <- empty
  drawn <- vapply(variables, inherits, NA, c(drawn_classes, "connection", "grob", "theme"))
  variables[drawn] <- list(quote(no_data))
  write_value(variables, file.path(job$folder, "variables"), function(x) {
    list(estimates = estimates_of(x))
  })
  write_value(facts, file.path(job$folder, "facts"))
})
