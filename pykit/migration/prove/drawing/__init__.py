"""What a port's statement draws, judged against the marks that R drew."""
