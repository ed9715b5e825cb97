"""Rules for vectors, factors, matrices and lists."""
