# R values as JSON, in base R only: the user's R may have no packages. Long vectors go to binary
# files named by their content, so equal values have equal descriptions and are stored once.

longest_inline <- 64L
recent_vectors <- list()
events_written <- 0L

json_strings <- function(x) {
  missing <- is.na(x)
  x <- as.character(x)
  known <- Encoding(x) != "unknown" | !validUTF8(x)
  x[known] <- iconv(enc2utf8(x[known]), "UTF-8", "UTF-8", sub = "byte")
  x <- gsub("([\\\"])", "\\\\\\1", x, useBytes = TRUE)
  if (any(grepl("[\001-\037]", x, useBytes = TRUE))) {
    for (code in 1:31) {
      x <- gsub(intToUtf8(code), sprintf("\\u%04x", code), x, fixed = TRUE, useBytes = TRUE)
    }
  }
  Encoding(x) <- "bytes"
  ifelse(missing, "null", paste0("\"", x, "\""))
}

json_array <- function(items) paste0("[", paste(items, collapse = ","), "]")

json_object <- function(fields) {
  fields <- unlist(fields)
  pairs <- if (length(fields)) paste0(json_strings(names(fields)), ":", fields)
  paste0("{", paste(pairs, collapse = ","), "}")
}

json_number <- function(x) sprintf("%.17g", as.double(x))

stored_vector <- function(x) {
  for (earlier in recent_vectors) if (identical(earlier$vector, x)) return(earlier$name)
  draft <- file.path(folder, sprintf("draft-%d", Sys.getpid()))
  connection <- file(draft, "wb")
  # In pieces, because one write is limited to 2 GB.
  size <- length(unclass(x))
  for (start in seq(1, size, by = 2^24)) {
    piece <- .subset(x, start:min(start + 2^24 - 1, size))
    writeBin(as.vector(piece), connection, endian = "little")
  }
  close(connection)
  name <- paste0(unname(tools::md5sum(draft)), ".bin")
  file.rename(draft, file.path(folder, name))
  recent_vectors <<- utils::head(c(list(list(vector = x, name = name)), recent_vectors), 6L)
  name
}

function_name <- function(f) {
  for (twin in strsplit(twins, "::", fixed = TRUE)) {
    if (isNamespaceLoaded(twin[1]) && identical(f, get0(twin[2], asNamespace(twin[1])))) {
      return(twin[2])
    }
  }
  NA_character_
}

describe <- function(x, depth = 0L) {
  if (is.null(x)) return("null")
  fields <- list(type = json_strings(typeof(x)))
  if (is.function(x)) {
    # Its switches stand in for attributes, because their defaults change between versions.
    switches <- json_object(lapply(Filter(is.logical, as.list(formals(x))), describe))
    return(json_object(c(fields, name = json_strings(function_name(x)), attributes = switches)))
  }
  if (is.language(x)) return(json_object(c(fields, name = json_strings(short_text(x)))))
  if (depth > 8L || isS4(x)) return(json_object(fields))

  if (is.character(x)) {
    fields$values <- json_array(json_strings(unclass(x)))
  } else if (typeof(x) %in% c("double", "integer", "logical")) {
    if (length(unclass(x)) > longest_inline) {
      fields$file <- json_strings(stored_vector(x))
    } else {
      fields$numbers <- json_strings(paste(json_number(unclass(x)), collapse = " "))
    }
  } else if (typeof(x) == "list") {
    fields$items <- json_array(vapply(unclass(x), describe, "", depth + 1L))
  }
  kept <- attributes(x)
  kept <- kept[setdiff(names(kept), c("row.names", "srcref"))]
  json_object(c(fields, attributes = json_object(lapply(kept, describe, depth + 1L))))
}

short_text <- function(code) paste(trimws(deparse(code, 500L, nlines = 20L)), collapse = " ")

# A file for each event, so that a script which is killed, forks or closes every connection
# loses none of them. The statement leads the name, which puts a fork's events before the next.
write_event <- function(kind, ...) {
  events_written <<- events_written + 1L
  path <- file.path(folder, sprintf("%07d-%09d-%d", statements_done, events_written, Sys.getpid()))
  writeBin(charToRaw(json_object(list(event = json_strings(kind), ...))), path)
  file.rename(path, paste0(path, ".json"))
}
