"""Rules for the tidyverse."""
