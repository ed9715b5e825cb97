"""Tables and geometry in."""
