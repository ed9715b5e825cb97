import io
from dataclasses import replace

import geopandas
import numpy as np
import pytest
import shapely
from matplotlib import colors, image
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.image import imread

import pykit as pk

ENGINES = ["native", pytest.param("r", marks=pytest.mark.r)]
HOSTILE = '静安区 <script>alert(1)</script> $x^{$ =1+1 "); stop(" %s %{z}'


@pytest.fixture(scope="module")
def surface():
    """One hot spot, in the upper left of a window with a corner cut off."""
    window = shapely.Polygon([(0, 0), (3000, 0), (4000, 1000), (4000, 3000), (0, 3000)])
    points = pk.Points([1000], [2300], window=window, crs="EPSG:32651")
    return pk.kde(points, sigma=400, cell=100, engine="native")


@pytest.fixture(scope="module")
def districts(surface):
    shapes = [shapely.box(x, 0, x + 2000, 3000) for x in (0, 2000, 5000)]
    frame = geopandas.GeoDataFrame({"name": [HOSTILE, "b", "c"]}, geometry=shapes, crs=surface.crs)
    return pk.by_district(surface, frame)


def where_drawn(png, colour):
    """The median position of a colour, as shares of the width and of the height from the top."""
    pixels = image.imread(io.BytesIO(png))[..., :3]
    rows, columns = np.nonzero(np.abs(pixels - colors.to_rgb(colour)).max(axis=2) < 0.003)
    assert len(rows) > 1000
    return np.median(columns) / pixels.shape[1], np.median(rows) / pixels.shape[0]


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("palette", ["purple", "orange"])
def test_level_1_is_drawn_darkest_where_the_points_are(surface, engine, palette):
    drawn = pk.choropleth(surface, classes=4, style="equal", palette=palette, engine=engine)
    colours = drawn.to_frame()["colour"]
    assert sum(colors.to_rgb(colours[0])) < sum(colors.to_rgb(colours[3]))
    across, down = where_drawn(drawn._repr_png_(), colours[0])
    assert 0.2 < across < 0.35
    assert 0.15 < down < 0.35


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("kind", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_each_format_takes_hostile_labels(districts, tmp_path, engine, kind, start):
    path = tmp_path / f"地图 100%d.{kind}"
    drawn = pk.choropleth(districts, path=path, title=HOSTILE, units=HOSTILE, engine=engine)
    assert path.read_bytes().startswith(start)
    assert drawn.levels.tolist() == [1, 2, 0]
    assert list(tmp_path.iterdir()) == [path]


def test_legend_units_and_scale(surface):
    axes = surface.plot(pk.grade(surface, breaks=[0, 2.5e-7, 5e-7, 1e-6], engine="native"))
    legend = axes.get_legend()
    assert legend.get_title().get_text() == "points per km²"
    words = [text.get_text() for text in legend.get_texts()]
    assert words == ["1:  0.5 and over", "2:  0.25 to 0.5", "3:  under 0.25"]
    assert pk.choropleth(surface, engine="native").sheet.scale_bar == (1000, "1 km")


@pytest.mark.r
@pytest.mark.parametrize("style", ["pretty", "quantile", "fisher"])
def test_engines_draw_the_same_levels(surface, districts, style):
    for source in (surface, districts):
        assert pk.crosscheck(pk.choropleth, source, style=style).verdict == "identical"


@pytest.mark.parametrize("engine", ENGINES)
def test_an_empty_period_is_drawn(engine):
    empty = pk.kde(pk.Points([], [], window=(0, 0, 9, 9)), sigma=1, shape=(1, 4), engine="native")
    drawn = pk.choropleth(empty, engine=engine)
    assert drawn.levels.tolist() == [[1] * 4]
    assert drawn._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize("engine", ENGINES)
def test_an_infinite_ratio_joins_the_top_level(surface, engine):
    values = surface.values.copy()
    values[0, 0] = np.inf
    ratio = replace(surface, values=values, name="ratio", per_area=False)
    drawn = pk.choropleth(ratio, engine=engine)
    assert (drawn.levels[0, 0], drawn.sheet.units) == (1, "ratio")


@pytest.mark.parametrize("engine", ENGINES)
def test_bad_arguments_leave_no_file(surface, tmp_path, engine):
    for named, arguments, options in [
        ("path", [surface], {"path": tmp_path / "map.gif"}),
        ("palette", [surface], {"palette": "jet"}),
        ("grading", [surface, 5], {}),
        ("source", [surface.values], {}),
    ]:
        with pytest.raises(pk.InputError, match=named):
            pk.choropleth(*arguments, **{"path": tmp_path / "map.png", **options}, engine=engine)
    assert not list(tmp_path.iterdir())


@pytest.mark.browser
def test_interactive_maps_work_offline(surface, districts, tmp_path, open_page):
    for source, told in ((surface, "points per km²"), (districts, HOSTILE)):
        source.explore(title=HOSTILE).write_html(tmp_path / "map.html")
        page = open_page(tmp_path / "map.html")
        assert page.locator(".gtitle").text_content() == HOSTILE
        box = page.locator(".nsewdrag").bounding_box()
        page.mouse.move(box["x"] + 0.2 * box["width"], box["y"] + 0.3 * box["height"], steps=3)
        assert told in page.locator(".hovertext").text_content()


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(("limits", "level"), [((900, 3600), 12), ((-2, -1), 1)])
def test_a_map_that_uses_one_of_its_levels(surface, engine, limits, level):
    grading = pk.grade(surface, classes=12, limits=limits, engine=engine)
    drawn = pk.choropleth(surface, grading, engine=engine)
    across, _ = where_drawn(drawn._repr_png_(), drawn.to_frame()["colour"][level - 1])
    assert 0.3 < across < 0.5


def test_web_mercator_units_are_not_shown_as_kilometres():
    with pytest.warns(pk.PykitWarning, match="not the ground's"):
        oslo = pk.Points([1.19e6, 1.2e6], [8.37e6, 8.38e6], crs="EPSG:3857")
    sheet = pk.choropleth(pk.kde(oslo, engine="native"), engine="native").sheet
    assert (sheet.units, sheet.scale_bar[1]) == ("points per unit area", "2,000 units")


def test_a_narrow_map_has_two_ticks_or_more():
    points = pk.Points.from_lonlat([121.421, 121.479], [31.21, 31.32])
    sheet = pk.choropleth(pk.kde(points, engine="native"), engine="native").sheet
    assert len(sheet.axes[0].labels) > 1


@pytest.mark.r
def test_r_draws_a_window_of_any_shape():
    random = np.random.default_rng(0)
    for tallness in [*random.uniform(0.8, 3, 60), *10 ** random.uniform(-7, 7, 20)]:
        width, west = 10 ** random.uniform(-2, 6), random.choice([0, 5e5])
        points = pk.Points([west], [0], window=(west, 0, west + width, width * tallness))
        shape = random.integers(1, 6, 2)
        blank = pk.kde(points, sigma=width, shape=shape, engine="native")
        drawn = pk.choropleth(blank, pk.grade([0, 1], engine="native"), engine="r")
        assert drawn._repr_png_().startswith(b"\x89PNG")


@pytest.fixture
def frame():
    shapes = [shapely.box(x, 60, x + 0.1, 60.05) for x in (10, 10.1, 10.2)]
    rate = geopandas.pd.array([1, 9, None], "Int64")
    return geopandas.GeoDataFrame({"name": list("abc"), "rate": rate}, geometry=shapes, crs=4326)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_column_of_the_users_own_frame(frame, engine):
    drawn = pk.choropleth(frame, "rate", classes=2, style="equal", engine=engine)
    assert (drawn.levels.tolist(), drawn.sheet.units) == ([2, 1, 0], "rate")
    assert drawn.sheet.tallness == pytest.approx(1 / 3, abs=0.04)  # to scale, not in degrees
    assert sorted(text.get_text() for text in drawn.plot().texts) == list("abc")
    assert 0.3 < where_drawn(drawn._repr_png_(), drawn.sheet.colours[0])[0] < 0.6


def test_several_columns_are_panels_with_one_scale(frame):
    drawn = pk.choropleth(
        frame.assign(later=[9, 17, 1]), ["rate", "later"], classes=2, style="equal"
    )
    assert (drawn.breaks.tolist(), drawn.levels.tolist()) == ([1, 9, 17], [2, 1, 0, 1, 1, 2])
    panels = drawn.plot(ax=Figure().subplots(2, 2))
    assert [axes.get_title("left") for axes in panels] == ["rate", "later"]


def test_a_frame_that_cannot_be_mapped_is_named(frame):
    holed = frame.set_geometry([None, *frame.geometry[1:]])
    for source, column, message in [
        (frame, None, "column="),
        (frame, "rates", "rate"),
        (frame, "name", "column 'name'"),
        (holed, "rate", "without a polygon"),
    ]:
        with pytest.raises(pk.InputError, match=message):
            pk.choropleth(source, column=column)


@pytest.mark.parametrize("count", [2, 5])
def test_panels_share_one_scale(surface, count):
    surfaces = {
        f"day {n}": replace(surface, values=surface.values * n) for n in range(1, count + 1)
    }
    peak = np.nanmax(surface.values)
    assert pk.choropleth(surfaces, style="equal").breaks[-1] == peak * count
    drawn = pk.choropleth(surfaces, pk.grade([], breaks=peak * (np.arange(count + 1) + 0.5)))
    for ax in (None, Figure().subplots(), Figure().subplots(count)):
        panels = drawn.plot(ax=ax)
        assert [axes.get_title("left") for axes in panels] == list(surfaces)
        assert [axes.images[0].get_array().min() for axes in panels] == list(range(count, 0, -1))
        assert sum(axes.get_legend() is not None for axes in panels) == 1
        assert panels[0].figure.axes == list(panels)


def test_panels_in_unlike_units_are_refused(surface):
    with pytest.raises(pk.InputError, match="one unit"):
        pk.choropleth([surface, replace(surface, crs=None)])


def test_every_plot_draws_on_the_axes_given(surface, districts, monkeypatch):
    monkeypatch.setenv("PYKIT_ENGINE", "native")
    points = pk.Points(np.random.default_rng(0).normal(size=(60, 2)))
    density = pk.ks_kde(points)
    methods = pk.kde_at_points, pk.bandwidth, pk.ripley_k, pk.quadrat_counts, pk.ks_bandwidth
    results = [points, surface, districts, density, *(method(points) for method in methods)]
    results += [method(surface) for method in (pk.grade, pk.zones, pk.choropleth)]
    for plot in [density.plot_contours, *(result.plot for result in results)]:
        ax = Figure().subplots()
        assert plot(ax=ax) is ax
        assert ax.has_data()
    pk.choropleth(surface, ax=(ax := Figure().subplots()))
    assert len(ax.images) == 1


@pytest.mark.parametrize("count", [1, 3])
def test_a_saved_png_shows_every_level_and_cuts_nothing_off(tmp_path, count):
    points = pk.Points([2, 3, 8], [2, 3, 6], window=(0, 0, 10, 8))
    surface, path = pk.kde(points, sigma=1, engine="native"), tmp_path / "map.png"
    words = {"title": "Two\nlines", "units": "a long heading for the legend"}
    drawn = pk.choropleth([surface] * count, classes=3, path=path, engine="native", **words)
    pixels = imread(path)[..., :3]
    assert (pixels[[0, -1]] == 1).all() and (pixels[:, [0, -1]] == 1).all()
    legend = drawn.to_frame()
    areas = np.array([np.isclose(pixels, to_rgb(c)).all(axis=2).sum() for c in legend["colour"]])
    np.testing.assert_allclose(areas / areas.sum(), legend["count"] / drawn.levels.size, atol=0.01)
