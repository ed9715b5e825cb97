"""Point patterns, kernel density, grading and maps."""
