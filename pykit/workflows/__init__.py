"""Whole analyses, from a file to a report."""
