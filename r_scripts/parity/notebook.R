# Rscript notebook.R NOTEBOOK CODE: writes the R code of a notebook, with every line where it was.
# The line before a chunk and the line after it carry its options. Prints the chunks' first and
# last lines.
files <- commandArgs(trailingOnly = TRUE)
lines <- readLines(files[[1]], warn = FALSE, encoding = "UTF-8")
patterns <- knitr::all_patterns$md
code <- character(length(lines) + 1)

ticks <- function(line) nchar(sub("^[\t >]*(`+).*", "\\1", line))

chunk_options <- function(header, body) {
  inside <- sub("^[a-zA-Z0-9_]+[ ,]*", "", sub(patterns$chunk.begin, "\\1", header))
  above <- knitr::partition_chunk("r", body)$options
  utils::modifyList(as.list(xfun::csv_options(inside)), as.list(above))
}

# The last `eval` that some code gives to opts_chunk$set.
default_eval <- function(body, default) {
  for (call in tryCatch(parse(text = body), error = function(e) NULL)) {
    if (is.call(call) && grepl("opts_chunk\\$set$", deparse(call[[1]])[1]) && !is.null(call$eval)) {
      default <- call$eval
    }
  }
  default
}

is_written <- function(option, value) identical(option, value) || identical(option, as.name(substr(value, 1, 1)))
one_line <- function(x) paste(deparse(x, width.cutoff = 500L), collapse = " ")

header <- tryCatch(xfun::yaml_body(lines)$yaml, error = function(e) NULL)
default <- if (is.list(header$execute) && !is.null(header$execute$eval)) header$execute$eval else TRUE
ends <- grep(patterns$chunk.end, lines)
end <- 0
for (start in grep(patterns$chunk.begin, lines)) {
  if (start < end) next
  end <- c(ends[ends > start & ticks(lines[ends]) >= ticks(lines[start])], length(lines) + 1)[1]
  if (!grepl("^[\t >]*`+\\s*[{]\\s*[rR][ ,}]", lines[start])) next
  at <- seq_len(end - start - 1) + start
  body <- sub(paste0("^", sub("`.*", "", lines[start])), "", lines[at])
  options <- chunk_options(lines[start], body)
  condition <- if (is.null(options$eval)) default else options$eval
  if (is_written(condition, FALSE)) next
  code[at] <- body
  if (!is_written(condition, TRUE)) {
    code[c(start, end)] <- c(sprintf("if (!isFALSE(%s)) {", one_line(condition)), "}")
  } else if (is_written(options[["error"]], TRUE)) {
    code[c(start, end)] <- c("options(error = expression())", "options(error = NULL)")
  }
  default <- default_eval(body, default)
  cat(start, end, "\n")
}

if (any(startsWith(lines, "params"))) {
  given <- vapply(knitr::knit_params(lines, evaluate = FALSE), function(param) {
    sprintf("`%s` = %s", param$name, if (is.null(param$expr)) one_line(param$value) else param$expr)
  }, "")
  if (length(given)) code[1] <- sprintf("params <- list(%s)", paste(given, collapse = ", "))
}
writeLines(code, files[[2]], useBytes = TRUE)
