# What the worker needs on R's side: calling a function safely, and building R's own types.

sourced <- new.env()

# The functions of some files, sourced once into an environment of their own.
functions_of <- function(paths) {
  key <- paste(paths, collapse = "\n")
  if (is.null(sourced[[key]])) {
    functions <- new.env(parent = globalenv())
    for (path in paths) sys.source(path, envir = functions)
    sourced[[key]] <- functions
  }
  sourced[[key]]
}

# Warnings are collected here because an embedded R would drop them.
guarded_call <- function(paths, name, arguments) {
  warnings <- character()
  error <- NULL
  # Passed by name, so that code which deparses its call never prints the data.
  symbols <- lapply(stats::setNames(nm = names(arguments)), as.name)
  value <- tryCatch(
    withCallingHandlers(
      {
        called <- get(name, envir = functions_of(paths), mode = "function")
        do.call(called, symbols, envir = list2env(arguments, parent = globalenv()))
      },
      warning = function(condition) {
        warnings <<- c(warnings, conditionMessage(condition))
        invokeRestart("muffleWarning")
      },
      message = function(condition) invokeRestart("muffleMessage")
    ),
    error = function(condition) {
      error <<- conditionMessage(condition)
      NULL
    }
  )
  list(value = value, warnings = unique(warnings), error = error)
}

as_frame <- function(columns) list2DF(columns)

as_factor <- function(codes, levels, ordered) {
  structure(codes, levels = levels, class = c(if (ordered) "ordered", "factor"))
}

# R's version, its Rscript, and the version of each package (NA where it is missing).
installation <- function(packages) {
  version_of <- function(package) {
    found <- nzchar(system.file(package = package))
    if (found) utils::packageDescription(package, fields = "Version") else NA_character_
  }
  list(
    r = as.character(getRversion()),
    rscript = file.path(R.home("bin"), "Rscript"),
    versions = vapply(packages, version_of, "", USE.NAMES = FALSE)
  )
}

load_packages <- function(packages) {
  for (package in packages) loadNamespace(package)
  NULL
}
