"""Prices, trucks, and the replay that tests them."""
