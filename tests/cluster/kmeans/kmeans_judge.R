# stats::kmeans as a user calls it, on each of several jobs.
fit_all <- function(jobs, algorithm) {
  lapply(jobs, function(job) {
    set.seed(job$seed)
    fit <- suppressWarnings(kmeans(job$x, job$k, job$max_iter, job$nstart, algorithm))
    fit$ifault <- max(0, fit$ifault)
    fit$next_draw <- runif(1)
    unclass(fit)
  })
}
