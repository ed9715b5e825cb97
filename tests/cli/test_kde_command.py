import json

import geopandas
import numpy as np
import pandas as pd
import pyproj
import pytest
import shapely
from click.testing import CliRunner

import pykit as pk
from pykit.cli import app
from pykit.spatial.maps import figures
from pykit.workflows import aside
from tests.support import run_pykit

HOSTILE = "静安区 <script>alert(1)</script> $x$"
# For runs that are about something else: the test against chance is half of a run's time.
UNTESTED = ("--simulations", 0)


@pytest.fixture
def places():
    """A tight cluster at 121.45, 31.22 in a wide scatter."""
    random = np.random.default_rng(0)
    degrees = [random.normal((121.45, 31.22), sd, (150, 2)) for sd in (0.002, 0.02)]
    return pd.DataFrame(np.vstack(degrees), columns=["Longitude", "Latitude"])


@pytest.fixture
def run(tmp_path):
    def run(frame, *flags):
        frame.to_csv(tmp_path / "points.csv", index=False)
        arguments = [
            "kde",
            tmp_path / "points.csv",
            "--out",
            tmp_path / "out",
            "--engine",
            "native",
        ]
        result = CliRunner().invoke(app, [*map(str, [*arguments, *flags])], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return json.loads((tmp_path / "out/summary.json").read_text())

    return run


@pytest.fixture
def halves(tmp_path):
    shapes = [shapely.box(x, 31.2, x + 0.03, 31.25) for x in (121.41, 121.44)]
    frame = geopandas.GeoDataFrame({"name": ["=1+1", HOSTILE]}, geometry=shapes, crs=4326)
    frame.to_file(tmp_path / "area.geojson")
    return tmp_path / "area.geojson"


def peak_of(summary):
    return summary["hot_spots"][0]["lon"], summary["hot_spots"][0]["lat"]


def test_the_files_hold_the_kernel_sum(run, places, tmp_path):
    summary = run(places, "--radius", 800, "--cell", 200)
    cells = pd.read_csv(tmp_path / "out/cells.csv")
    points = pk.Points.from_lonlat(places["Longitude"], places["Latitude"])
    squared = (cells[["x"]].to_numpy() - points.x) ** 2 + (cells[["y"]].to_numpy() - points.y) ** 2
    exact = 3 / (np.pi * 800**2) * (np.maximum(1 - squared / 800**2, 0) ** 2).sum(axis=1)
    np.testing.assert_allclose(cells["value"], exact, atol=1e-9 * exact.max())
    assert summary["mass_share"] == pytest.approx(1, abs=0.001)
    zones = geopandas.read_file(tmp_path / "out/zones.geojson")
    assert zones[zones["level"] == 2].contains(shapely.Point(121.45, 31.22)).any()


@pytest.mark.parametrize("weighted", [False, True])
def test_a_hot_spots_share_counts_its_points(run, places, tmp_path, weighted):
    weights = np.arange(300.0) if weighted else np.ones(300)
    summary = run(places.assign(w=weights), *["--weights", "w"] * weighted)
    zones = geopandas.read_file(tmp_path / "out/zones.geojson").set_index("zone").geometry
    inside = np.array(
        [shapely.contains_xy(zones[s["zone"]], *places.to_numpy().T) for s in summary["hot_spots"]]
    )
    assert [spot["points"] for spot in summary["hot_spots"]] == inside.sum(axis=1).tolist()
    share = (inside @ weights).sum() / weights.sum()
    assert f"{share:.0%} of the {'weight' if weighted else 'points'}" in summary["findings"][0]
    assert share > 1.2 * sum(spot["mass"] for spot in summary["hot_spots"]) / weights.sum()


def test_a_second_town_is_kept_and_named(run, places):
    summary = run(pd.concat([places, places[:12] + 2]))
    assert summary["rejected"] == 0 and "3.8% of the points lie far" in summary["notes"][0]


def test_the_report_says_when_duplicates_drive_the_bandwidth(run, places, tmp_path):
    summary = run(pd.concat([places, places[::2]]), "--sigma", "diggle")
    assert any("duplicate" in note.lower() for note in summary["notes"])
    assert "duplicate" in (tmp_path / "out/report.html").read_text().split("</header>")[1].lower()


def test_a_saved_model_survives_a_map_into_its_folder(run, places, tmp_path):
    quick = {"k": 2, "permutations": 0, "bootstraps": 0, "engine": "native"}
    pk.segment(pk.synthetic_survey(100), **quick).save(tmp_path / "out")
    before = {file: file.read_bytes() for file in (tmp_path / "out").glob("[!.]*")}
    with pytest.raises(pk.InputError, match="results of `pykit segment`"):
        run(places)
    assert before == {file: file.read_bytes() for file in (tmp_path / "out").glob("[!.]*")}


def test_its_own_zones_as_the_area_are_not_replaced(run, places, tmp_path):
    run(places)
    with pytest.raises(pk.InputError, match=r"zones\.geojson is an input"):
        run(places, "--area", tmp_path / "out/zones.geojson")


def test_bad_rows_are_rejected_and_do_not_stretch_the_grid(run, places, tmp_path):
    clean = run(places.assign(n=2), "--weights", "N")
    faults = [(0, 0, 1), (None, 31, 1), ("?", 31, 1), (31.2, 121.4, 1), (999, 0, 1)]
    faults += [(121.4, 31.2, -1), (121.4, 31.2, None)]
    table = pd.DataFrame([*places.assign(n=2).to_numpy(), *faults], columns=[*places, "n"])
    summary = run(table, "--weights", "n")
    rejected = pd.read_csv(tmp_path / "out/rejected.csv")
    assert rejected["row"].tolist() == list(range(301, 308))
    firsts = ["stray", "missing", "missing", "swapped", "coordinates", "negative", "missing"]
    assert [reason.split()[0] for reason in rejected["reason"]] == firsts
    assert [summary[key] for key in ("input_rows", "rows", "points", "rejected")] == [
        307,
        300,
        300,
        7,
    ]
    assert (summary["shape"], summary["peak"]) == (clean["shape"], pytest.approx(clean["peak"]))


@pytest.mark.parametrize(
    ("headers", "flags"),
    [
        (["pickup_lng", "pickup_lat"], []),
        (["X", "Y"], []),
        (["起点经度", "起点纬度"], []),
        (["SX", "SY"], ["--columns", "lon=sx,lat=sy"]),
    ],
)
def test_coordinates_are_recognised(run, places, headers, flags):
    table = places.set_axis(headers, axis=1).iloc[:, ::-1]
    assert peak_of(run(table, *flags, *UNTESTED)) == pytest.approx((121.45, 31.22), abs=0.002)


@pytest.mark.parametrize("crs", ["EPSG:32651", "EPSG:3857"])
def test_projected_points_give_the_same_density(run, places, halves, crs):
    flags = ["--sigma", 400, "--area", halves, *UNTESTED]
    move = pyproj.Transformer.from_crs(4326, crs, always_xy=True).transform
    table = pd.DataFrame(np.transpose(move(*places.to_numpy().T)), columns=["easting", "northing"])
    plain, projected = run(places, *flags), run(table, *flags, "--crs", crs)
    assert projected["points"] == plain["points"]
    assert projected["peak"] == pytest.approx(plain["peak"], rel=0.01)


def test_planar_and_coincident_points(run):
    summary = run(pd.DataFrame({"x": [0.2] * 90 + [0.8] * 10, "y": [0.3] * 90 + [0.9] * 10}))
    assert (summary["crs"], summary["points"]) == (None, 100)
    assert summary["hot_spots"][0]["x"] == pytest.approx(0.2, abs=0.01)
    assert run(pd.DataFrame({"lon": [2.3], "lat": [48.8]}), "--sigma", 50)["points"] == 1


@pytest.mark.parametrize(
    ("change", "flags", "told"),
    [
        (lambda t: t.set_axis(["a", "b"], axis=1), [], "--columns"),
        (lambda t: t.set_axis(["lat", "lon"], axis=1), [], "swapped"),
        (lambda t: t.head(0), [], "no rows"),
        (lambda t: t.head(1), [], "--sigma"),
        (lambda t: t.assign(w=0), ["--weights", "w"], "weight"),
        (lambda t: t, ["--sigma", "wide"], "--sigma"),
        (lambda t: t, ["--cell", 0.01], "larger cell"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(run, places, tmp_path, change, flags, told):
    with pytest.raises(pk.InputError, match=told):
        run(change(places), *flags)
    assert not (tmp_path / "out").exists()


def test_a_missing_file_is_one_line_and_exit_2(tmp_path):
    result = run_pykit("kde", tmp_path / "absent.csv", "--out", tmp_path / "out")
    assert (result.returncode, len(result.stderr.splitlines())) == (2, 1)


@pytest.mark.r
@pytest.mark.browser
def test_the_checked_report_by_district(run, places, halves, tmp_path, open_page):
    summary = run(places, "--area", halves, "--sigma", "cvl", "--check")
    assert set(summary["check"]) == {"bandwidth", "kde", "grade", "choropleth"}
    assert set(summary["check"].values()) <= {"identical", "close"}
    inside = places["Longitude"].between(121.41, 121.47) & places["Latitude"].between(31.2, 31.25)
    assert summary["rejected_by_reason"] == {"outside the study area": (~inside).sum()}
    districts = pd.read_csv(tmp_path / "out/districts.csv")
    assert districts["district"].tolist() == ["'=1+1", HOSTILE]
    assert districts["points"].sum() == inside.sum()
    page = open_page(tmp_path / "out/report.html")
    assert HOSTILE in page.inner_text("main")
    assert "cross-checked agrees with R" in page.inner_text("main")
    assert page.locator("#surface .hm image").bounding_box()["height"] > 300


@pytest.mark.r
def test_what_r_cannot_check_is_said(run, places, halves):
    summary = run(places, "--area", halves, "--radius", 1500, "--edge", "diggle", "--check")
    assert summary["mass_share"] == pytest.approx(1, abs=0.01)
    assert "kde" not in summary["check"]
    assert "kde" in summary["not_checked"]


def test_shanghai_starts(real_data, run):
    summary = run(pd.read_csv(real_data / "shanghai/all_trips_without_times.csv"))
    assert (summary["points"], summary["rejected"]) == (102_361, 0)
    assert peak_of(summary) == pytest.approx((121.515, 31.303), abs=0.01)


def test_encoding_reaches_a_shapefile_that_states_none(places, run, tmp_path):
    shapes = [shapely.box(x, 31.2, x + 0.03, 31.25) for x in (121.41, 121.44)]
    frame = geopandas.GeoDataFrame({"name": ["м", "ж"]}, geometry=shapes, crs=4326)
    frame.to_file(area := tmp_path / "area.shp", encoding="cp1251")
    area.with_suffix(".cpg").unlink()
    run(places, "--area", area, "--encoding", "cp1251")
    assert pd.read_csv(tmp_path / "out/districts.csv")["district"].tolist() == ["м", "ж"]
    flow = pk.flow_control(pk.synthetic_trips(500), area=area, encoding="cp1251", engine="native")
    assert sorted(flow.districts["district"]) == ["ж", "м"]


def test_the_report_tests_names_and_says_that_it_is_unchecked(run, places, halves, tmp_path):
    first = run(places, "--area", halves, "--sigma", 300)["hot_spots"][0]
    assert (first["district"], first["p_value"]) == (HOSTILE, 0.01)
    page = (tmp_path / "out/report.html").read_text()
    assert "1 of 1 exceeds chance" in page and "<b>not checked</b>" in page
    assert "<script>alert" not in page


def test_an_even_scatter_has_no_hot_spot_beyond_chance(run):
    even = pd.DataFrame(np.random.default_rng(1).uniform(0, 1000, (300, 2)), columns=["x", "y"])
    assert min(spot["p_value"] for spot in run(even, "--sigma", 40)["hot_spots"]) > 0.05


def test_by_a_type_with_an_adaptive_kernel(run, places, tmp_path):
    places["kind"] = [HOSTILE] * 150 + ["wide"] * 149 + [None]
    summary = run(places, "--by", "kind", "--adaptive", *UNTESTED, "--cell", 150)
    groups = pd.read_csv(tmp_path / "out/groups.csv").set_index("group")
    assert groups["points"].to_dict() == {"wide": 149, HOSTILE: 150}
    assert groups["peak"][HOSTILE] > 10 * groups["peak"]["wide"]
    assert any("1 points have no usable 'kind'" in note for note in summary["notes"])


def test_by_a_time_keeps_the_periods_with_no_points(run, places, tmp_path):
    run(places.assign(when=["2024-01-15 08:00", "2024-04-20 09:30"] * 150), "--by", "when")
    groups = pd.read_csv(tmp_path / "out/groups.csv")
    assert groups["group"].tolist() == ["2024-01", "2024-02", "2024-03", "2024-04"]
    assert groups["points"].tolist() == [150, 0, 0, 150]
    page = (tmp_path / "out/report.html").read_text()
    assert "only 54% of 2024-01" in page and "only 65% of 2024-04" in page


def test_the_second_process_draws_the_same_map_and_its_failure_does_no_harm(tmp_path):
    points = pk.Points(*np.random.default_rng(0).normal(size=(2, 50)))
    drawn = pk.choropleth(pk.kde(points, engine="native"), engine="native")
    drawn.save(tmp_path / "here.png")
    for module, status in (("pykit", 0), ("no_such_module", 1)):
        aside.start(module)
        started = aside._idle.copy()  # none on a single core
        aside.begun(drawn.save, "map.png")(tmp_path / f"{module}.png")
        assert [process.returncode for process in started] == [status] * len(started)
        assert (tmp_path / f"{module}.png").read_bytes() == (tmp_path / "here.png").read_bytes()


@pytest.mark.parametrize(("rare_at", "is_close"), [(500, True), (900, False)])
def test_the_groups_are_shown_close_up_unless_one_lies_elsewhere(
    run, monkeypatch, rare_at, is_close
):
    drawn, draw = [], figures.draw_maps
    monkeypatch.setattr(figures, "draw_maps", lambda *job: drawn.append(job[0]) or draw(*job))
    rng = np.random.default_rng(0)
    xy = np.vstack([rng.normal(500, 10, (200, 2)), rng.uniform(0, 1000, (100, 2))])
    table = pd.DataFrame([*xy, (rare_at, rare_at)], columns=["x", "y"])
    table["kind"] = ["common"] * 300 + ["rare"]
    run(table, "--by", "kind", "--planar", "--sigma", 10, "--cell", 10, *UNTESTED)
    assert any(sheets[0].view for sheets in drawn if len(sheets) == 2) == is_close
