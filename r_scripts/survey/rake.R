# Raking with the survey package.

# `codes` and `targets` are lists with an item for each margin: each row's category from 1 (0 if
# it is missing), and each category's total. Raking stops after `max_iter` sweeps, or one that
# moves no total by `tolerance`. With `bounds`, trimming and sweeps then take turns until no
# weight moves by the share `settled` of the largest.
raked_weights <- function(codes, targets, design, max_iter, tolerance, bounds = NULL,
                          settled = 1e-12) {
  # survey refuses a sample of one.
  if (length(design) == 1) return(sum(targets[[length(targets)]]))
  names(codes) <- names(targets) <- paste0("margin", seq_along(codes))
  answers <- list2DF(lapply(codes, factor))
  formulas <- lapply(names(codes), stats::reformulate)
  sample_with <- function(weights) survey::svydesign(ids = ~1, weights = weights, data = answers)

  # Rows with no answer keep their total, and the others share what they have.
  population <- function(name, weights) {
    totals <- targets[[name]]
    missing <- codes[[name]] == 0
    if (any(missing)) totals <- totals * sum(weights[!missing]) / sum(totals)
    present <- levels(answers[[name]])
    totals <- c(sum(weights[missing]), totals)[as.integer(present) + 1]
    stats::setNames(data.frame(present, totals), c(name, "Freq"))
  }
  sweep_once <- function(weights) {
    sample <- sample_with(weights)
    for (margin in seq_along(codes)) {
      totals <- population(names(codes)[margin], stats::weights(sample))
      sample <- survey::postStratify(sample, formulas[[margin]], totals)
    }
    stats::weights(sample)
  }
  totals_of <- function(weights) {
    unlist(lapply(codes, function(code) rowsum(weights[code > 0], code[code > 0])))
  }

  weights <- design
  if (all(unlist(codes) > 0) && tolerance < sum(design)) {
    control <- list(maxit = max_iter, epsilon = tolerance / sum(design), verbose = FALSE)
    populations <- lapply(names(codes), population, weights)
    # The caller reports any margin that is missed.
    raked <- suppressWarnings(survey::rake(sample_with(weights), formulas, populations, control))
    weights <- stats::weights(raked)
  } else {
    # survey::rake takes no missing answers.
    for (step in seq_len(max_iter)) {
      before <- totals_of(weights)
      weights <- sweep_once(weights)
      if (max(abs(totals_of(weights) - before)) < tolerance) break
    }
  }
  for (step in seq_len(if (is.null(bounds)) 0 else max_iter)) {
    before <- weights
    trimmed <- pmin(pmax(weights, bounds[1]), bounds[2])
    if (all(trimmed == weights)) break
    weights <- sweep_once(trimmed)
    if (max(abs(weights - before)) < settled * max(weights)) break
  }
  as.vector(weights)
}
