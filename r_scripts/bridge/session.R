# Serves pk.r: the user's own code, in the global environment.

# As the table in pykit/bridge/values/own_types.py.
own_classes <- c("owin", "ppp", "im", "dist", "hclust", "kmeans")
kept <- new.env()
state <- list2env(list(handles = 0, last = NULL))

if (Sys.getlocale("LC_CTYPE") %in% c("C", "POSIX")) quietly(Sys.setlocale("LC_CTYPE", "C.UTF-8"))

if (nzchar(Sys.getenv("PYKIT_DIVERTED_PATHS"))) {
  sys.source(file.path(scripts, "bridge", "paths.R"), environment())
  with(read_value(Sys.getenv("PYKIT_DIVERTED_PATHS")), divert_paths(root, unlist(changed), scratch))
}

handle_key <- function(number) sprintf("%.0f", number)

# An object stays here under a number. Python gets its class and names, and asks for the rest.
keep <- function(x) {
  state$handles <- state$handles + 1
  kept[[handle_key(state$handles)]] <- list(x)
  whole <- any(oldClass(x) %in% own_classes)
  outline <- list(class = as.vector(class(x)), names = as.character(part_names(x)))
  list(handle = state$handles, instead = if (!whole) outline)
}

part_names <- function(x) {
  if (is.environment(x)) {
    ls(as.environment(x))
  } else if (isS4(x)) {
    quietly(methods::slotNames(x))
  } else if (is.pairlist(x)) {
    names(x)
  } else {
    attr(x, "names", exact = TRUE)
  }
}

part_of <- function(x, key) {
  if (is.environment(x)) {
    get(key, as.environment(x))
  } else if (isS4(x) && is.character(key)) {
    methods::slot(x, key)
  } else {
    if (is.numeric(key)) key <- key %% length(unclass(x)) + 1
    .subset2(x, key)
  }
}

# Each takes the request's `arguments`.
actions <- list(
  run = function(...) state$last <- run_code(...),
  call = function(...) state$last <- call_function(...),
  data = function(...) state$last <- data_set(...),
  last = function() state$last,
  variable = variable,
  same = function(x) x,
  part = part_of,
  size = function(x) length(unclass(x)),
  attributes = function(x) attributes_of(x, typeof(x)),
  estimates = estimates_of,
  print = function(x) paste(utils::capture.output(invisible(print_as_user(x))), collapse = "\n")
)

# With the stream at `seed`, if there is one; the session's own stream is then put back.
with_seed <- function(seed, expression) {
  if (is.null(seed)) {
    return(expression)
  }
  before <- globalenv()$.Random.seed
  kinds <- RNGkind()
  on.exit({
    state$seed <- globalenv()$.Random.seed
    if (is.null(before)) {
      suppressWarnings(do.call(RNGkind, as.list(kinds)))
      rm(".Random.seed", envir = globalenv())
    } else {
      assign(".Random.seed", before, globalenv())
    }
  })
  assign(".Random.seed", seed, globalenv())
  expression
}

# The message, after the function that R blames unless that is one of the session's own.
worded <- function(condition) {
  call <- conditionCall(condition)
  head <- if (is.call(call) && !is.function(call[[1]])) deparse(call[[1]])[1] else "eval"
  own <- head %in% c("eval", "doTryCatch", "withCallingHandlers", "parse", "get", ls(environment(worded)))
  paste0(if (!own) paste0("in ", head, "(): "), paste(conditionMessage(condition), collapse = " "))
}

respond <- function(request_file, reply_file) {
  request <- NULL
  warnings <- character()
  state$seed <- NULL
  outcome <- tryCatch(
    withCallingHandlers(
      {
        request <- read_value(request_file, function(number) kept[[handle_key(number)]][[1]])
        rm(list = handle_key(request$released), envir = kept)
        setwd(request$folder)
        list(value = with_seed(
          request$seed, do.call(actions[[request$action]], request$arguments, quote = TRUE)
        ))
      },
      warning = function(condition) {
        if (getOption("warn") %in% 0:1) {
          warnings <<- c(warnings, worded(condition))
          tryInvokeRestart("muffleWarning")
        }
      }
    ),
    error = function(condition) {
      list(error = worded(condition), lacking = lacking_packages(condition, request$arguments$code))
    }
  )
  notes <- list(warnings = unique(warnings), seed = state$seed, pages = quietly(drawn_pages()))
  write_value(c(outcome, notes), reply_file, if (isTRUE(request$whole)) describe_object else keep)
}
