# Any R value to and from a file, in base R alone. pykit/bridge/values/files.py has the format.
# Source estimates.R into the same environment for objects to be written with their estimates.

value_signature <- charToRaw("pykit R value 1\n")
number_types <- c("logical", "integer", "double", "complex", "raw")
list_types <- c("list", "pairlist", "expression")
code_types <- c("closure", "builtin", "special", "language", "symbol")
value_types <- c(
  "NULL", number_types, "character", list_types, code_types,
  "environment", "externalptr", "weakref", "S4", "omitted"
)
plain_classes <- c("factor", "table", "integer64", "AsIs", "Date", "POSIXct", "difftime")
# Printing these draws a picture or opens a browser.
drawn_classes <- c(
  "ggplot", "gg", "ggmatrix", "pykit_plots", "trellis", "recordedplot", "htmlwidget", "help_files_with_topic", "palette"
)
# Below this depth values are left out, so that neither language's stack overflows.
deepest_value <- 100L

# Whether Python has a counterpart for x: vectors, tables, and lists that fit a list or a dict.
is_plain <- function(x) {
  classes <- oldClass(x)
  if (is.null(x)) {
    TRUE
  } else if (isS4(x)) {
    FALSE
  } else if (is.atomic(x)) {
    is.null(classes) || (any(classes %in% plain_classes) && !"quadratcount" %in% classes)
  } else if (typeof(x) != "list") {
    FALSE
  } else if (any(classes %in% c("data.frame", "sfc"))) {
    !"fv" %in% classes
  } else {
    labels <- attr(x, "names", exact = TRUE)
    all(classes == "AsIs") && is.null(attr(x, "dim", exact = TRUE)) &&
      !anyNA(labels) && all(nzchar(labels)) && !anyDuplicated(labels)
  }
}

quietly <- function(expression) {
  tryCatch(suppressWarnings(suppressMessages(expression)), error = function(condition) NULL)
}

# From the global environment, where the user's own methods are.
print_as_user <- function(x) {
  eval(if (isS4(x)) quote(methods::show(x)) else quote(base::print(x)), list(x = x), globalenv())
}

printed_text <- function(x) {
  if (is.atomic(x) && length(x) > 1e4) return(NULL) # the distances of 4,000 rows take a minute
  if (!any(oldClass(x) %in% drawn_classes)) quietly(utils::capture.output(invisible(print_as_user(x))))
}

estimates_of <- function(x) {
  if (exists("estimates", environment(estimates_of), inherits = FALSE)) quietly(estimates(x))
}

# What is kept beside an object, so that Python can show and judge it with no R at hand.
describe_object <- function(x) {
  seed <- globalenv()$.Random.seed
  if (!is.null(seed)) on.exit(assign(".Random.seed", seed, globalenv()))
  # A plot is slow to write, since it holds the code that draws it, and no part of it is of use.
  is_plot <- inherits(x, c("gg", "ggmatrix", "pykit_plots")) || !is.null(attr(x, "pykit.plots"))
  outline <- if (is_plot) list(class = oldClass(x))
  list(printed = printed_text(x), estimates = estimates_of(x), instead = outline)
}

# `describe` is called on each outermost object that is not plain. It gives any of `printed`,
# `estimates` and `handle`; and `instead`, attributes to be written in place of the whole object.
write_value <- function(x, path, describe = describe_object) {
  connection <- file(path, "wb")
  on.exit(close(connection))
  writeBin(value_signature, connection)
  write_node(x, connection, describe, 0L)
  invisible(path)
}

write_node <- function(x, connection, describe, depth) {
  if (inherits(x, "POSIXlt")) {
    return(write_node(as.POSIXct(x), connection, describe, depth))
  }
  notes <- NULL
  if (!is.null(describe) && !is_plain(x)) {
    notes <- describe(x)
    describe <- NULL
  }
  if ("sfc" %in% oldClass(x)) describe <- NULL
  is_frame <- "data.frame" %in% oldClass(x)
  type <- typeof(x)
  if (type == "object") type <- "S4"
  if (!type %in% value_types || depth > deepest_value || !is.null(notes$instead)) type <- "omitted"
  extras <- if (type == "omitted") notes$instead else attributes_of(x, type)
  for (note in c("printed", "estimates", "handle")) extras[[paste0("pykit:", note)]] <- notes[[note]]
  is_vector <- type %in% c(number_types, "character", list_types)
  if (is_vector) x <- `attributes<-`(if (type == "pairlist") as.list(unclass(x)) else x, NULL)
  size <- if (is_vector) length(x) else 0
  write_numbers(c(match(type, value_types) - 1, size, length(extras)), connection)
  if (type == "character") {
    distinct <- unique(x)
    distinct <- distinct[!is.na(distinct)]
    write_strings(distinct, connection)
    write_numbers(match(x, distinct, 0L), connection)
  } else if (type %in% list_types) {
    for (i in seq_len(size)) {
      # A column with a class of its own, such as a labelled one, still crosses as its values.
      write_node(x[[i]], connection, if (!(is_frame && is.atomic(x[[i]]))) describe, depth + 1L)
    }
  } else if (is_vector) {
    write_numbers(x, connection)
  } else if (type %in% code_types) {
    write_strings(code_of(x), connection)
  }
  if (length(extras)) write_strings(names(extras), connection)
  for (i in seq_along(extras)) write_node(extras[[i]], connection, NULL, depth + 1L)
}

attributes_of <- function(x, type) {
  found <- as.list(attributes(x))
  # Only a reference can lead back to itself.
  if (type %in% c("environment", "externalptr", "weakref")) found <- found[names(found) == "class"]
  if (type == "pairlist") found$names <- names(x)
  if ("row.names" %in% names(found)) found$row.names <- .row_names_info(x, 0L)
  found[!names(found) %in% c("srcref", "srcfile", "wholeSrcref")]
}

code_of <- function(x) {
  if (is.symbol(x)) {
    return(as.character(x))
  }
  if (!is.primitive(x)) attributes(x) <- NULL
  paste(deparse(x, width.cutoff = 500L, backtick = TRUE), collapse = "\n")
}

# In blocks, because writeBin copies what it writes and once took no more than 2 GB.
write_numbers <- function(x, connection, block = 2^24) {
  if (length(x) <= block) {
    return(writeBin(x, connection, endian = "little"))
  }
  for (first in seq(1, length(x), by = block)) {
    writeBin(x[first:min(first + block - 1, length(x))], connection, endian = "little")
  }
}

# Bytes that are valid in no encoding are written as they are.
write_strings <- function(x, connection) {
  marks <- Encoding(x)
  x[marks == "latin1"] <- enc2utf8(x[marks == "latin1"])
  if (!l10n_info()[["UTF-8"]]) {
    native <- which(marks == "unknown")
    converted <- iconv(x[native], "", "UTF-8")
    x[native[!is.na(converted)]] <- converted[!is.na(converted)]
  }
  bytes <- writeBin(x, raw(), useBytes = TRUE)
  write_numbers(as.double(length(bytes)), connection)
  write_numbers(bytes, connection)
}

# `kept` gives the object that a live session holds under a number.
read_value <- function(path, kept = NULL) {
  connection <- file(path, "rb")
  on.exit(close(connection))
  if (!identical(readBin(connection, "raw", length(value_signature)), value_signature)) {
    stop(path, " is not an R value that this version of pykit wrote", call. = FALSE)
  }
  read_node(connection, kept)[[1]]
}

# In a list of one, because a variable cannot hold the empty symbol of an argument with no default.
read_node <- function(connection, kept, name = "") {
  header <- read_numbers(connection, "double", 3)
  type <- value_types[header[1] + 1]
  x <- if (type == "character") {
    distinct <- c(NA, read_strings(connection))
    distinct[read_numbers(connection, "integer", header[2]) + 1L]
  } else if (type %in% number_types) {
    read_numbers(connection, type, header[2])
  } else if (type %in% list_types) {
    lapply(seq_len(header[2]), function(i) read_node(connection, kept)[[1]])
  } else if (type %in% code_types) {
    read_strings(connection)
  }
  labels <- if (header[3]) read_strings(connection)
  extras <- lapply(labels, function(label) read_node(connection, kept, label)[[1]])
  names(extras) <- labels
  if (!is.null(kept) && "pykit:handle" %in% labels) {
    return(list(kept(extras[["pykit:handle"]])))
  }
  if (type == "symbol") {
    return(if (nzchar(x)) list(as.name(x)) else alist(, NULL)[1])
  }
  if (name == ".Environment") {
    return(list(globalenv()))
  }
  if (is.null(x) && type != "NULL") {
    stop("this object holds an R ", type, ", which exists only in its own session", call. = FALSE)
  }
  if (type %in% code_types) x <- from_code(x, type)
  if (type %in% c("pairlist", "expression")) x <- as.vector(x, type)
  extras <- extras[!startsWith(as.character(labels), "pykit:")]
  if (length(extras)) attributes(x) <- extras
  list(x)
}

# Nothing is run but the definition of a function.
from_code <- function(text, type) {
  code <- str2lang(text)
  if (type == "language") {
    code
  } else if (type != "closure") {
    .Primitive(code[[2]])
  } else {
    eval(call("function", code[[2]], code[[3]]), globalenv())
  }
}

read_numbers <- function(connection, type, count) {
  x <- readBin(connection, type, count, endian = "little")
  if (length(x) < count) stop("the file of an R value is cut short", call. = FALSE)
  x
}

read_strings <- function(connection) {
  bytes <- read_numbers(connection, "raw", read_numbers(connection, "double", 1))
  x <- readBin(bytes, "character", sum(bytes == as.raw(0L)))
  Encoding(x) <- "UTF-8"
  x
}
