"""Watching what a statement does, and judging it against what R did."""
