"""spatstat, ks and classInt."""
