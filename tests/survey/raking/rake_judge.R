# survey::rake as a user calls it, on each of several jobs.
rake_all <- function(jobs) {
  lapply(jobs, function(job) {
    populations <- lapply(names(job$frame), function(name) {
      setNames(data.frame(levels(job$frame[[name]]), job$targets[[name]]), c(name, "Freq"))
    })
    design <- survey::svydesign(ids = ~1, weights = job$design, data = job$frame)
    control <- list(maxit = job$max_iter, epsilon = job$epsilon)
    margins <- lapply(names(job$frame), reformulate)
    as.vector(weights(suppressWarnings(survey::rake(design, margins, populations, control))))
  })
}
