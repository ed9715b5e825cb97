import numpy as np
import pandas as pd
import pytest
import shapely
from matplotlib.figure import Figure

import pykit as pk
from pykit.workflows.flow.outputs import maps as report_maps
from tests.workflows.flow.made_trips import flow, random_trips

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture(scope="module")
def result():
    return flow(pk.synthetic_trips(20_000, days=4), simulate=True, response=(0, 0.5), seeds=2)


def page_of(result, folder):
    result.save(folder)
    return (folder / "report.html").read_text(encoding="utf-8")


def test_the_report_says_what_is_synthetic_thin_and_assumed(result, tmp_path):
    page = page_of(result, tmp_path)
    for words in ("These trips are synthetic", "too few trips", "is an assumption", "held-out"):
        assert words in page
    assert "synthetic trips" in repr(result)
    assert "ynthetic" not in page_of(flow(random_trips(0)), tmp_path)


def test_plot_draws_a_periods_levels(result):
    axes = result.plot("checkins", "2016-08-02 07:00", ax=(given := Figure().add_subplot()))
    assert axes is given
    assert axes.get_title("left") == "Synthetic trips, Tue 2 Aug 2016, 06:00–12:00"
    assert len(axes.get_legend().get_texts()) == 11
    cells = result.cells.set_index("period").loc["2016-08-02 06:00"]
    assert result.surface("checkins", "2016-08-02 07:00").values.max() == cells["checkins"].max()


def test_a_page_too_large_keeps_the_periods_around_the_busiest(result, tmp_path, monkeypatch):
    monkeypatch.setattr(report_maps, "MOST_PACKED_BYTES", 30_000)
    monkeypatch.setattr(report_maps, "MOST_CELLS_A_SIDE", 40)
    page = page_of(result, tmp_path)
    assert "periods around the busiest" in page and "ground around the busiest cell" in page


@pytest.mark.browser
def test_the_slider_changes_the_period_and_hovering_shows_the_rate(result, tmp_path, open_page):
    result.save(tmp_path)
    page = open_page(tmp_path / "report.html")
    name = page.locator("#period-name")
    name.get_by_text("06:00–12:00").wait_for()
    page.locator("#period-map").scroll_into_view_if_needed()
    rail = page.locator("#period-map .slider-rail-touch-rect").bounding_box()
    page.mouse.click(rail["x"] + 3, rail["y"] + rail["height"] / 2)
    name.get_by_text("Mon 1 Aug 2016, 00:00–06:00").wait_for()
    page.get_by_label("Next period").click()
    name.get_by_text("Mon 1 Aug 2016, 06:00–12:00").wait_for()

    peak = result.cells.set_index("period").loc["2016-08-01 06:00"].nlargest(1, "checkouts").iloc[0]
    top = page.locator("[data-kind='0'][data-break='0']").inner_text()
    assert float(top) == pytest.approx(peak["checkouts"], rel=1e-3)
    x, y = result.surface().projection.to_metres(peak["lon"], peak["lat"])
    to_screen = """(map, [x, y]) => {
        const {xaxis, yaxis} = map._fullLayout, box = map.getBoundingClientRect();
        return [box.x + xaxis._offset + xaxis.l2p(x), box.y + yaxis._offset + yaxis.l2p(y)];
    }"""
    page.mouse.move(*page.locator("#period-map").evaluate(to_screen, [x[0], y[0]]))
    label = page.locator("#period-map .hovertext").text_content()
    assert f"{peak['checkouts']:.3g} check-outs, level 1" in label
    assert f"lon {peak['lon']:.4f}" in label
    routes = page.locator("#total-map").evaluate("map => map.data[2].x.length")
    assert routes == 3 * len(result.dispatch.iloc[:, 1:5].drop_duplicates()) > 0


@pytest.mark.browser
def test_names_stay_text(tmp_path, open_page):
    geopandas = pytest.importorskip("geopandas")
    names = ["<script>alert(1)</script>", "静安区"]
    boxes = [shapely.box(120.9, 30.9, 121, 31.1), shapely.box(121, 30.9, 121.1, 31.1)]
    area = geopandas.GeoDataFrame({"name": names}, geometry=boxes, crs=4326).to_crs(32651)
    path = tmp_path / "<img src=x onerror=alert(2)>.csv"
    random_trips(0).to_csv(path, index=False)
    flow(path, area=area).save(tmp_path / "out")
    text = open_page(tmp_path / "out" / "report.html").inner_text("body")
    assert all(name in text for name in (*names, path.name))


@pytest.mark.r
def test_the_stand_alone_r_script_gives_the_same_numbers(tmp_path):
    from pykit.bridge.environment import R_SCRIPTS
    from tests.support import run_rscript

    trips = pk.synthetic_trips(1500, days=2).sample(frac=1, random_state=0)
    trips.iloc[3, 1] = np.nan
    trips.to_csv(tmp_path / "trips.csv", index=False)
    ran = run_rscript(R_SCRIPTS / "flow_workflow.R", tmp_path / "trips.csv", tmp_path / "out")
    assert ran.returncode == 0, ran.stderr
    ours = flow(tmp_path / "trips.csv")
    assert ours.incentives["total"].any()
    for name in ("cells", "levels", "incentives"):
        theirs = pd.read_csv(tmp_path / "out" / f"{name}.csv").drop(
            columns=["x", "y"], errors="ignore"
        )
        numbers = theirs.select_dtypes("number")
        np.testing.assert_allclose(getattr(ours, name)[numbers.columns], numbers, rtol=0, atol=1e-8)
