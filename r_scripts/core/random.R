# Sharing a random stream with Python.

# Evaluate `expression` with the generator at `state`, the integers of a .Random.seed, and
# return list(value, state). The generator is then put back as it was.
# States travel as doubles because R reads the integer -2^31 as NA.
with_stream <- function(state, expression) {
  if (!exists(".Random.seed", envir = globalenv())) stats::runif(1)
  before <- get(".Random.seed", envir = globalenv())
  on.exit(assign(".Random.seed", before, envir = globalenv()))
  state[state == -2^31] <- NA
  assign(".Random.seed", as.integer(state), envir = globalenv())
  value <- expression
  list(value = value, state = as.double(get(".Random.seed", envir = globalenv())))
}
