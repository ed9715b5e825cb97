# What a statement changes: variables, printed output, files and the random state.

STAND_INS <- "pykit:recorder"
MOST_SHOWN <- 100L
LARGE_TABLE <- 2e5
MOST_WATCHED_ALWAYS <- 500L
MOST_BYTES_COPIED <- 50 * 2^20
WRITERS <- "write|save|sink|cat|dev\\.off|close|file|dput|dump|export|source"

seen <- new.env()
seen$kept <- 0L
seen$variables <- seen$columns <- list()

keep <- function(value) {
  force(value)
  seen$kept <- seen$kept + 1L
  path <- file.path(job$folder, "values", seen$kept)
  # A value that cannot be written is, to Python, one that only R can hold.
  tryCatch(write_value(value, path), error = function(e) write_value(emptyenv(), path, NULL))
  seen$kept
}

# A large table is kept column by column, so that changing one does not store the others again.
keep_variable <- function(value, name) {
  if (!is.data.frame(value) || isS4(value) || prod(dim(value)) < LARGE_TABLE) return(keep(value))
  columns <- unclass(value)
  attributes(columns) <- NULL
  before <- seen$columns[[name]]
  numbers <- vapply(columns, function(column) {
    same <- Position(function(old) identical(old, column), before$columns)
    if (is.na(same)) keep(column) else before$numbers[[same]]
  }, 0L)
  seen$columns[[name]] <- list(columns = columns, numbers = numbers)
  outline <- vector("list", length(columns))
  attributes(outline) <- c(attributes_of(value, "list"), list(pykit.columns = numbers))
  keep(outline)
}

counters_in <- function(code) {
  if (!is.call(code)) return(NULL)
  own <- if (identical(code[[1]], quote(`for`))) as.character(code[[2]])
  c(own, unlist(lapply(as.list(code), counters_in), use.names = FALSE))
}

changed_variables <- function(code = NULL) {
  now <- mget(setdiff(names(globalenv()), ".Random.seed"), globalenv())
  before <- seen$variables
  seen$variables <- now
  # An untouched variable is the same object, which identical() sees at once.
  same <- vapply(names(now), function(name) {
    name %in% names(before) && identical(now[[name]], before[[name]], ignore.srcref = FALSE)
  }, NA)
  # A loop over nothing sets its counter to NULL, and Python leaves it be.
  same[intersect(counters_in(code), names(Filter(is.null, now)))] <- TRUE
  # A data.table is changed in place, so only a copy shows what it was.
  for (name in names(now)[vapply(now, inherits, NA, "data.table")]) {
    seen$variables[[name]] <- if (same[[name]]) before[[name]] else unserialize(serialize(now[[name]], NULL))
  }
  Map(keep_variable, seen$variables[!same], names(now)[!same])
}

changed_stream <- function() {
  before <- seen$stream
  # After rm(list = ls(all = TRUE)) R would take a seed from the clock, which no port could follow.
  if (is.null(globalenv()$.Random.seed)) assign(".Random.seed", before, globalenv())
  seen$stream <- globalenv()$.Random.seed
  if (!identical(before, seen$stream)) as.list(seen$stream)
}

output_position <- function() {
  flush(stdout())
  file.size(job$output)
}

# What a statement of its own sends to a file is recorded as output too.
with_sink_heard <- function(code) {
  opens <- is.call(code) && identical(code[[1]], quote(sink)) && sink.number() == 0
  if (!opens || !identical(get("sink", globalenv(), mode = "function"), base::sink)) return(code)
  code[[1]] <- function(file = NULL, append = FALSE, type = c("output", "message"), split = FALSE) {
    heard <- is.character(file) && match.arg(type) == "output"
    base::sink(file, append, type, split || heard)
    if (heard) seen$sink <- list(path = normalizePath(file), split = as.logical(split))
    invisible()
  }
  code
}

# Prints a value, and notes it with the stretch of output that shows it.
show_value <- function(value, printing) {
  if (isTRUE(seen$printing) || length(seen$shown) > MOST_SHOWN || Sys.getpid() != seen$process) {
    return(invisible(printing))
  }
  force(value)
  # What the script's own method prints is judged as text.
  if (is.object(value) && any(paste0("print.", oldClass(value)) %in% names(globalenv()))) return(invisible(printing))
  seen$printing <- TRUE
  on.exit(seen$printing <- FALSE)
  start <- output_position()
  printing
  seen$shown[[length(seen$shown) + 1L]] <- list(keep(values_shown(value)), start, output_position())
  invisible(printing)
}

# The script finds these before base R's own. Packages do not.
attach_stand_ins <- function() {
  seen$process <- Sys.getpid()
  skipped <- function(...) invisible()
  printing <- eval(
    bquote(function(x, ...) get("print", parent.env(as.environment(.(STAND_INS))), mode = "function")(x, ...)),
    globalenv() # where the script's own methods are
  )
  attach(name = STAND_INS, warn.conflicts = FALSE, list(
    .conflicts.OK = TRUE,
    print = function(x, ...) show_value(force(x), printing(x, ...)),
    show = function(object) show_value(force(object), methods::show(object)),
    str = function(object, ...) show_value(force(object), utils::str(object, ...)),
    setwd = function(dir) if (isTRUE(try(dir.exists(dir), silent = TRUE))) base::setwd(dir) else skipped(),
    install.packages = skipped, View = skipped, `?` = skipped, help = skipped, commandArgs = commandArgs
  ))
}

# Matrix, and each package that attaches it, puts a print of its own before the recorder's.
keep_stand_ins_ahead <- function() {
  ahead <- search()[seq_len(match(STAND_INS, search(), 1L) - 1L)]
  masking <- Position(function(name) startsWith(name, "package:") && exists("print", name, inherits = FALSE), ahead)
  if (!is.na(masking)) {
    attach(detach(STAND_INS, character.only = TRUE), masking, STAND_INS, warn.conflicts = FALSE)
  }
}

# A file outside the watched places is watched from its first use, and kept as it then is.
note_path <- function(path, changes) {
  if (path %in% seen$paths || dir.exists(path)) return(NULL)
  seen$paths <- c(seen$paths, path)
  existed <- file.exists(path)
  outside <- !is_within(path, job$watched)
  if (outside) {
    seen$elsewhere <- c(seen$elsewhere, path)
    if (existed) seen$files <- c(seen$files, file_states(path))
  }
  copied <- outside && existed && isTRUE(file.size(path) > 0 && file.size(path) <= MOST_BYTES_COPIED)
  note("path", path = path, changes = changes, existed = existed, outside = outside, before = if (copied) keep_file(path))
  NULL
}

# A listed file may be a dead link, or another program's and gone by now.
keep_file <- function(path) {
  seen$kept <- seen$kept + 1L
  if (suppressWarnings(file.copy(path, file.path(job$folder, "values", seen$kept)))) seen$kept
}

file_states <- function(places = c(job$watched, seen$elsewhere)) {
  inside <- list.files(places, recursive = TRUE, full.names = TRUE)
  paths <- unique(c(inside, places[utils::file_test("-f", places)]))
  states <- file.info(paths, extra_cols = FALSE)
  stats::setNames(sprintf("%.0f %.6f", states$size, as.numeric(states$mtime)), paths)
}

# Each file written since the last look, with a copy of it as it now is.
written_files <- function(called) {
  before <- seen$files
  if (length(before) > MOST_WATCHED_ALWAYS && !any(grepl(WRITERS, called))) return(NULL)
  now <- seen$files <- file_states()
  paths <- names(now)[is.na(before[names(now)]) | now != before[names(now)]]
  paths <- paths[!(duplicated(normalizePath(paths, mustWork = FALSE)) & paths %in% seen$elsewhere)]
  Filter(Negate(is.null), lapply(stats::setNames(nm = paths), keep_file))
}
