"""Fits, tests and tables of other libraries, reduced to the named quantities that R's have."""
