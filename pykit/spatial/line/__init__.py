"""The density of one variable, as ks estimates it."""
