# Rscript main.R JOB: records the script that the file JOB describes, leaving the workspace to it.
local(envir = new.env(parent = baseenv()), {
  here <- dirname(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)[[1]]))
  here <- gsub("~+~", " ", here, fixed = TRUE)
  for (part in c("../bridge/values", "../bridge/estimates", "../bridge/cluster_estimates", "../bridge/survey_estimates", "../bridge/spatial_estimates", "../bridge/plot_estimates", "../bridge/paths", "arguments", "syntax", "lookup", "plots", "shown", "effects", "statements")) {
    sys.source(file.path(here, paste0(part, ".R")), envir = environment())
  }
  job <- read_value(base::commandArgs(trailingOnly = TRUE)[[1]])
  script_file <- job$script
  script_arguments <- unlist(job$args)
  job$watched <- as.character(unlist(job$watched))
  record_script()
  invisible()
})
