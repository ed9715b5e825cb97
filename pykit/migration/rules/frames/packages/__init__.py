"""Rules for packages that have frames of their own."""
