# k-medoids with the cluster package. Source distance.R and core/random.R first.

# PAM's medoids, labels and mean distances before and after the swaps.
# `medoids` are rows to start from in place of the BUILD phase.
pam_clusters <- function(space, k, medoids = NULL, swap = TRUE) {
  fit <- cluster::pam(as_dissimilarity(space), k, diss = TRUE, medoids = medoids, do.swap = swap)
  list(
    medoids = fit$id.med,
    labels = unname(fit$clustering),
    start_objective = fit$objective[["build"]],
    objective = fit$objective[["swap"]]
  )
}

# CLARA's medoids, labels, mean distance and best sample. It draws from R's generator at
# `state`, whose new state is returned too, or without one from its own.
clara_clusters <- function(values, k, metric, samples, sample_size, pam_like, state = NULL) {
  run <- function() {
    fit <- cluster::clara(
      values, k,
      metric = metric, samples = samples, sampsize = sample_size,
      rngR = !is.null(state), pamLike = pam_like
    )
    list(
      medoids = fit$i.med,
      labels = unname(fit$clustering),
      objective = fit$objective,
      sample = fit$sample
    )
  }
  if (is.null(state)) {
    return(run())
  }
  drawn <- with_stream(state, run())
  c(drawn$value, list(state = drawn$state))
}
