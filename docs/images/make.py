"""Redraw the README's picture: python docs/images/make.py"""

from pathlib import Path

import pykit as pk

WEST, SOUTH, EAST, NORTH = 121.35, 31.19, 121.54, 31.28

trips = pk.synthetic_trips(200_000)
trips = trips[trips.start_lon.between(WEST, EAST) & trips.start_lat.between(SOUTH, NORTH)]
points = pk.Points.from_lonlat(trips.start_lon, trips.start_lat, window=(WEST, SOUTH, EAST, NORTH))
surface = pk.kde(points, kernel="quartic", radius=787, cell=25, edge="uniform", engine="native")
levels = pk.grade(surface, classes=8, style="fisher", engine="native")
title = "Where bicycle trips start in Shanghai (synthetic data)"
pk.choropleth(
    surface, levels, title=title, path=Path(__file__).with_name("hot-spots.png"), engine="native"
)
