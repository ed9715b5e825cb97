"""Record an R script, replay it natively and write the Python."""
