"""Functions of weighted pairs: pair correlation, and the inhomogeneous and cross-type K."""
