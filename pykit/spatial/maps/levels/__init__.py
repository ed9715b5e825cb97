"""Cutting values into levels."""
