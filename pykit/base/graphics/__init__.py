"""Base graphics, drawn with matplotlib on its current axes."""
