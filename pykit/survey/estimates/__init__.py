"""Estimates and tests whose standard errors follow the design."""
