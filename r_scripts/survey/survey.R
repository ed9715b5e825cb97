# Design-based estimates with the survey package.

# Builds the design that `recipe` describes, and calls the function `name` on it.
on_design <- function(recipe, name, arguments) {
  before <- options(survey.lonely.psu = recipe$lonely)
  on.exit(options(before))
  of_stages <- function(part) list2DF(stats::setNames(lapply(recipe$stages, `[[`, part), paste0(part, seq_along(recipe$stages))))
  sizes <- of_stages("size")
  design <- survey::svydesign(
    ids = of_stages("units"), strata = of_stages("strata"), weights = recipe$weights,
    fpc = if (any(is.finite(sizes[[1]]))) sizes, data = data.frame(row = seq_along(recipe$weights))
  )
  do.call(name, c(list(Reduce(adjusted, recipe$steps, design)), arguments), envir = environment(on_design))
}

# With these columns, each of which has a value for every row of the whole sample.
holding <- function(design, columns) {
  design$variables <- data.frame(row = design$variables$row, as.data.frame(columns)[design$variables$row, , drop = FALSE])
  design
}

domain <- function(design, keep) design[keep[design$variables$row], ]

adjusted <- function(design, step) {
  population <- function(name, targets) stats::setNames(data.frame(seq_along(targets), targets), c(name, "Freq"))
  names <- paste0("m", seq_along(step$targets))
  switch(step$kind,
    subset = domain(design, step$keep),
    trim = survey::trimWeights(design, step$bounds[2], step$bounds[1], step$strict),
    post_stratify = survey::postStratify(holding(design, list(m = step$codes)), ~m, population("m", step$targets)),
    rake = suppressWarnings(survey::rake(
      holding(design, stats::setNames(step$codes, names)), lapply(names, stats::reformulate),
      unname(Map(population, names, step$targets)),
      list(maxit = step$max_iter, epsilon = step$epsilon, verbose = FALSE)
    )),
    calibrate = {
      independent <- with(qr(step$X), pivot[seq_len(rank)])
      X <- step$X[, independent, drop = FALSE]
      design <- holding(design, X)
      survey::calibrate(
        design, columns_of(design, FALSE), step$totals[independent],
        calfun = step$method, bounds = step$bounds, epsilon = 1e-12, maxit = 100
      )
    }
  )
}

columns_of <- function(design, intercept = TRUE) stats::reformulate(names(design$variables)[-1], intercept = intercept)

# `codes` numbers each row's group from 0; a row with -1 takes no part. Each part has a row a group.
estimates <- function(design, statistic, values, codes, interval = NULL, level = NULL, probs = NULL) {
  values[is.na(values)] <- 0
  design <- holding(design, values)
  names <- names(design$variables)[-1]
  averaged <- function(estimator, part) {
    weights <- stats::weights(part)
    populous <- sum(weights) > sum(weights != 0)
    found <- estimator(columns_of(part), part, deff = populous)
    effects <- if (populous) survey::deff(found) else NA * stats::coef(found)
    list(estimates = stats::coef(found), covariance = stats::vcov(found), design_effects = effects)
  }
  in_group <- function(code) {
    part <- domain(design, codes == code)
    switch(statistic,
      mean = averaged(survey::svymean, part),
      total = averaged(survey::svytotal, part),
      ratio = {
        found <- survey::svyratio(stats::reformulate(utils::head(names, -1)), stats::reformulate(utils::tail(names, 1)), part, covmat = TRUE)
        list(estimates = stats::coef(found), covariance = stats::vcov(found))
      },
      proportion = {
        method <- if (interval == "logit") "xlogit" else interval
        limits <- sapply(names, function(name) attr(survey::svyciprop(stats::reformulate(name), part, method, level), "ci"))
        c(averaged(survey::svymean, part), list(lower = limits[1, ], upper = limits[2, ]))
      },
      quantile = {
        found <- do.call(rbind, survey::svyquantile(columns_of(part), part, probs, alpha = 1 - level))
        list(estimates = found[, 1], covariance = diag(found[, 4]^2, nrow(found)), lower = found[, 2], upper = found[, 3])
      }
    )
  }
  groups <- lapply(0:max(codes), in_group)
  lapply(stats::setNames(nm = names(groups[[1]])), function(part) unname(unlist(lapply(groups, `[[`, part))))
}

model <- function(design, y, X, used, family) {
  values <- cbind(y, X)
  values[is.na(values)] <- 0
  design <- domain(holding(design, unname(values)), used)
  formula <- stats::reformulate(names(design$variables)[-(1:2)], "V1", intercept = FALSE)
  family <- switch(family, gaussian = stats::gaussian(), binomial = stats::quasibinomial(), poisson = stats::quasipoisson())
  fit <- suppressWarnings(survey::svyglm(formula, design, family = family, control = list(epsilon = 1e-14, maxit = 100)))
  list(coefficients = unname(stats::coef(fit)), covariance = unname(stats::vcov(fit)), df = fit$df.residual)
}

independence <- function(design, first, second, codes, statistic) {
  design <- domain(holding(design, list(a = factor(pmax(first, 0)), b = factor(pmax(second, 0)))), codes == 0)
  test <- survey::svychisq(~ a + b, design, if (statistic == "f") "F" else "Chisq")
  list(statistic = unname(test$statistic), df = unname(test$parameter), p = unname(test$p.value))
}
