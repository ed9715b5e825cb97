# Answering Python. The worker embeds this file through rpy2, or runs it in the user's Rscript.

server_files <- list(
  methods = c("values", "methods"),
  session = c("values", "estimates", "cluster_estimates", "survey_estimates", "spatial_estimates", "plot_estimates", "calls", "pages", "session")
)

# A function that reads the request in `scratch` and leaves there the reply of `server`.
# Any further arguments are packages to load at once.
responder <- function(scripts, server, scratch, ...) {
  # R looks in stats and base before the global environment, so user code masks nothing here.
  own <- list2env(list(scripts = scripts, scratch = scratch), parent = asNamespace("stats"))
  for (name in server_files[[server]]) {
    sys.source(file.path(scripts, "bridge", paste0(name, ".R")), own, keep.source = FALSE)
  }
  for (package in c(...)) suppressMessages(requireNamespace(package, quietly = TRUE))
  function() {
    own$respond(file.path(scratch, "request"), file.path(scratch, "reply"))
    NULL
  }
}

# The pipes are opened anew each time, because user code may close all connections.
serve <- function(scripts, server, scratch, ...) {
  respond <- responder(scripts, server, scratch, ...)
  through <- function(name, mode, use) {
    pipe <- file(file.path(scratch, name), mode, raw = TRUE)
    on.exit(close(pipe))
    use(pipe)
  }
  repeat {
    through("asked", "r", readLines)
    respond()
    through("answered", "w", function(pipe) writeLines("", pipe))
  }
}

# Run as a script, it starts again away from the global environment, which is the user's.
if (identical(environment(), globalenv())) {
  local(
    {
      rm(list = c("server_files", "responder", "serve"), envir = globalenv())
      given <- as.list(commandArgs(trailingOnly = TRUE))
      sys.source(file.path(given[[1]], "bridge", "serve.R"), environment())
      do.call(serve, given)
    },
    new.env(parent = baseenv())
  )
}
