"""Run a method's engines side by side and judge them."""
