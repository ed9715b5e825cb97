# Serves pykit's own calls: one function of some files in r_scripts/, on plain values.

sourced <- new.env()

# The functions of some files, sourced once into an environment of their own.
functions_of <- function(files) {
  key <- paste(files, collapse = "\n")
  if (is.null(sourced[[key]])) {
    functions <- new.env(parent = globalenv())
    for (file in files) sys.source(file.path(scripts, paste0(file, ".R")), envir = functions)
    sourced[[key]] <- functions
  }
  sourced[[key]]
}

call_function <- function(request) {
  called <- get(request$name, envir = functions_of(request$files), mode = "function")
  # Passed by name, so that code which deparses its call never prints the data.
  symbols <- lapply(setNames(nm = names(request$arguments)), as.name)
  do.call(called, symbols, envir = list2env(request$arguments, parent = globalenv()))
}

respond <- function(request, reply) {
  warnings <- character()
  outcome <- tryCatch(
    withCallingHandlers(
      list(value = call_function(read_value(request))),
      warning = function(condition) {
        warnings <<- c(warnings, conditionMessage(condition))
        tryInvokeRestart("muffleWarning")
      },
      message = function(condition) tryInvokeRestart("muffleMessage")
    ),
    error = function(condition) list(error = conditionMessage(condition))
  )
  write_value(c(outcome, list(warnings = unique(warnings))), reply, describe = NULL)
}
