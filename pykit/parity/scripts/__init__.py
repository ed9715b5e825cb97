"""`pykit compare`: an R script and its port, each run and then judged variable by variable."""
