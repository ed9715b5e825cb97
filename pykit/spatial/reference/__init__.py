"""Measuring against R: spatstat as an engine, and the gap between two answers."""
