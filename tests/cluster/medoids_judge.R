# R's own functions called as a user would, with none of pykit's R code between.

pam <- function(x, ...) {
  fit <- cluster::pam(x, ...)
  list(medoids = fit$id.med, labels = unname(fit$clustering), objective = unname(fit$objective))
}

pam_gower <- function(frame, k) pam(cluster::daisy(frame, "gower", warnType = FALSE), k)

clara <- function(x, seed = NULL, ...) {
  if (!is.null(seed)) set.seed(seed)
  fit <- cluster::clara(x, rngR = !is.null(seed), ...)
  list(
    medoids = fit$i.med, labels = unname(fit$clustering), objective = fit$objective,
    sample = fit$sample, next_uniform = stats::runif(1)
  )
}

tree <- function(x, method, metric = "euclidean", k = 2, members = NULL) {
  fit <- stats::hclust(stats::dist(x, metric), method, members)
  c(fit[c("merge", "height", "order")], list(cut = unname(stats::cutree(fit, k))))
}

cut_at <- function(x, method, heights) {
  unname(stats::cutree(stats::hclust(stats::dist(x), method), h = heights))
}

dbscan <- function(x, metric, ...) {
  dbscan::dbscan(if (metric == "euclidean") x else stats::dist(x, metric), ...)$cluster
}

# agnes, or diana if there is no method.
banner <- function(x, metric, method = NULL, terms = NULL) {
  given <- c(list(x, metric = metric), method = method, if (length(terms)) list(par.method = terms))
  fit <- do.call(if (is.null(method)) cluster::diana else cluster::agnes, given)
  list(merge = fit$merge, order = fit$order, height = fit$height, coefficient = c(fit$ac, fit$dc))
}
