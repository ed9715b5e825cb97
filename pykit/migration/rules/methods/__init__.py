"""Rules for methods that each have their own results and plots."""
