"""Base graphics, colours and devices."""
