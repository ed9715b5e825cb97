# Rscript read.R FILE...: a line of JSON for each script's statements. Nothing of them is run.
here <- dirname(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)[[1]]))
source(file.path(gsub("~+~", " ", here, fixed = TRUE), "syntax.R"))
source(file.path(gsub("~+~", " ", here, fixed = TRUE), "lookup.R"))
for (path in commandArgs(trailingOnly = TRUE)) {
  script <- parse_script(path, "")
  writeLines(useBytes = TRUE, json(list(
    statements = lapply(script$code, syntax, Inf),
    packages = as.list(asked_packages(script$code)),
    missing = as.list(missing_packages(script$code)),
    error = if (!is.null(script$error)) conditionMessage(script$error)
  )))
}
