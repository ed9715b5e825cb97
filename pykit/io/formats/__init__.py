"""One module for each family of table files."""
