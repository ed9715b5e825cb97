"""Prices, the stock and trucks."""
