"""Reading and writing files as R does."""
