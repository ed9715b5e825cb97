"""Kernels, their sums and edge corrections: what `kde`, the selectors and `ks` compute with."""
