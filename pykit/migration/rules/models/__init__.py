"""Rules for random numbers, distributions, models and tests."""
