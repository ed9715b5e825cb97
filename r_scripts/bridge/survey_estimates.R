# The estimates of the survey package's objects. See estimates.R.

estimates.survey.design2 <- function(x) list(weights = unname(1 / x$prob[is.finite(x$prob)]))

estimates.summary.survey.design2 <- estimates.survey.design2

estimates.svystat <- function(x) {
  effects <- if (!is.null(attr(x, "deff"))) as.vector(survey::deff(x))
  without_nulls(list(
    estimates = as.vector(stats::coef(x)), std_errors = as.vector(survey::SE(x)),
    design_effects = if (!anyNA(effects)) effects
  ))
}

estimates.svyratio <- estimates.svystat

estimates.svyciprop <- function(x) {
  limits <- unname(attr(x, "ci"))
  list(estimates = as.vector(x), std_errors = sqrt(as.vector(attr(x, "var"))), lower = limits[1], upper = limits[2])
}

estimates.newsvyquantile <- function(x) {
  if (!isTRUE(attr(x, "hasci"))) return(list(estimates = unname(unlist(x))))
  table <- unname(do.call(rbind, x))
  list(estimates = table[, 1], std_errors = table[, 4], lower = table[, 2], upper = table[, 3])
}

estimates.summary.svyglm <- function(x) {
  c(coefficient_estimates(x$coefficients), list(residual_df = x$df.residual))
}

estimates.svyglm <- function(x) estimates.summary.svyglm(summary(x))
