# Ripley's K by spatstat. Needs patterns.R.

# A list with K at each of r, which ascends from 0, under each of Kest's corrections.
k_function <- function(pattern, r, corrections) {
  # Uneven distances only cost time.
  estimate <- without_warning("evenly spaced", spatstat.explore::Kest(
    as_pattern(pattern),
    r = r, correction = corrections, nlarge = Inf
  ))
  columns_of(estimate, corrections)
}
