"""`pk.r`: the user's own R code, in a worker of its own."""
