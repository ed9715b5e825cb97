"""Surfaces, districts and their maps."""
