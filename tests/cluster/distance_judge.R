# R's own functions as a user calls them.

gower_all <- function(frames, weights) {
  Map(function(frame, w) as.vector(cluster::daisy(frame, "gower", weights = w, warnType = FALSE)), frames, weights)
}

dist_of <- function(x, method) as.vector(dist(x, method))

scale_of <- function(x, centre, scale) matrix(base::scale(x, centre, scale), nrow(x))

silhouette_all <- function(jobs) {
  lapply(jobs, function(job) unclass(cluster::silhouette(job$labels, dist(job$x, job$metric)))[, 2:3])
}
