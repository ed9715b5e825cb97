"""Matrices and arrays, and functions applied over the parts of a value."""
