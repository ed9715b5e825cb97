"""Density-based clustering."""
