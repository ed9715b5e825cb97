commandArgs <- function(trailingOnly = FALSE) {
  given <- as.character(script_arguments)
  c(if (!trailingOnly) c("R", paste0("--file=", script_file), if (length(given)) "--args"), given)
}
