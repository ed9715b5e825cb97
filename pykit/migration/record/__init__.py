"""Running a script once in R, and keeping what each statement did."""
