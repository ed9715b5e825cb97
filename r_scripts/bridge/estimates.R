# The plain named values by which pk.compare judges an R object, the main one first. They carry the
# names that pykit/parity/pairs gives to the Python twin's. A name that starts with a dot is not
# compared: it is evidence for the hints.

estimates <- function(x) UseMethod("estimates")

estimates.default <- function(x) NULL

without_nulls <- function(values) Filter(Negate(is.null), values)

# A row for each term, so that an aliased one is NA and not left out.
coefficient_estimates <- function(table, terms = rownames(table)) {
  column <- function(at) {
    if (at <= ncol(table)) stats::setNames(table[match(terms, rownames(table)), at], terms)
  }
  without_nulls(list(
    coefficients = column(1), std_errors = column(2), statistics = column(3), p_values = column(4)
  ))
}

anova_estimates <- function(table) {
  column <- function(name) {
    if (name %in% names(table)) stats::setNames(table[[name]], trimws(rownames(table)))
  }
  without_nulls(list(
    sum_sq = column("Sum Sq"), df = column("Df"), mean_sq = column("Mean Sq"),
    f_statistics = column("F value"), f_p_values = column("Pr(>F)")
  ))
}

estimates.summary.lm <- function(x) {
  c(coefficient_estimates(x$coefficients, names(x$aliased)), without_nulls(list(
    residual_df = x$df[2], sigma = x$sigma, r_squared = x$r.squared,
    adjusted_r_squared = x$adj.r.squared, f_statistic = unname(x$fstatistic[1])
  )))
}

estimates.lm <- function(x) {
  c(estimates(suppressWarnings(stats::summary.lm(x))), list(
    fitted = unname(x$fitted.values), log_likelihood = as.numeric(stats::logLik(x))
  ))
}

estimates.mlm <- function(x) list(coefficients = stats::coef(x), fitted = unname(x$fitted.values))

estimates.aov <- function(x) {
  if (inherits(x, "mlm")) {
    return(estimates.mlm(x))
  }
  c(estimates.lm(x), estimates(summary(x)))
}

estimates.summary.aov <- function(x) if (length(x) == 1) anova_estimates(x[[1]]) else stacked_anovas(x)

stacked_anovas <- function(tables) {
  columns <- c(sum_sq = "Sum Sq", df = "Df", f_statistics = "F value")
  lapply(columns, function(name) {
    parts <- lapply(tables, function(table) if (name %in% names(table)) table[[name]] else NA * table$Df)
    unlist(parts, use.names = FALSE)
  })
}

estimates.anova <- function(x) {
  if (!"RSS" %in% names(x) || !"Res.Df" %in% names(x)) {
    return(if ("Sum Sq" %in% names(x)) anova_estimates(x))
  }
  without_nulls(list(
    residual_sum_sq = x[["RSS"]], residual_df = x[["Res.Df"]], sum_sq = x[["Sum of Sq"]],
    f_statistics = x[["F"]], f_p_values = x[["Pr(>F)"]]
  ))
}

estimates.summary.glm <- function(x) {
  c(coefficient_estimates(x$coefficients, names(x$aliased)), list(
    residual_df = x$df.residual, deviance = x$deviance, null_deviance = x$null.deviance
  ))
}

estimates.glm <- function(x) {
  c(estimates.summary.glm(suppressWarnings(summary(x))), list(
    fitted = unname(x$fitted.values),
    log_likelihood = as.numeric(suppressWarnings(stats::logLik(x)))
  ), glm_data(x))
}

# What shows a penalty in scikit-learn's fit. On more data than this its default hardly matters.
glm_data <- function(x) {
  canonical <- paste(x$family$family, x$family$link) %in% c("binomial logit", "poisson log")
  if (canonical && !is.null(x$model) && length(x$y) * length(x$coefficients) <= 1e6) {
    without_nulls(list(.design = bare(stats::model.matrix(x)), .response = unname(x$y)))
  }
}

mixed_estimates <- function(x, coefficients, variances) {
  list(
    coefficients = coefficients,
    std_errors = stats::setNames(sqrt(diag(as.matrix(stats::vcov(x)))), names(coefficients)),
    sigma = stats::sigma(x), random_variances = unname(variances),
    log_likelihood = as.numeric(stats::logLik(x))
  )
}

estimates.lme <- function(x) {
  relative <- lapply(rev(as.matrix(x$modelStruct$reStruct)), diag)
  mixed_estimates(x, x$coefficients$fixed, unlist(relative) * x$sigma^2)
}

estimates.merMod <- function(x) {
  mixed_estimates(x, lme4::fixef(x), unlist(lapply(lme4::VarCorr(x), diag)))
}

estimates.htest <- function(x) {
  if (is.data.frame(x$statistic)) x$statistic <- x$statistic[[1]] # spatstat's, beside its rank
  correlation <- any(names(x$estimate) %in% c("cor", "rho", "tau"))
  without_nulls(list(
    p_value = unname(x$p.value), statistic = unname(x$statistic),
    df = if (any(grepl("df", names(x$parameter)))) unname(x$parameter),
    correlation = if (correlation) unname(x$estimate),
    estimate = if (!correlation) unname(x$estimate),
    interval = as.vector(x$conf.int), expected = if (!is.null(x$expected)) bare(x$expected),
    .method = x$method, .observed = if (!is.null(x$observed)) bare(x$observed),
    .std_error = x$stderr
  ))
}

bare <- function(x) if (length(dim(x)) > 1) array(as.vector(x), dim(x)) else as.vector(x)

component_estimates <- function(rotation, sdev) {
  list(rotation = rotation, sdev = unname(sdev), variance_share = unname(sdev^2 / sum(sdev^2)))
}

estimates.prcomp <- function(x) component_estimates(x$rotation, x$sdev)

estimates.summary.prcomp <- estimates.prcomp

estimates.princomp <- function(x) component_estimates(unclass(x$loadings), x$sdev)

estimates.kmeans <- function(x) {
  list(
    labels = unname(x$cluster) - 1L, centres = unname(x$centers), sizes = x$size,
    withinss = x$withinss, tot_withinss = x$tot.withinss, totss = x$totss
  )
}

estimates.histogram <- function(x) unclass(x)[c("breaks", "counts", "density", "mids")]

estimates.summary.princomp <- estimates.princomp

estimates.TukeyHSD <- function(x) {
  table <- do.call(rbind, unclass(x))
  column <- function(name) unname(table[, name])
  list(
    differences = column("diff"), half_widths = column("upr") - column("diff"),
    p_values = column("p adj")
  )
}

estimates.pairwise.htest <- function(x) list(p_values = x$p.value)

estimates.power.htest <- function(x) Filter(is.numeric, unclass(x))

estimates.chisqTest <- function(x) list(p_value = x$p, statistic = x$ChiSquare, df = x$Df)

estimates.density <- function(x) list(y = x$y, x = x$x, bw = x$bw)

estimates.ecdf <- function(x) list(x = stats::knots(x), y = x(stats::knots(x)))

estimates.integrate <- function(x) list(value = x$value)

estimates.lda <- function(x) x[c("scaling", "means", "prior", "svd")]

estimates.summary.manova <- function(x) list(tests = x$stats)

estimates.principal <- function(x) list(loadings = unclass(x$loadings), values = x$values)

estimates.confusionMatrix <- function(x) {
  list(table = x$table, overall = x$overall, by_class = x$byClass)
}

estimates.preProcess <- function(x) {
  if (is.null(x$ranges)) {
    list(center = x$mean, scale = x$std)
  } else {
    list(center = x$ranges[1, ], scale = x$ranges[2, ] - x$ranges[1, ])
  }
}

estimates.formula <- function(x) list(text = paste(trimws(deparse(x, 500L)), collapse = " "))

# Results that are judged by all of their numbers, under the names that `Parts` gives them.
numeric_parts <- function(x) {
  parts <- lapply(Filter(is.numeric, unclass(x)), unclass)
  stats::setNames(parts, tolower(chartr(".", "_", names(parts))))
}

estimates.roc <- estimates.acf <- estimates.loess <- estimates.decomposed.ts <- function(x) {
  lapply(numeric_parts(x), as.vector)
}

estimates.boot <- estimates.outlierTest <- estimates.durbinWatsonTest <- numeric_parts

estimates.survfit <- estimates.summary.survfit <- estimates.survdiff <- numeric_parts

estimates.coxph <- estimates.summary.coxph <- numeric_parts

estimates.aovlist <- function(x) estimates(summary(x))

estimates.summary.aovlist <- function(x) stacked_anovas(lapply(x, `[[`, 1))

estimates.tables_aov <- function(x) list(cells = unlist(x$tables, use.names = FALSE))

estimates.KMO <- estimates.corr.test <- estimates.effsize <- numeric_parts

estimates.alpha <- function(x) {
  list(total = x$total, alpha_drop = x$alpha.drop, item_stats = x$item.stats)
}

estimates.bootci <- function(x) lapply(numeric_parts(x)[-(1:2)], unname)

estimates.prediction <- function(x) lapply(c(cutoffs = x@cutoffs, tp = x@tp, fp = x@fp), unname)

estimates.performance <- function(x) lapply(c(y = x@y.values, x = x@x.values), unname)

estimates.qda <- function(x) x[c("means", "prior")]

estimates.naiveBayes <- function(x) {
  list(tables = unlist(x$tables, use.names = FALSE), apriori = as.vector(x$apriori))
}

estimates.rpart <- function(x) {
  fitted <- if (x$method == "class") x$frame$yval2[, ncol(x$frame$yval2) / 2 + 1] else x$frame$yval
  list(
    nodes = as.numeric(rownames(x$frame)), variables = as.character(x$frame$var), sizes = x$frame$n,
    risks = x$frame$dev, fitted = unname(fitted[x$where])
  )
}
