"""Grading, maps, zones, districts, export and `pykit kde`, on synthetic data."""

from __future__ import annotations

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import shapely

import pykit as pk
from benchmarks.harness import Case, Peer, close, results_agree
from pykit.spatial.maps.levels.grade import grade_batch

SIDE = 40_000


def cases(scale: float) -> Iterator[Case]:
    yield from _grading(scale)
    with tempfile.TemporaryDirectory() as folder:
        yield from _maps(scale, Path(folder))
        yield _command(scale, Path(folder))


def _beside_r(job: str, call: partial, target: float | None = None, **peers: Peer) -> Case:
    r = Peer(partial(call, engine="r"), results_agree, target)
    return Case(job, partial(call, engine="native"), {"R": r, **peers})


def _grading(scale: float) -> Iterator[Case]:
    import jenkspy

    random, n = np.random.default_rng(1), int(10_900 * scale)
    for kind, decimals in (("", 15), (", repeated", 2)):
        values = random.gamma(0.7, size=n).round(decimals)
        job = f"Fisher breaks, {n:,} values{kind}, 12 classes"
        call = partial(pk.grade, values, 12, style="fisher")
        if scale > 1:  # both peers are quadratic
            yield Case(job, partial(call, engine="native"))
            continue
        peer = Peer(
            partial(jenkspy.jenks_breaks, values, 12),
            lambda ours, maxima, v=values: close(
                [v[ours.levels == k].max() for k in range(12, 0, -1)], maxima[1:]
            ),
            target=30,
        )
        yield _beside_r(job, call, jenkspy=peer)
    values = random.gamma(0.7, size=100 * n)
    for style in ("equal", "quantile", "sd"):
        yield _beside_r(
            f"{style} breaks, {len(values):,} values", partial(pk.grade, values, 12, style=style)
        )
    batch = partial(grade_batch, random.gamma(0.7, size=(248, n)), 12, limits="range")
    r = Peer(partial(batch, engine="r"), lambda ours, theirs: all(map(results_agree, ours, theirs)))
    yield Case(f"grade 248 sets of {n:,} values", partial(batch, engine="native"), {"R": r})


def _clustered(n: int) -> np.ndarray:
    random = np.random.default_rng(2)
    centres = random.uniform(0.1 * SIDE, 0.9 * SIDE, (60, 2))
    return (centres[random.integers(0, 60, n)] + random.normal(0, 900, (n, 2))).clip(0, SIDE)


def _maps(scale: float, folder: Path) -> Iterator[Case]:
    window = (0, 0, SIDE, SIDE)
    points = pk.Points(_clustered(int(100_000 * scale)), window=window, crs="EPSG:32651")
    surface = pk.kde(points, sigma=300, shape=round(256 * scale**0.5), engine="native")
    grading, cells = pk.grade(surface, 12, engine="native"), f"{surface.values.size:,} cells"
    yield _beside_r(
        f"choropleth, {cells}", partial(pk.choropleth, surface, grading, path=folder / "map.png"), 1
    )
    yield Case(f"zones, {cells}", partial(pk.zones, surface, grading))
    seeds = shapely.multipoints(np.random.default_rng(3).uniform(0, SIDE, (50, 2)))
    districts = shapely.segmentize(shapely.get_parts(shapely.voronoi_polygons(seeds)), 100)
    yield Case(f"by_district, {cells}", partial(pk.by_district, surface, districts))
    yield Case(f"by_district, {len(points):,} points", partial(pk.by_district, points, districts))
    yield Case(f"explore, {cells}", partial(surface.explore, grading))
    yield _geojson(surface, folder)
    yield Case(f"GeoTIFF, {cells}", partial(surface.to_geotiff, folder / "surface.tif"))


def _geojson(surface: pk.Surface, folder: Path) -> Case:
    import geopandas

    ours, theirs, grid = folder / "ours.geojson", folder / "theirs.geojson", surface.grid

    def cells() -> geopandas.GeoDataFrame:
        row, column = np.indices(grid.shape).reshape(2, -1)
        x, y = grid.xmin + grid.dx * column, grid.ymin + grid.dy * row
        boxes = shapely.box(x, y, x + grid.dx, y + grid.dy)
        values = {"value": surface.values.ravel()}
        return geopandas.GeoDataFrame(values, geometry=boxes, crs=surface.crs).to_crs(4326)

    def same(*_: object) -> bool:
        one, other = map(geopandas.read_file, (ours, theirs))
        return close(one["value"], other["value"]) and one.geom_equals_exact(other, 1e-8).all()

    peers = {
        "GeoPandas, to_file": Peer(lambda: cells().to_file(theirs), same, 2),
        "GeoPandas, to_json": Peer(lambda: theirs.write_text(cells().to_json()), same, 2),
    }
    return Case(f"GeoJSON, {surface.values.size:,} cells", partial(surface.to_geojson, ours), peers)


def _command(scale: float, folder: Path) -> Case:
    degrees = _clustered(int(100_000 * scale)) / 1e5 + (121.2, 31.0)
    pd.DataFrame(degrees.round(5), columns=["lon", "lat"]).to_csv(
        folder / "points.csv", index=False
    )

    def run(engine: str) -> pd.Series:
        flags = ["--out", str(folder / engine), "--engine", engine, "--radius", "787"]
        command = [sys.executable, "-m", "pykit", "kde", str(folder / "points.csv"), *flags]
        subprocess.run(command, check=True, capture_output=True)
        return pd.read_csv(folder / engine / "cells.csv")["value"]

    return Case(
        f"pykit kde, {len(degrees):,} points",
        partial(run, "native"),
        {"R": Peer(partial(run, "r"), close)} if scale <= 1 else {},
    )
