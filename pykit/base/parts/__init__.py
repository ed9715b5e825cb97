"""Taking and replacing the parts and the names of a value, by R's indices."""
