"""Where bicycles stand, and how many."""
