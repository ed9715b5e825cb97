"""Random samples, models and tests."""
