# What pk.r.run, pk.r.call and pk.r.data do, and how Python's names are matched to R's.

# These take any names, which are therefore left as they were typed.
containers <- c(
  "c", "list", "data.frame", "cbind", "rbind", "table", "expand.grid", "transform", "structure"
)

# The one of `known` that `name` spells, with _ for a dot or after a keyword; NA if none does.
r_spelling <- function(name, known) {
  spelled <- known[chartr(".", "_", known) %in% c(name, sub("(.)_$", "\\1", name))]
  if (name %in% known) name else spelled[1]
}

# As a script runs, except that the last value is printed only on request.
run_code <- function(code, values, print_last) {
  statements <- parse(text = code, keep.source = FALSE, encoding = "UTF-8")
  used <- unique(all.names(statements))
  for (i in seq_along(values)) {
    name <- r_spelling(names(values)[i], used)
    assign(if (is.na(name)) names(values)[i] else name, values[[i]], globalenv())
  }
  last <- NULL
  for (i in seq_along(statements)) {
    last <- withVisible(eval(statements[[i]], globalenv()))
    if (last$visible && (print_last || i < length(statements))) print_as_user(last$value)
  }
  if (!print_last) last$value
}

variable <- function(name) {
  found <- r_spelling(name, names(globalenv()))
  if (is.na(found)) stop("there is no variable '", name, "'", call. = FALSE)
  get(found, globalenv())
}

data_set <- function(name, package) {
  found <- new.env()
  suppressWarnings(utils::data(list = name, package = package, envir = found))
  if (name %in% names(found)) {
    return(found[[name]])
  }
  if (length(found)) {
    return(as.list(found, sorted = TRUE))
  }
  # Some are listed under another name, as state.x77 is under state.
  for (place in if (is.null(package)) .packages() else package) {
    lazy <- if (place != "base") getNamespaceInfo(place, "lazydata")
    if (name %in% names(lazy)) return(lazy[[name]])
  }
  where <- if (is.null(package)) "the attached packages; name its package" else package
  stop("there is no data set '", name, "' in ", where, call. = FALSE)
}

call_function <- function(called, arguments, keywords) {
  frame <- new.env(parent = globalenv())
  head <- function_head(called, frame)
  fun <- if (is.name(head)) get(as.character(head), frame, mode = "function") else eval(head, frame)
  name <- as.character(if (is.name(head)) head else head[[3]])
  methods <- methods_of(name)
  names(keywords) <- vapply(names(keywords), argument_name, "", fun, name, methods)
  given <- c(arguments, keywords)
  labels <- c(character(length(arguments)), names(keywords))
  takes_formula <- "formula" %in% formal_names(c(fun, methods))
  for (i in seq_along(given)) {
    x <- given[[i]]
    if (takes_formula && (i == 1 || labels[i] == "formula")) x <- formula_from_text(x)
    given[i] <- list(as_argument(x, paste0("py.", if (nzchar(labels[i])) labels[i] else i), frame))
  }
  eval(as.call(c(head, setNames(given, labels))), frame)
}

# The name is taken apart, never parsed.
function_head <- function(called, frame) {
  if (!is.character(called)) {
    frame$py.function <- match.fun(called)
    return(quote(py.function))
  }
  parts <- regmatches(called, regexec("^([[:alnum:].]+)(:::?)(.+)$", called))[[1]]
  if (length(parts)) call(parts[3], as.name(parts[2]), as.name(parts[4])) else as.name(called)
}

# Data is passed by a name, so that a model's call and a test's title never spell it out.
as_argument <- function(x, name, frame) {
  if (is.null(x) || (is.atomic(x) && length(x) == 1 && is.null(attributes(x)))) {
    return(x)
  }
  if (!inherits(x, "formula")) {
    frame[[name]] <- x
    return(as.name(name))
  }
  # A model looks for its weights and subset where its formula was made.
  if (identical(environment(x), globalenv())) environment(x) <- frame
  x
}

formula_from_text <- function(x) {
  code <- if (is.character(x) && length(x) == 1) quietly(str2lang(x))
  if (is.call(code) && identical(code[[1]], quote(`~`))) eval(code, globalenv()) else x
}

methods_of <- function(name) {
  tables <- lapply(loadedNamespaces(), function(package) asNamespace(package)$.__S3MethodsTable__.)
  unlist(lapply(Filter(is.environment, c(globalenv(), tables)), function(place) {
    Filter(is.function, mget(names(place)[startsWith(names(place), paste0(name, "."))], place))
  }))
}

formal_names <- function(functions) {
  as.character(unique(unlist(lapply(Filter(is.function, functions), function(fun) {
    if (is.primitive(fun)) fun <- args(fun)
    if (!is.null(fun)) names(formals(fun))
  }))))
}

package_arguments <- local({
  known <- list()
  function(package) {
    if (is.null(known[[package]])) known[[package]] <<- formal_names(as.list(asNamespace(package)))
    known[[package]]
  }
})

# The function's own arguments come first. What goes into `...` is matched among those of the
# functions to which it is likely to be passed on.
argument_name <- function(typed, fun, name, methods) {
  if (!grepl("_", typed, fixed = TRUE)) {
    return(typed)
  }
  found <- r_spelling(typed, formal_names(c(fun, methods)))
  if (is.na(found) && !name %in% containers) {
    home <- if (isNamespace(environment(fun))) getNamespaceName(environment(fun))
    likely <- unlist(lapply(unique(c(home, "base", "stats", "graphics")), package_arguments))
    found <- r_spelling(typed, c(likely, asNamespace("graphics")$.Pars))
  }
  if (is.na(found)) typed else found
}

# After an error for want of one package, all those that the code names and R lacks.
lacking_packages <- function(condition, code) {
  if (!inherits(condition, "packageNotFoundError")) {
    return(character())
  }
  named_in <- function(x) {
    loads <- is.call(x) && is.name(x[[1]]) && length(x) > 1 && !"character.only" %in% names(x) &&
      as.character(x[[1]]) %in% c("library", "require", "::", ":::")
    if (loads) as.character(x[[2]])[1] else if (is.recursive(x)) unlist(lapply(as.list(x), named_in))
  }
  named <- unique(c(condition$package, if (!is.null(code)) quietly(named_in(str2expression(code)))))
  named[!vapply(named, function(package) nzchar(system.file(package = package)), NA)]
}
