"""What each column of a survey means, and its answers as numbers."""
