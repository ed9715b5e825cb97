"""Distances between rows, and the scaling of columns."""
