"""Rules for the functions of columns."""
