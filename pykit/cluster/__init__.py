"""Distances, clustering and silhouettes that give R's answers."""
