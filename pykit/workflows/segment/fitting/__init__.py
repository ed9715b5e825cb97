"""Finding the segments and weighing the evidence for them."""
