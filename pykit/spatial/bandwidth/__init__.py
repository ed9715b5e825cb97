"""Choosing the bandwidth of `kde`."""
