# Finding where in the script, or in a file that it sources, a running call is written.

sources <- list()
statements_done <- 0L
calls_at_site <- new.env()

site_key <- function(site, twin) paste(site$file, site$line, site$column, twin[2])
calls_made <- function(site, twin) sum(calls_at_site[[site_key(site, twin)]], 0L)

parse_lines <- function(lines) parse(text = lines, keep.source = TRUE)

# R runs a script up to its first syntax error, so the part before that is what counts.
add_source <- function(path, lines) {
  usable <- length(lines)
  syntax_error <- NULL
  while (inherits(code <- try(parse_lines(lines[seq_len(usable)]), silent = TRUE), "try-error")) {
    at <- regmatches(code, regexec("<text>:([0-9]+):", code))[[1]][2]
    at <- min(usable, as.integer(at), na.rm = TRUE)
    if (is.null(syntax_error)) syntax_error <- at
    usable <- at - 1L
  }
  spans <- vapply(attr(code, "srcref"), function(span) as.integer(span)[c(1, 3)], integer(2))
  sources[[path]] <<- list(
    nodes = utils::getParseData(code),
    texts = vapply(code, short_text, ""),
    spans = spans,
    syntax_error = syntax_error,
    sites = new.env()
  )
  write_event(
    "source",
    file = json_strings(path),
    lines = json_array(json_strings(lines)),
    statement_lines = json_array(spans[1, ])
  )
}

running_statement <- function() {
  main <- sources[[script]]
  if (statements_done < ncol(main$spans)) return(main$spans[, statements_done + 1L])
  rep(c(main$syntax_error, NA_integer_)[1], 2)
}

# The file and lines of a source reference. Those of the script itself count from the start of
# the top-level statement that R read, which is found by its text.
locate <- function(reference) {
  origin <- attr(reference, "srcfile")
  if (!is.environment(origin) || is.null(origin$lines)) return(NULL)
  span <- as.integer(reference)[c(1, 3)]
  lines <- unlist(strsplit(paste0(origin$lines, "\n"), "\n", fixed = TRUE))
  if (isTRUE(origin$isFile)) {
    path <- origin$filename
    if (!grepl("^(/|~|[A-Za-z]:)", path)) path <- file.path(origin$wd, path)
    path <- normalizePath(path, mustWork = FALSE)
    if (is.null(sources[[path]])) add_source(path, lines)
    return(list(file = path, span = span))
  }
  code <- tryCatch(parse_lines(lines), error = function(error) NULL)
  if (length(code) != 1L) return(NULL)
  main <- sources[[script]]
  same <- which(utils::head(main$texts, statements_done + 1L) == short_text(code[[1]]))
  if (!length(same)) return(NULL)
  offset <- main$spans[1, max(same)] - as.integer(attr(code, "srcref")[[1]])[1]
  list(file = script, span = span + offset)
}

children <- function(nodes, id) nodes[nodes$parent == id & nodes$token != "COMMENT", ]
parent_of <- function(nodes, id) nodes$parent[nodes$id == id]

# The pipe whose right-hand side this node is, or the node itself.
with_pipe <- function(nodes, id) {
  siblings <- children(nodes, parent_of(nodes, id))
  piped <- nrow(siblings) == 3L && siblings$text[2] %in% c("|>", "%>%") && siblings$id[3] == id
  if (piped) parent_of(nodes, id) else id
}

# `fits$a` and `fits[["a"]]` are fits_a; `fits[[k]]` is fits.
target_name <- function(code) {
  if (!is.call(code)) return(as.character(code))
  named <- length(code) == 3L && (identical(code[[1]], quote(`$`)) || is.character(code[[3]]))
  paste(c(target_name(code[[2]]), if (named) as.character(code[[3]])), collapse = "_")
}

keeping_value <- c(
  "as.data.frame", "data.frame", "as.matrix", "suppressWarnings", "suppressMessages", "try"
)

# The variable that a call is assigned to. One that is only worked out from the call's result
# gets `suffix`: in `wss <- sum(kmeans(x, 3)$withinss)`, the fit is wss_kmeans.
assigned_name <- function(nodes, id, suffix, direct = TRUE) {
  parent <- parent_of(nodes, id)
  if (parent <= 0L) return(NA_character_)
  siblings <- children(nodes, parent)
  text_of <- function(position) utils::getParseText(nodes, siblings$id[position])
  operator <- if (nrow(siblings) == 3L) siblings$token[2] else ""
  target <- switch(operator, LEFT_ASSIGN = , EQ_ASSIGN = 1L, RIGHT_ASSIGN = 3L, 0L)
  if (target > 0L && siblings$id[target] != id) {
    return(paste(c(target_name(str2lang(text_of(target))), if (!direct) suffix), collapse = "_"))
  }
  keeps <- nrow(siblings) <= 4L && text_of(1L) %in% c("(", keeping_value)
  assigned_name(nodes, parent, suffix, direct && keeps)
}

sites_named <- function(path, name) {
  nodes <- sources[[path]]$nodes
  known <- sources[[path]]$sites
  if (is.null(known[[name]])) {
    called <- nodes$id[nodes$token == "SYMBOL_FUNCTION_CALL" & nodes$text == name]
    # magrittr calls a bare name too: `x %>% dist`.
    is_stage <- function(token) with_pipe(nodes, parent_of(nodes, token)) != parent_of(nodes, token)
    bare <- Filter(is_stage, nodes$id[nodes$token == "SYMBOL" & nodes$text == name])
    known[[name]] <- lapply(c(called, bare), function(token) {
      call <- parent_of(nodes, token)
      if (token %in% called) call <- parent_of(nodes, call)
      whole <- with_pipe(nodes, call)
      code <- tryCatch(
        str2lang(paste0("(", utils::getParseText(nodes, whole), ")"))[[2]],
        error = function(error) call(name)
      )
      piped <- if (identical(code[[1]], quote(`%>%`))) code[[2]]
      if (!is.null(piped)) code <- with_dot(code[[3]], token %in% bare)
      list(
        file = path,
        line = nodes$line1[nodes$id == token],
        column = nodes$col1[nodes$id == token],
        last_line = nodes$line2[nodes$id == call],
        arguments = short_text(without_function(code)),
        piped = piped,
        text = utils::getParseText(nodes, call),
        name = assigned_name(nodes, whole, tolower(name))
      )
    })
  }
  known[[name]]
}

without_function <- function(call) as.call(c(quote(f), as.list(call)[-1]))

# A stage of a magrittr pipe as it is called, with its input as `.`.
with_dot <- function(stage, bare) {
  arguments <- if (!bare) as.list(stage)[-1]
  placed <- any(vapply(arguments, identical, NA, quote(.)))
  as.call(c(quote(f), if (!placed) quote(.), arguments))
}

called_name <- function(frame) {
  generic <- get0(".Generic", sys.frame(frame), inherits = FALSE)
  if (is.character(generic)) return(generic[1])
  head <- sys.call(frame)[[1]]
  if (is.call(head) && short_text(head[[1]]) %in% c("::", ":::")) head <- head[[3]]
  if (is.name(head)) as.character(head) else NA_character_
}

# The innermost call at or above this frame that is written in the script. Of the calls to a
# function, the one meant has the same arguments and lies in the statement that is running.
find_site <- function(frame, twin) {
  statement <- list(file = script, span = running_statement())
  holds <- function(place, site) {
    !is.null(place) && place$file == site$file &&
      isTRUE(site$line >= place$span[1] && site$line <= place$span[2])
  }
  for (frame in rev(seq_len(frame))) {
    call <- sys.call(frame)
    place <- locate(attr(call, "srcref"))
    # A compiled function keeps only the source reference of its whole definition.
    caller <- sys.parents()[frame]
    if (is.null(place) && caller > 0L) place <- locate(attr(sys.function(caller), "srcref"))
    name <- called_name(frame)
    if (is.na(name)) next
    sites <- unlist(lapply(names(sources), sites_named, name), recursive = FALSE)
    unread <- function(site) site$file == script && isTRUE(site$line > statement$span[2])
    sites <- Filter(Negate(unread), sites)
    arguments <- short_text(without_function(call))
    scores <- vapply(sites, function(site) {
      4 * (site$arguments == arguments) + 2 * holds(place, site) + holds(statement, site)
    }, 0)
    if (any(scores > 0)) {
      # A compiled loop keeps no source references; identical calls in it are taken in turn.
      best <- sites[scores == max(scores)]
      return(best[[which.min(vapply(best, calls_made, 0L, twin))]])
    }
  }
  span <- statement$span
  list(file = script, line = span[1], column = 0L, last_line = span[2], text = "", name = NA)
}
