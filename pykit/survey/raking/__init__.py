"""Weights that bring a sample to known margins."""
