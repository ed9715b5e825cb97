"""Summary functions and tests of a point pattern."""
