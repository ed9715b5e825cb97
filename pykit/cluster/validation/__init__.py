"""How well a clustering fits."""
