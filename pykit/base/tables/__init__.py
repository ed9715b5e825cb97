"""Tables of counts, and the classes that they count."""
