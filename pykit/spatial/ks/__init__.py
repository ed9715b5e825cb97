"""Probability densities and bandwidth matrices, as ks makes them."""
