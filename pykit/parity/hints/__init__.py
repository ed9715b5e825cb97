"""Why two answers differ. Each cause is tested on the values before it is named."""
