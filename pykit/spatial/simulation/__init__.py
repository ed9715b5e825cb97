"""Random patterns, and the envelopes and tests that they give."""
