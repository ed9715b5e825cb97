"""Splitting data for training, and scoring predictions."""
