draws <- function(seed, kind, n, size, replace, prob = NULL) {
  on.exit(RNGkind(sample.kind = "Rejection"))
  suppressWarnings(set.seed(seed, sample.kind = kind))
  before <- as.double(.Random.seed)
  drawn <- suppressWarnings(sample.int(n, size, replace, prob))
  list(before = before, drawn = drawn, uniform = runif(700, -2, 5), after = as.double(.Random.seed))
}
