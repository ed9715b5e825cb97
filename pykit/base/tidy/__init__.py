"""What the tidyverse does, where no pandas call gives its answer."""
