"""Reading and screening trips."""
