# The start-up profile of a recorded R. R then runs the script itself, at top level and with its
# own arguments, exactly as Rscript would. Nothing is left in the workspace.
globalCallingHandlers(error = local(envir = new.env(parent = baseenv()), {
  take <- function(name) {
    value <- Sys.getenv(name)
    Sys.unsetenv(name)
    value
  }
  folder <- take("PYKIT_RECORD_FOLDER")
  plots <- take("PYKIT_RECORD_PLOTS")
  script <- take("PYKIT_RECORD_SCRIPT")
  own_path <- take("PYKIT_RECORD_OWN_PATH")
  twins <- strsplit(take("PYKIT_RECORD_FUNCTIONS"), " ", fixed = TRUE)[[1]]
  most_calls_a_site <- as.integer(take("PYKIT_RECORD_MOST_CALLS"))
  for (part in c("values.R", "sites.R", "calls.R")) {
    sys.source(file.path(dirname(Sys.getenv("R_PROFILE_USER")), part), envir = environment())
  }

  # The profile that R would have read, which may set up the project's library.
  own <- take("PYKIT_RECORD_PROFILE")
  if (nzchar(own)) Sys.setenv(R_PROFILE_USER = own) else Sys.unsetenv("R_PROFILE_USER")
  own <- Filter(file.exists, if (nzchar(own)) own else c(".Rprofile", "~/.Rprofile"))
  if (length(own)) source(own[[1]])

  start_recording()
  script_failed
}))
