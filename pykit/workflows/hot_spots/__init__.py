"""Where the hot spots are: ``pykit kde``."""
