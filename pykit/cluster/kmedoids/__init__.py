"""Clustering around medoids."""
