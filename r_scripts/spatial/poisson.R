# Intensity as a function of covariates, by spatstat's ppm and rhohat. Needs patterns.R.

# `weights` and the rows of `design` are for the points and then the dummies. The first column
# of `design` is the intercept's.
poisson_fit <- function(pattern, dummies, weights, design) {
  points <- as_pattern(pattern)
  dummy <- spatstat.geom::ppp(dummies$x, dummies$y, window = points$window, check = FALSE)
  covariates <- as.data.frame(design)
  trend <- stats::reformulate(c("1", names(covariates)[-1]))
  scheme <- spatstat.geom::quad(points, dummy, weights)
  fit <- spatstat.model::ppm.quad(scheme, trend, covariates = covariates)
  list(
    coefficients = unname(stats::coef(fit)), covariance = unname(as.matrix(stats::vcov(fit))),
    log_likelihood = as.numeric(stats::logLik(fit))
  )
}

# `covariate` is "x", "y" or the arguments of as_image. Also needs random.R.
covariate_effect <- function(pattern, covariate, bw, state, jitter) {
  if (is.list(covariate)) covariate <- do.call(as_image, covariate)
  with_stream(state, {
    found <- spatstat.explore::rhohat(as_pattern(pattern), covariate, bw = bw, jitter = jitter)
    list(z = found[[1]], values = na_to_nan(found$rho), variances = na_to_nan(found$var))
  })
}
