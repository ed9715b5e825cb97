"""Verbs that take a frame and give a frame."""
