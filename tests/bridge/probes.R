echo <- function(x) x
classes <- function(x) vapply(x, function(column) class(column)[1], "", USE.NAMES = FALSE)
count_missing <- function(x) vapply(x, function(column) sum(is.na(column)), 0L, USE.NAMES = FALSE)
corner <- function(x) x[1, ncol(x)]
total <- function(x) sum(x)
fail <- function(text) stop(text)
warn <- function(text) {
  warning(text)
  1
}
chatter <- function() {
  cat("noise on standard output\n")
  system("echo more noise")
  2
}
leave <- function() quit(save = "no")
crash <- function() tools::pskill(Sys.getpid(), 11L)
spin <- function(marker = NULL) {
  if (!is.null(marker)) file.create(marker)
  repeat NULL
}
process <- function() Sys.getpid()
surroundings <- function() {
  list(
    home = R.home(),
    libraries = .libPaths(),
    leaked = exists("leaked") || nzchar(Sys.getenv("LEAKED"))
  )
}
wait_while <- function(marker) {
  file.create(marker)
  while (file.exists(marker)) Sys.sleep(0.01)
  Sys.getpid()
}
