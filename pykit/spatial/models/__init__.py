"""Models of risk and intensity."""
