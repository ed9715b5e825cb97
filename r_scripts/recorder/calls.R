# Tracing the functions that pykit has a twin for, and reporting how the script ends.

running <- NULL
last_result <- NULL
script_variables <- character()
method_suffix <- "[.](default|partition|clara|kde|ppp|quadratcount)$"

random_state <- function() get0(".Random.seed", globalenv(), inherits = FALSE)

frame_number <- function(frame) match(TRUE, vapply(sys.frames(), identical, NA, frame))

# Calls that a package makes for its own ends, such as scale() inside prcomp(), are not the
# script's. A function that the script hands to sapply() and its kin is called by another name.
is_scripts_call <- function(number, name) {
  caller <- sys.parents()[number]
  if (caller == 0L || caller >= number || !isNamespace(topenv(sys.frame(caller)))) return(TRUE)
  called <- called_name(number)
  !is.na(called) && !called %in% c(name, sub(method_suffix, "", name))
}

# Arguments may draw random numbers, so they are read in the order in which the function is seen to
# read them. This lists the functions for which that is not the order of the parameters.
read_first <- list(
  dist = "method",
  hclust = "method",
  kmeans = c("x", "algorithm", "centers", "nstart"),
  pam = c("x", "stand", "metric"),
  clara = c("x", "k", "sampsize", "samples"),
  dbscan = c("x", "minPts"),
  classIntervals = c("var", "style"),
  kde = c("x", "w", "eval.points"),
  density.ppp = c("x", "sigma", "adjust"),
  densityfun.ppp = c("X", "weights")
)

supplied_arguments <- function(frame, definition, first) {
  values <- list()
  code <- list()
  parameters <- names(formals(definition))
  for (name in union(intersect(first, parameters), parameters)) {
    symbol <- as.name(name)
    if (name == "...") {
      values <- c(values, eval(quote(list(...)), frame))
      code <- c(code, as.list(eval(quote(substitute(list(...))), frame))[-1])
    } else if (!eval(as.call(list(missing, symbol)), frame)) {
      values[name] <- list(eval(symbol, frame))
      code[name] <- list(eval(call("substitute", symbol), frame))
    }
  }
  unnamed <- if (is.null(names(values))) seq_along(values) else which(!nzchar(names(values)))
  names(values)[unnamed] <- paste0("..", seq_along(unnamed))
  list(values = values, code = code)
}

# What the script calls this value: inside a function, its own name is only a parameter's.
variable_holding <- function(value, code) {
  holds <- function(name) identical(get0(name, globalenv(), inherits = FALSE), value)
  own <- if (is.name(code)) as.character(code)
  if (is.list(value) || length(value) > 1L) {
    own <- c(Filter(holds, c(intersect(own, script_variables), script_variables)), own)
  }
  c(own, NA_character_)[1]
}

enter <- function(twin, frame) {
  if (!is.null(running) && !is.na(frame_number(running$frame))) return()
  number <- frame_number(frame)
  if (!is_scripts_call(number, twin[2])) return()
  # R stops tracing inside a tracer, but the arguments may hold calls of their own.
  tracingState(TRUE)
  arguments <- supplied_arguments(frame, sys.function(number), read_first[[twin[2]]])
  tracingState(FALSE)

  site <- find_site(number, twin)
  count <- calls_made(site, twin) + 1L
  assign(site_key(site, twin), count, envir = calls_at_site)
  if (count == most_calls_a_site + 1L) {
    write_remark(site, "Of the calls at %s, only the first %d were recorded.", most_calls_a_site)
  }
  # R would seed itself from the clock at the first draw; doing that now lets it be saved.
  if (is.null(random_state())) set.seed(NULL)
  running <<- list(
    twin = twin,
    frame = frame,
    definition = sys.function(number),
    site = site,
    arguments = arguments,
    wanted = count <= most_calls_a_site,
    state = random_state(),
    started = Sys.time()
  )
}

# densityfun() returns a function, which is recorded by its values on a lattice and at some points.
probed <- function(f, pattern) {
  frame <- spatstat.geom::Frame(pattern)
  steps <- (1:12 - 0.5) / 12
  lattice <- expand.grid(
    x = frame$xrange[1] + steps * diff(frame$xrange),
    y = frame$yrange[1] + steps * diff(frame$yrange)
  )
  x <- c(lattice$x, utils::head(pattern$x, 100L))
  y <- c(lattice$y, utils::head(pattern$y, 100L))
  inside <- spatstat.geom::inside.owin(x, y, spatstat.geom::Window(pattern))
  list(x = x[inside], y = y[inside], values = as.vector(f(x[inside], y[inside])))
}

leave <- function(frame, result) {
  if (is.null(running) || !identical(running$frame, frame)) return()
  call <- running
  seconds <- as.double(Sys.time()) - as.double(call$started)
  on.exit(running <<- NULL)
  if (!call$wanted || identical(result, quote(pykit.failed))) return()
  # The script must go on even if the recorder cannot.
  last_result <<- tryCatch(
    {
      write_call(call, result, seconds)
      list(result)
    },
    error = function(error) {
      write_remark(call$site, "A call at %s could not be recorded: %s", conditionMessage(error))
      NULL
    }
  )
}

write_remark <- function(site, template, ...) {
  place <- sprintf("line %d of %s", site$line, basename(site$file))
  write_event("remark", text = json_strings(sprintf(template, place, ...)))
}

write_call <- function(call, result, seconds) {
  values <- call$arguments$values
  if (inherits(result, "densityfun")) result <- suppressWarnings(probed(result, values[[1]]))
  drew <- !identical(call$state, random_state())
  piped <- call$site[["piped"]]
  call$site[c("arguments", "piped")] <- NULL
  describe_argument <- function(value, code) {
    if (identical(code, quote(.)) && !is.null(piped)) code <- piped
    json_object(list(
      value = describe(value),
      code = json_strings(short_text(code)),
      variable = json_strings(variable_holding(value, code))
    ))
  }
  write_event(
    "call",
    package = json_strings(call$twin[1]),
    version = json_strings(as.character(getNamespaceVersion(call$twin[1]))),
    name = json_strings(call$twin[2]),
    site = json_object(lapply(call$site, function(v) if (is.numeric(v)) v else json_strings(v))),
    arguments = json_object(Map(describe_argument, values, call$arguments$code)),
    definition = describe(call$definition),
    result = describe(result),
    seconds = json_number(seconds),
    random_kind = json_array(json_strings(RNGkind())),
    random_state = describe(call$state),
    drew = tolower(drew)
  )
}

trace_twin <- function(twin) {
  namespace <- asNamespace(twin[1])
  if (!exists(twin[2], namespace, inherits = FALSE)) return()
  # The recorder is reached through options, so a function that the script saves, or sends to a
  # cluster's workers, runs there as usual.
  suppressMessages(trace(
    twin[2],
    tracer = bquote(getOption("pykit.enter", list)(.(twin), environment())),
    exit = quote(getOption("pykit.leave", list)(environment(), returnValue(quote(pykit.failed)))),
    where = namespace,
    print = FALSE
  ))
}

statement_done <- function(code, value, ...) {
  assigns <- is.call(code) && short_text(code[[1]]) %in% c("<-", "=") && is.name(code[[2]])
  name <- if (assigns) as.character(code[[2]]) else NA_character_
  if (assigns) script_variables <<- union(name, script_variables)
  names_result <- length(last_result) && identical(last_result[[1]], value)
  last_result <<- NULL
  statements_done <<- statements_done + 1L
  write_event(
    "statement",
    number = statements_done,
    result_name = json_strings(if (names_result) name else NA)
  )
  TRUE
}

# An error that nothing caught. The script may still go on: it may only have passed the error to
# message() or warning(), or have set options(error = ) to carry on with the next line.
script_failed <- function(error) {
  only_shown <- called_name(sys.nframe() - 1L) %in% c("signalCondition", "doWithOneRestart")
  skips <- !only_shown && !is.null(getOption("error"))
  frames <- seq_len(sys.nframe() - 1L)
  places <- lapply(frames, function(frame) locate(attr(sys.call(frame), "srcref")))
  places <- c(list(list(file = script, span = running_statement())), Filter(length, places))
  place <- places[[length(places)]]
  write_event(
    "error",
    message = json_strings(conditionMessage(error)[1]),
    file = json_strings(place$file),
    line = if (is.na(place$span[1])) "null" else place$span[1],
    package = json_strings(if (inherits(error, "packageNotFoundError")) error$package else NA),
    skips = tolower(skips)
  )
  starts <- sources[[script]]$spans[1, ]
  if (skips) statements_done <<- max(statements_done, which(starts <= running_statement()[2]))
}

# R runs a copy of a notebook or a re-encoded script, and scripts find their folder by `--file=`.
report_own_path <- function() {
  real <- commandArgs
  unlockBinding("commandArgs", baseenv())
  assign("commandArgs", envir = baseenv(), function(trailingOnly = FALSE) {
    args <- real(trailingOnly)
    if (!trailingOnly) args[match(TRUE, startsWith(args, "--file="))] <- paste0("--file=", own_path)
    args
  })
  lockBinding("commandArgs", baseenv())
}

start_recording <- function() {
  write_event("start", r = json_strings(as.character(getRversion())))
  options(pykit.enter = enter, pykit.leave = leave)
  options(keep.source = TRUE, device = function(...) {
    dir.create(plots, showWarnings = FALSE)
    grDevices::pdf(file.path(plots, sprintf("plots-%d.pdf", length(dir(plots)) + 1L)))
  })
  if (own_path != script) report_own_path()
  add_source(script, readLines(script, warn = FALSE, encoding = "UTF-8"))
  lapply(strsplit(twins, "::", fixed = TRUE), function(twin) {
    setHook(packageEvent(twin[1], "onLoad"), function(...) trace_twin(twin))
    if (isNamespaceLoaded(twin[1])) trace_twin(twin)
  })
  addTaskCallback(statement_done, name = "pykit")
  invisible()
}
