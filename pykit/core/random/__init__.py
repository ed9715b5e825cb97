"""R's random numbers."""
