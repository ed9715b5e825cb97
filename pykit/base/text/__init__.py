"""Text and dates as R writes, reads and matches them."""
