"""Rules that take and replace parts and names."""
