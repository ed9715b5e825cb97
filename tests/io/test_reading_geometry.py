import json
import zipfile

import geopandas
import pytest
import shapely
from shapely.geometry import mapping

from pykit.core.errors import InputError
from pykit.io.geometry import read_geometry

DEGREES = [shapely.box(121, 31, 121.1, 31.1), shapely.box(121.1, 31, 121.2, 31.1)]
METRES = shapely.box(350_000, 3_450_000, 351_000, 3_451_000)
NAMES = ["静安区", "黄浦区"]


def geojson(path, shapes, encoding="utf-8", **extra):
    features = [
        {
            "type": "Feature",
            "geometry": mapping(shape),
            "properties": {"kind": "district", "name": name},
        }
        for shape, name in zip(shapes, NAMES, strict=False)
    ]
    content = {"type": "FeatureCollection", "features": features, **extra}
    path.write_text(json.dumps(content, ensure_ascii=False), encoding=encoding)
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_geojson(tmp_path, encoding):
    areas = read_geometry(geojson(tmp_path / "a.geojson", DEGREES, encoding))
    assert (list(areas.shapes), areas.names, areas.crs.to_epsg()) == (DEGREES, NAMES, 4326)


def test_geojson_in_a_code_page_keeps_its_names(tmp_path):
    assert read_geometry(geojson(tmp_path / "a.geojson", DEGREES, "gbk")).names == NAMES


def test_metres_need_a_crs(tmp_path):
    path = geojson(tmp_path / "a.geojson", [METRES])
    with pytest.raises(InputError, match=r"not degrees.*--crs"):
        read_geometry(path)
    with pytest.raises(InputError, match="must name a CRS"):
        read_geometry(path, crs="nowhere")
    assert read_geometry(path, crs="EPSG:32651").crs.to_epsg() == 32651
    stated = {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::32651"}}
    assert read_geometry(geojson(path, [METRES], crs=stated)).crs.to_epsg() == 32651
    assert read_geometry(METRES).crs is None


def test_swapped_axes_are_named(tmp_path):
    with pytest.raises(InputError, match="latitude before longitude"):
        read_geometry(geojson(tmp_path / "a.json", [shapely.box(31, 121, 32, 122)]))


def test_geopackage_shapefile_and_frame_agree(tmp_path):
    frame = geopandas.GeoDataFrame({"code": [1, 2], "district": NAMES}, geometry=DEGREES, crs=4490)
    frame.to_file(tmp_path / "a.gpkg")
    frame.to_file(tmp_path / "b.shp")
    with zipfile.ZipFile(tmp_path / "zipped.zip", "w") as archive:
        for part in tmp_path.glob("b.*"):
            archive.write(part, f"districts/{part.name}")
    for source in (frame, *(tmp_path / name for name in ("a.gpkg", "b.shp", "zipped.zip"))):
        areas = read_geometry(source)
        assert shapely.equals(areas.shapes, DEGREES).all()
        assert (areas.names, areas.crs.to_epsg()) == (NAMES, 4490)
        assert areas.attributes["code"].tolist() == [1, 2]


@pytest.mark.parametrize(("encoding", "names"), [("gbk", NAMES), ("cp1251", ["Арбат", "Якиманка"])])
def test_a_shapefile_with_no_code_page(tmp_path, encoding, names):
    path = tmp_path / "a.shp"
    geopandas.GeoDataFrame({"name": names}, geometry=DEGREES, crs=4326).to_file(
        path, encoding=encoding
    )
    assert read_geometry(path, encoding="cp1252").names == names  # what the file states comes first
    path.with_suffix(".cpg").unlink()
    assert read_geometry(path, encoding=encoding).names == names
    assert read_geometry(path).names == names


def test_a_crossed_outline_is_repaired_and_points_are_no_area():
    bow_tie = shapely.Polygon([(0, 0), (2, 2), (2, 0), (0, 2)])
    assert read_geometry([bow_tie, shapely.Point(0, 0), None]).shapes[0].area == pytest.approx(2)
    for nothing in (shapely.Point(0, 0), []):
        with pytest.raises(InputError, match="no polygon"):
            read_geometry(nothing)


def test_published_boundaries(real_data):
    assert "静安区" in read_geometry(real_data / "shanghai/districts.geojson").names
    chicago = read_geometry(real_data / "trips/chicago_community_areas.geojson")
    assert len(chicago) == 77 and "LOOP" in chicago.names
