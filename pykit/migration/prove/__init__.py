"""Running the Python and judging it against the recording."""
