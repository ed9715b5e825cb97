# The paths that R's code works out as it runs. The recorder notes them, and a proof diverts them.

# Each function's arguments that are paths. Packages that write from C call path.expand first.
PATH_ARGUMENTS <- list(
  base = list(
    file = "description", gzfile = "description", bzfile = "description", xzfile = "description",
    path.expand = "path", unlink = "x", file.rename = c("from", "to"), file.append = c("file1", "file2"),
    file.create = "...", file.remove = "..."
  ),
  grDevices = list(
    pdf = "file", postscript = "file", png = "filename", jpeg = "filename", tiff = "filename",
    bmp = "filename", svg = "filename", cairo_pdf = "filename"
  )
)

# As Python's os.path.abspath, which follows no link.
whole_path <- function(path) {
  if (startsWith(path, "~")) path <- path.expand(path)
  if (!startsWith(path, "/")) path <- paste0(getwd(), "/", path)
  parts <- character()
  for (part in strsplit(path, "/", fixed = TRUE, useBytes = TRUE)[[1]]) {
    parts <- if (part == "..") parts[-length(parts)] else c(parts, if (!part %in% c("", ".")) part)
  }
  paste0("/", paste(parts, collapse = "/"))
}

is_within <- function(path, folders) any(startsWith(paste0(path, "/"), paste0(folders, "/")))

# Passes each path through `lead`, whole and with whether its file is sure to be changed. Where that
# gives a path, it is used instead. R's own files and those in `own` folders are left alone.
lead_paths <- function(lead, own) {
  own <- c(own, R.home(), tempdir(), "/dev", "/proc", "/sys")
  busy <- FALSE
  led <- function(paths, changes) {
    if (!is.character(paths) || busy) return(paths)
    busy <<- TRUE
    on.exit(busy <<- FALSE)
    skipped <- c(own, .libPaths())
    # Readers take addresses, and even their data, where they take a path.
    is_path <- nchar(paths, "bytes") %in% 1:1000 & !grepl("\n|://", paths, useBytes = TRUE)
    for (i in which(!is.na(paths) & is_path)) {
      if (is_within(paths[[i]], skipped)) next
      whole <- whole_path(paths[[i]])
      other <- if (!is_within(whole, skipped)) lead(whole, changes)
      if (!is.null(other)) paths[[i]] <- other
    }
    paths
  }
  for (package in names(PATH_ARGUMENTS)) {
    home <- asNamespace(package)
    attached <- if (package %in% setdiff(.packages(), "base")) as.environment(paste0("package:", package))
    for (name in names(PATH_ARGUMENTS[[package]])) {
      leading <- with_led_paths(home[[name]], name, PATH_ARGUMENTS[[package]][[name]], led)
      for (place in c(home, attached)) {
        unlockBinding(name, place)
        assign(name, leading, place)
        lockBinding(name, place)
      }
    }
  }
}

with_led_paths <- function(f, name, arguments, led) {
  if (identical(arguments, "...")) {
    others <- lapply(stats::setNames(nm = setdiff(names(formals(f)), "...")), as.name)
    body(f) <- as.call(c(f, bquote(.(led)(c(...), TRUE)), others))
    return(f)
  }
  for (argument in arguments) {
    changes <- switch(argument, description = quote(grepl("[wa+]", open[1])), path = , file2 = FALSE, TRUE)
    given <- as.name(argument)
    body(f) <- bquote({
      if (!missing(.(given))) .(given) <- .(led)(.(given), .(changes))
      .(body(f))
    })
  }
  f
}

# In a proof, what R changes and what the script `changed` is in the copy below `root`.
divert_paths <- function(root, changed, own) {
  lead_paths(own = c(root, own), function(path, changes) {
    if (changes || path %in% changed) {
      dir.create(dirname(paste0(root, path)), showWarnings = FALSE, recursive = TRUE)
      paste0(root, path)
    }
  })
}
