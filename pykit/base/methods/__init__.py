"""Methods that each have their own results and plots."""
