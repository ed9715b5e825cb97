"""How a sample was drawn and weighted, and the variance that follows from it."""
