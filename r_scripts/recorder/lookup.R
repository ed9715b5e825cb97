# What a script's names mean: the package of each function, and of each data set.

package_of <- function(f) {
  if (isS4(f) && !is.null(attr(f, "generic"))) return(attr(attr(f, "generic"), "package"))
  if (is.primitive(f)) "base" else environmentName(topenv(environment(f)))
}

describe_function <- function(f) {
  list(package = package_of(f), formals = as.list(names(formals(args(f)))))
}

# The script's own variables are left out, and so are the recorder's stand-ins.
functions_named <- function(wanted) {
  places <- lapply(setdiff(search()[-1], STAND_INS), as.environment)
  found <- lapply(stats::setNames(nm = c(wanted, paste0(wanted, "<-"))), function(name) {
    for (place in places) {
      f <- get0(name, place, mode = "function", inherits = FALSE)
      if (!is.null(f)) return(suppressWarnings(describe_function(f)))
    }
  })
  Filter(length, found)
}

# The values that packages supply under these names, such as iris.
data_named <- function(wanted) {
  found <- list()
  for (place in rev(grep("^package:", setdiff(search(), "package:base"), value = TRUE))) {
    for (name in intersect(wanted, names(as.environment(place)))) {
      value <- get(name, place)
      found[[name]] <- if (!is.function(value)) list(package = sub("^package:", "", place), value = value)
    }
  }
  found
}

# The packages that some code asks for outright.
asked_packages <- function(code) {
  if (!is.call(code) && !is.expression(code)) return(NULL)
  head <- if (is.call(code) && is.name(code[[1]])) as.character(code[[1]]) else ""
  named <- head %in% c("library", "require", "::", ":::") && length(code) > 1 &&
    !is.call(code[[2]]) && !"character.only" %in% names(code)
  unique(c(if (named) as.character(code[[2]]), unlist(lapply(as.list(code), asked_packages), use.names = FALSE)))
}

missing_packages <- function(code) {
  Filter(function(name) !nzchar(system.file(package = name)), asked_packages(code))
}
