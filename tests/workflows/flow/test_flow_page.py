"""The report in a browser. Each test visits several pages, since a browser is slow to start."""

import io
import math
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pandas as pd
import pytest
import shapely
from PIL import Image

import pykit as pk
from pykit.workflows.flow.density.rates import Estimator
from tests.workflows.flow.made_trips import PLANE, flow, random_trips, trips_in_metres

pytestmark = pytest.mark.browser

HOSTILE = ["</script><script>alert(1)</script>", "<img src=x onerror=alert(2)>", "静安区 & $x$"]
MAP = "CityMap.all.find(map => map.box.id === id)"


@pytest.fixture
def opened(open_page, tmp_path):
    def open_result(result):
        result.save(tmp_path / "out")
        page = open_page(tmp_path / "out" / "report.html")
        page.wait_for_selector("body[data-ready]")
        return page

    return open_result


def settled(page):
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")


def on_screen(page, id, lon, lat):
    settled(page)
    xy = np.ravel(PLANE.to_metres(lon, lat)).tolist()
    return page.evaluate(f"([id, xy]) => {MAP}.toScreen(...xy)", [id, xy])


def hover(page, id, lon, lat):
    left, top = on_screen(page, id, lon, lat)
    page.locator(f"#{id} canvas").hover(position={"x": left, "y": top})
    return page.locator(f"#{id} .tip").inner_text()


def rows_of(page, selector):
    rows = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    return page.locator(f"{selector} tbody tr").evaluate_all(rows)


def assert_lists(page, selector, calls):
    assert len(calls)
    listed = [(time, bikes, int(load)) for _, time, _, bikes, load in rows_of(page, selector)]
    assert listed == [
        (f"{time:%H:%M}", f"{'pick up' if bikes > 0 else 'drop off'} {abs(bikes)}", load)
        for time, bikes, load in calls[["time", "bikes", "load"]].to_numpy()
    ]


def test_the_page_gives_the_numbers_of_the_tables(opened, tmp_path):
    result = flow(pk.synthetic_trips(20_000, days=7))
    page, routes = opened(result), result.routes
    assert page.locator("main > :first-child").inner_text().startswith("In the replay")
    links = set(page.locator("#files a").all_text_contents())
    others = {"report.html", "manifest.json"}
    assert links == {file.name for file in (tmp_path / "out").glob("[!.]*")} - others

    coming = routes[routes["period"] == "2016-08-08"]
    assert_lists(page, "#next-routes", coming)
    call = coming.iloc[0]
    assert f"Truck 1, stop 1, {call['time']:%H:%M}: pick up" in hover(
        page, "next-map", call["lon"], call["lat"]
    )

    typical = result.typical_day.set_index(["day", "time"]).sort_index()
    for day, time in (("weekday", "06:00–12:00"), ("weekend", "18:00–24:00")):
        if day == "weekend":
            page.get_by_label("Weekend").check()
            page.get_by_role("radio", name=time).check()
        for table, sign in (("#typical-gains", 1), ("#typical-losses", -1)):
            most = (sign * typical.loc[(day, time), "net"]).nlargest(5)
            assert [float(row[2]) for row in rows_of(page, table)] == pytest.approx(most, abs=0.51)

    assert page.locator("#period-visits button").count() == routes["period"].nunique()
    page.locator("#period-visits button").first.click()
    name, night = page.locator("#period-name"), routes["period"].min()
    name.get_by_text(f"{night.day} Aug 2016, 00:00–06:00").wait_for()
    assert_lists(page, "#period-routes", routes[routes["period"] == night])
    page.keyboard.press("Home")
    page.keyboard.press("ArrowRight")
    name.get_by_text("Mon 1 Aug 2016, 06:00–12:00").wait_for()
    page.get_by_label("Next period").click()
    page.keyboard.press("ArrowRight")  # with the focus off the slider
    name.get_by_text("Mon 1 Aug 2016, 18:00–24:00").wait_for()

    cells = result.cells.set_index("period").loc["2016-08-01 18:00"]
    top = page.locator("[data-kind='0'][data-break='0']").text_content()
    assert float(top) == pytest.approx(cells["checkouts"].max(), rel=1e-3)
    for kind, noun in (("checkout", "check-out"), ("checkin", "check-in")):
        cell = cells.nlargest(1, f"{kind}_incentive").iloc[0]
        tip = hover(page, f"{kind}s-map", cell["lon"], cell["lat"])
        assert f"{cell[f'{kind}s']:.3g} {noun}s, level {cell[f'{kind}_level']}" in tip
        assert f"A {noun} earns {cell[f'{kind}_incentive']:.3g} points" in tip
        assert f"{cell['lat']:.4f}°N {cell['lon']:.4f}°E" in tip

    lengths = set()
    for _ in range(3):
        ends = PLANE.to_lonlat([0, 1000], [0, 0])
        west, east = (on_screen(page, "checkins-map", *end)[0] for end in np.transpose(ends))
        scale = page.locator("#checkins-map .scale")
        length, unit = scale.inner_text().split()
        lengths.add(km := float(length) / {"km": 1, "m": 1000}[unit])
        assert scale.bounding_box()["width"] == pytest.approx(km * (east - west), abs=0.5)
        page.locator("#checkouts-map").get_by_label("Zoom in").click()
    assert len(lengths) > 1

    def corners():
        boxes = [one.bounding_box() for one in page.locator(".three .map").all()]
        return [len({round(box[axis]) for box in boxes}) for axis in "xy"]

    assert corners() == [3, 1]
    page.set_viewport_size({"width": 380, "height": 800})
    assert corners() == [1, 3]
    assert page.evaluate("document.documentElement.scrollWidth") == 380


def test_names_are_shown_and_stay_text(opened, tmp_path):
    geopandas = pytest.importorskip("geopandas")
    hours = (24 * np.arange(5)[:, None] + np.linspace(7, 9, 12)).ravel()
    trips = pd.concat(
        [
            trips_in_metres(hours, (-2200, 0), (2200, 0)).assign(
                start_station_name=HOSTILE[0], end_station_name=HOSTILE[1]
            ),
            trips_in_metres(hours[::4], (2200, 1650), (-2200, 1650)),
        ]
    )
    path = tmp_path / "<b>trips.csv"
    trips.to_csv(path, index=False)
    boxes = [shapely.box(120.97, 30.99, 121, 31.02), shapely.box(121, 30.99, 121.03, 31.02)]
    area = geopandas.GeoDataFrame({"name": [HOSTILE[2], "<i>East"]}, geometry=boxes, crs=4326)
    page = opened(pk.flow_control(path, area=area, engine="native"))
    assert path.name in page.inner_text("header")
    losses, gains = (rows_of(page, f"#typical-{side}") for side in ("losses", "gains"))
    assert (losses[0][1:], gains[0][1:]) == ([HOSTILE[0], "12.0"], [HOSTILE[1], "12.0"])
    assert gains[1][1].startswith(HOSTILE[2])
    assert "By district: <i>East 9.0" in page.inner_text("#typical-gains")
    assert HOSTILE[1] in [row[2] for row in rows_of(page, "#next-routes")]
    assert hover(page, "typical-map", *PLANE.to_lonlat(2200, 0)).startswith(HOSTILE[1])

    drawn = page.evaluate(
        f"""id => {{
            const map = {MAP}, drawn = [];
            map.pen.fillText = text => drawn.push(text);
            map.view.move(0, 0, 0.7);
            map.draw();
            return drawn;
        }}""",
        "typical-map",
    )
    assert {HOSTILE[1], HOSTILE[2], "<i>East"} <= set(drawn)

    page = opened(flow(trips_in_metres(8, (0, 0), (600, 0))))
    assert "No truck is advised" in page.inner_text("#next-routes")


@pytest.fixture
def tile_server():
    """Tiles that are red east of 121°E, and green north of 31°N."""

    class Tiles(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            if not (found := re.fullmatch(r"/(\d+)/(\d+)/(\d+)\.png", self.path)):
                self.send_error(404)
                return
            zoom, column, row = map(int, found.groups())
            x, y = ((at + (np.arange(256) + 0.5) / 256) / 2**zoom for at in (column, row))
            lat = np.degrees(np.arctan(np.sinh(math.pi * (1 - 2 * y))))
            pixels = np.zeros((256, 256, 3), np.uint8)
            pixels[:, 360 * x - 180 > 121, 0] = pixels[lat > 31, :, 1] = 255
            Image.fromarray(pixels).save(content := io.BytesIO(), "png")
            self.send_response(200)
            self.end_headers()
            self.wfile.write(content.getvalue())

        def log_message(self, *_):
            pass

    asked = []
    with HTTPServer(("127.0.0.1", 0), Tiles) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def test_the_street_map_waits_for_its_switch_and_lines_up(opened, tile_server):
    address, asked = tile_server
    page = opened(flow(random_trips(0), trucks=0))
    page.route(f"{address}/**", lambda route: route.continue_())
    page.get_by_text("The street map's tile server").click()
    page.get_by_label("Address").fill(address + "/{z}/{x}/{y}.png")
    page.get_by_label("Credit").focus()
    settled(page)
    assert not asked and page.locator(".credit:visible").count() == 0

    def quarters(lon, lat):
        """Whether the tiles are red and green 40 m to the south-west and north-east."""
        page.locator("#next-map").scroll_into_view_if_needed()
        page.evaluate(f"id => {{ {MAP}.paint = () => {{}}; {MAP}.redraw(); }}", "next-map")
        settled(page)
        page.wait_for_function("[...streets.tiles.values()].every(tile => tile.complete)")
        spots = [on_screen(page, "next-map", lon + step, lat + step) for step in (-4e-4, 4e-4)]
        picture = Image.open(io.BytesIO(page.locator("#next-map").screenshot()))
        return [[c > 200 for c in picture.getpixel(tuple(map(round, at)))[:2]] for at in spots]

    switch = page.get_by_label("Street map").first
    switch.check()
    assert quarters(121, 31) == [[False, False], [True, True]]
    assert 0 < len(asked) == len(set(asked)) < 40
    credit = page.locator("#next-map").get_by_role("link", name="© OpenStreetMap contributors")
    assert credit.get_attribute("href") == "https://www.openstreetmap.org/copyright"

    known = page.evaluate("toGcj02(121.5272106, 31.1774276)")
    assert known == pytest.approx([121.531542, 31.175304], abs=1e-6)
    page.get_by_label("These trips are in GCJ-02").check()
    assert quarters(*page.evaluate("toGcj02(121, 31)")) == [[False, False], [True, True]]

    page.get_by_label("Address").fill(address + "/missing/{z}")
    page.locator("#next-map").click()
    page.get_by_text("Some tiles did not load").wait_for()
    switch.uncheck()
    page.locator("#next-map").get_by_label("Zoom in").click()
    settled(page)
    assert page.evaluate("streets.tiles.size") == 0 and not credit.is_visible()


@pytest.mark.r
def test_the_page_says_whether_the_engines_agree(opened, monkeypatch):
    page = opened(flow(random_trips(0), check=True))
    text = page.inner_text("main")
    assert re.search(r"cross-checked agrees with R to [\d.]+e-1\d", text)
    assert not re.search(r"\bclose\b|differ from R|engines differ", text)

    sound = Estimator.surfaces
    monkeypatch.setattr(
        Estimator,
        "surfaces",
        lambda self, sets: sound(self, sets) * (1.02 if self.engine == "native" else 1),
    )
    page = opened(flow(random_trips(0), check=True))
    assert page.locator("main > .bad:first-child").inner_text().startswith("The engines differ")
    row = page.get_by_role("row", name="checkout surfaces")
    assert row.is_visible() and "differs from R by 2%" in row.inner_text()
