"""Choosing an engine, and what the reference and native engines run on."""
