"""What the rules of all packages share."""
