# `estimates` for clusterings, under the names of the quantities of pykit's results. Rows and
# clusters count from 0, but for a silhouette, which keeps the labels that it was given.

estimates.pam <- function(x) {
  list(
    labels = unname(x$clustering) - 1L, medoids = x$id.med - 1L,
    objective = x$objective[["swap"]], start_objective = x$objective[["build"]]
  )
}

estimates.clara <- function(x) {
  list(labels = unname(x$clustering) - 1L, medoids = x$i.med - 1L, objective = x$objective)
}

estimates.summary.pam <- function(x) list(clusinfo = x$clusinfo)

estimates.summary.clara <- estimates.summary.pam

# The class of both the dbscan package's results and fpc's, which alone mark the core rows.
estimates.dbscan <- function(x) without_nulls(list(labels = x$cluster - 1L, core = x$isseed))

estimates.silhouette <- function(x) {
  list(widths = unname(x[, "sil_width"]), neighbours = unname(x[, "neighbor"]))
}

estimates.summary.silhouette <- function(x) list(avg.width = x$avg.width)

estimates.dendrogram <- function(x) {
  list(order = stats::order.dendrogram(x) - 1L, heights = sort(stats::as.hclust(x)$height))
}

estimates.twins <- function(x) {
  list(merge = x$merge, order = x$order - 1L, banner = x$height, coefficient = c(x$ac, x$dc))
}

estimates.summary.agnes <- estimates.twins

estimates.summary.diana <- estimates.twins

estimates.clusGap <- function(x) {
  columns <- c(gap = "gap", se = "SE.sim", log_w = "logW", expected_log_w = "E.logW")
  lapply(columns, function(name) unname(x$Tab[, name]))
}

estimates.kcca <- function(x) list(centers = unname(x@centers), cluster = unname(x@cluster))
