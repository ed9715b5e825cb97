import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import pykit as pk
from pykit.workflows.flow.outputs import maps as report_maps
from tests.workflows.flow.made_trips import flow, random_trips, trips_in_metres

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


def test_a_typical_day_averages_the_days_with_trips():
    days = np.array([0, 0, 0, 1, 3, 5])  # nobody rides on Wednesday, Friday or Sunday
    result = flow(trips_in_metres(24 * days + 8.6, (0, 0), (1100, 0)), period="15min")
    typical = result.typical_day
    assert set(typical["time"]) == {"08:00–09:00"}
    found = typical[["day", "days", "checkouts", "checkins", "net"]].to_numpy().tolist()
    assert found == [
        ["weekday", 3, 5 / 3, 0, -5 / 3],
        ["weekday", 3, 0, 5 / 3, 5 / 3],
        ["weekend", 1, 1, 0, -1],
        ["weekend", 1, 0, 1, 1],
    ]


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
    cells = ours.cells.query("checkouts > 0 or checkins > 0")  # R lists no cell for its price alone
    for name, table in (("cells", cells), ("levels", ours.levels), ("incentives", ours.incentives)):
        theirs = pd.read_csv(tmp_path / "out" / f"{name}.csv").drop(
            columns=["x", "y"], errors="ignore"
        )
        numbers = theirs.select_dtypes("number")
        np.testing.assert_allclose(table[numbers.columns], numbers, rtol=0, atol=1e-8)
