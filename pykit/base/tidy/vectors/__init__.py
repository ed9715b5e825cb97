"""Functions of columns: cases, windows, strings, factors and dates."""
