"""Turning R's syntax into Python's, by rules that can see their operands."""
