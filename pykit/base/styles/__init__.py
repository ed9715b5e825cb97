"""R's colours, symbols and line types, as matplotlib takes them."""
