"""Methods for several variables at once."""
