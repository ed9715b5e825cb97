"""Points, windows, grids and projections."""
