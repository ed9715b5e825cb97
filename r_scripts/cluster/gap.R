# The gap statistic with the cluster package. Source core/random.R first.

# clusGap's table, in with_stream's list. `method` is "kmeans", "pam", "clara" or a linkage of
# hclust, and `options` holds further arguments of kmeans.
gap_table <- function(x, k_max, references, power, space, method, options, state) {
  partition <- function(x, k) {
    list(cluster = switch(method,
      kmeans = suppressWarnings(do.call(stats::kmeans, c(list(x, k), options)))$cluster,
      pam = cluster::pam(x, k, cluster.only = TRUE),
      clara = cluster::clara(x, k)$clustering,
      stats::cutree(stats::hclust(stats::dist(x), method), k)
    ))
  }
  with_stream(state, {
    unname(cluster::clusGap(x, partition, k_max, references, power, space, verbose = FALSE)$Tab)
  })
}
