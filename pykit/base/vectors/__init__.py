"""Vectors and factors: making, converting, ordering and summarising them."""
