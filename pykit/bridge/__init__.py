"""Calling R: `pk.r`, the worker, conversion and set-up."""
