# What set-up and `pykit doctor` ask of R.

# R's version, its Rscript, and the version of each package (NA where it is missing).
installation <- function(packages) {
  version_of <- function(package) {
    found <- nzchar(system.file(package = package))
    if (found) utils::packageDescription(package, fields = "Version") else NA_character_
  }
  list(
    r = as.character(getRversion()),
    rscript = file.path(R.home("bin"), "Rscript"),
    versions = vapply(packages, version_of, "", USE.NAMES = FALSE)
  )
}

load_packages <- function(packages) {
  for (package in packages) loadNamespace(package)
  NULL
}
