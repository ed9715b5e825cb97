# A script's statements as JSON, with their text, lines and comments.

json <- function(x) {
  if (is.null(x)) return("null")
  if (is.list(x)) {
    items <- vapply(x, json, "", USE.NAMES = FALSE)
    if (is.null(names(x))) return(paste0("[", paste(items, collapse = ","), "]"))
    return(paste0("{", paste0(json_text(names(x)), ":", items, collapse = ",")[length(x) > 0], "}"))
  }
  if (is.na(x)) return("null")
  if (is.character(x)) json_text(x) else if (is.logical(x)) tolower(x) else sprintf("%.17g", x)
}

json_text <- function(x) {
  x <- ifelse(validUTF8(x), x, iconv(enc2utf8(x), "UTF-8", "UTF-8", sub = "byte"))
  x <- gsub("([\\\\\"])", "\\\\\\1", x, useBytes = TRUE)
  paste0("\"", gsub("\n", "\\\\n", x, useBytes = TRUE), "\"")
}

# `depth` bounds the calls that carry their own text, which a call that stays in R needs.
syntax <- function(code, depth = 0) {
  if (is.name(code)) return(list(name = as.character(code)))
  if (!is.call(code)) {
    shown <- if (is.double(code) && !is.na(code)) sprintf("%.17g", code) else as.character(code)
    return(list(type = typeof(code), value = if (length(shown) == 1) shown))
  }
  parts <- as.list(with_templates(code))
  if (identical(parts[[1]], quote(`function`))) {
    return(list(parameters = argument_syntax(as.list(parts[[2]]), Inf), body = syntax(parts[[3]], Inf)))
  }
  is_block <- identical(parts[[1]], quote(`{`))
  list(
    call = syntax(parts[[1]], Inf),
    arguments = argument_syntax(parts[-1], if (is_block) Inf else depth + 1),
    lines = if (is_block) lapply(attr(code, "srcref")[-1], function(at) list(at[[1]], at[[3]])),
    text = if (depth < 6) paste(trimws(deparse(code, width.cutoff = 500L), "right"), collapse = "\n")
  )
}

# The one template of a call of glue, as a call on its text and on the code between its braces.
with_templates <- function(code) {
  glues <- is.call(code) && length(code) > 1 && is.null(names(code)) &&
    any(c("glue", "str_glue") %in% utils::tail(all.names(code[[1]]), 1))
  if (!glues || !all(vapply(as.list(code)[-1], is.character, NA))) return(code)
  held <- list()
  hold <- function(text, envir) {
    held[[length(held) + 1L]] <<- str2lang(text)
    "\r"
  }
  tryCatch(error = function(e) code, {
    filled <- do.call(glue::glue, c(as.list(code)[-1], .transformer = hold))
    texts <- strsplit(paste0(filled, "\r"), "\r", fixed = TRUE)[[1]]
    stopifnot(length(texts) == length(held) + 1)
    parts <- c(as.list(texts), held)[order(c(seq_along(texts), seq_along(held)))]
    as.call(list(code[[1]], as.call(c(as.name("<template>"), Filter(function(x) !identical(x, ""), parts)))))
  })
}

argument_syntax <- function(arguments, depth) {
  lapply(seq_along(arguments), function(i) list(names(arguments)[i], syntax(arguments[[i]], depth)))
}

# The statements before any syntax error, which is kept: Rscript runs those too.
parse_script <- function(path, name = path) {
  lines <- readLines(path, warn = FALSE, encoding = "UTF-8")
  read <- function(n = -1) {
    parse(text = lines, n = n, srcfile = srcfilecopy(name, lines), keep.source = TRUE)
  }
  code <- tryCatch(read(), error = identity)
  error <- NULL
  if (inherits(code, "error")) {
    error <- code
    code <- expression()
    while (!is.null(more <- tryCatch(read(length(code) + 1), error = function(e) NULL))) {
      if (length(more) == length(code)) break
      code <- more
    }
  }
  tokens <- if (length(code)) utils::getParseData(code)
  comments <- tokens[tokens$token == "COMMENT", ]
  comments <- unname(Map(list, comments$line1, comments$text))
  list(code = code, places = attr(code, "srcref"), comments = comments, error = error)
}

# Every name in some code, and every string, since a string may name a function.
names_in <- function(code) {
  if (is.name(code) || is.character(code)) return(as.character(code))
  if (!(is.call(code) || is.expression(code) || is.pairlist(code))) return(character())
  found <- unique(unlist(lapply(as.list(with_templates(code)), names_in), use.names = FALSE))
  found[!is.na(found) & nzchar(found) & nchar(found, "bytes") < 100]
}
