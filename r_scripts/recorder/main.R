# Rscript main.R JOB: records the script that the file JOB describes, leaving the workspace to it.
local(envir = new.env(parent = baseenv()), {
  # Compiling the recorder takes longer than running it, so only the script's own code is compiled.
  script_jit <- compiler::enableJIT(0)
  here <- dirname(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)[[1]]))
  here <- gsub("~+~", " ", here, fixed = TRUE)
  shared <- list.files(file.path(here, "..", "bridge"), "^(values|paths|.*estimates)[.]R$", full.names = TRUE)
  own <- c("arguments", "syntax", "lookup", "plots", "shown", "effects", "statements")
  for (part in c(shared, file.path(here, paste0(own, ".R")))) sys.source(part, environment())
  job <- read_value(base::commandArgs(trailingOnly = TRUE)[[1]])
  script_file <- job$script
  script_arguments <- unlist(job$args)
  job$watched <- as.character(unlist(job$watched))
  record_script()
  invisible()
})
