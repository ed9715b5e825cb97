"""Kernel estimates of intensity, as spatstat makes them."""
