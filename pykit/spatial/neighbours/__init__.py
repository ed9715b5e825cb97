"""How near are neighbours: distances, the functions G, F and J, and the Clark–Evans test."""
