import json

import pandas as pd
import pytest
from click.testing import CliRunner

import pykit as pk
from pykit.cli import app
from pykit.workflows.flow.density.rates import Estimator
from pykit.workflows.flow.result import file_names
from tests.support import run_pykit
from tests.workflows.flow.made_trips import random_trips

COLUMNS = {
    "cells": "period lon lat checkouts checkins checkout_level checkin_level checkout_incentive "
    "checkin_incentive name",
    "levels": "period kind level lower upper",
    "incentives": "row checkout_incentive checkin_incentive total",
    "rejected": "row reason",
    "dispatch": "period from_lon from_lat to_lon to_lat bikes km from_name to_name",
    "routes": "period truck stop time name lon lat bikes load km",
}


@pytest.fixture
def trips(tmp_path):
    table = random_trips(0)
    table.loc[7, ["start_lon", "start_lat"]] = 0
    table.to_csv(tmp_path / "trips.csv", index=False)
    return tmp_path / "trips.csv"


def invoke(trips, *flags):
    out = trips.parent / "out"
    ran = CliRunner().invoke(app, ["flow", str(trips), "--out", str(out), *flags])
    return ran, json.loads((out / "summary.json").read_text())


def test_with_no_r_it_runs_natively_and_writes_its_files(trips, tmp_path, no_reference):
    ran = run_pykit("flow", trips, "--out", tmp_path / "out")
    assert ran.returncode == 0 and ran.stderr.count("Running natively") == 1
    assert "kde=native,grade=native" in ran.stdout
    written = {path.name for path in (tmp_path / "out").glob("[!.]*")}
    assert written == set(file_names(districts=False)) - {"stations.csv"}
    assert "In the replay" in ran.stdout
    for name, columns in COLUMNS.items():
        assert list(pd.read_csv(tmp_path / "out" / f"{name}.csv")) == columns.split()
    summary = json.loads((tmp_path / "out" / "summary.json").read_text())
    assert (summary["trips"], summary["rejected"], summary["engine"]) == (299, 1, "native")


def test_the_recorded_settings_repeat_the_run(trips):
    flags = (
        "--engine native --period 3 --cell 400 --radius 900 --kernel epanechnikov --scale 8 "
        "--checkout-levels 6 --checkin-limits 1,30 --rates forecast --trigger stock --stock 4 "
        "--stock-limits 1,3,5,8 --trucks 2 --area 120.9,30.9,121.1,31.1 --simulate --response 0.3 "
        "--seeds 2"
    )
    ran, summary = invoke(trips, *flags.split())
    again = pk.flow_control(trips, engine=summary["engine"], **summary["settings"])
    assert ran.exit_code == 0 and len(summary["replay"]) == 4
    assert again.incentives["total"].sum() == pytest.approx(summary["incentives_paid"])
    assert again.dispatch["bikes"].sum() == summary["bikes_trucked"] > 0


def test_the_help_groups_the_options():
    groups = CliRunner().invoke(app, ["flow", "--help"]).stdout.split("\n\n")
    (trucks,) = (group for group in groups if group.startswith("Stock and trucks:"))
    assert "--truck-capacity" in trucks and "--seeds" not in trucks


def test_a_missing_file_is_one_line_and_exit_2(tmp_path):
    ran = run_pykit("flow", tmp_path / "absent.csv", "--out", tmp_path / "out")
    assert ran.returncode == 2 and len(ran.stderr.splitlines()) == 1 and "absent.csv" in ran.stderr
    assert not (tmp_path / "out").exists()


def test_a_check_with_no_r_names_the_way_out(trips, no_reference):
    with pytest.raises(pk.EngineError, match="pykit setup"):
        pk.flow_control(trips, check=True)


@pytest.mark.r
def test_r_computes_by_default_and_the_check_agrees(trips, monkeypatch):
    monkeypatch.delenv("PYKIT_ENGINE", raising=False)
    ran, summary = invoke(trips, "--check")
    assert (ran.exit_code, summary["engine"], summary["verdict"]) == (0, "r", "close")
    assert {"spatstat.explore", "classInt"} <= set(summary["versions"])
    (left_out,) = summary["not_checked"]
    assert "the trigger" in left_out and f"Not checked: {left_out}" in ran.stdout
    assert left_out in (trips.parent / "out" / "report.html").read_text()


@pytest.mark.r
def test_a_check_of_some_periods_says_so(trips, monkeypatch):
    monkeypatch.setattr("pykit.workflows.flow.check.CHECKED_EVENTS", 299)
    checks = pk.flow_control(trips, check=True, engine="native").checks
    assert checks.ok and "3 of the 6 periods" in checks.not_checked


def test_its_own_stock_table_is_not_replaced(trips):
    invoke(trips, "--engine", "native")
    before = (stock := trips.parent / "out" / "stock.csv").read_bytes()
    ran, _ = invoke(trips, "--stock", str(stock))
    assert "is an input of this run" in str(ran.exception) and stock.read_bytes() == before


@pytest.mark.r
@pytest.mark.parametrize("step", ["surfaces", "at"])
def test_the_check_exits_1_on_a_planted_fault(trips, monkeypatch, step):
    sound = getattr(Estimator, step)

    def faulty(self, *arguments):
        rates = sound(self, *arguments)
        for values in rates if self.engine == "native" else ():
            values *= 1.00001
        return rates

    monkeypatch.setattr(Estimator, step, faulty)
    ran, summary = invoke(trips, "--check")
    assert (ran.exit_code, summary["verdict"]) == (1, "different")
    assert "The engines differ" in (trips.parent / "out" / "report.html").read_text()


@pytest.mark.r
def test_the_papers_day_with_terse_headers(real_data):
    path = real_data / "shanghai" / "trips_1_august.csv"
    result = pk.flow_control(path, columns="ST,SX,SY,ET,EX,EY", check=True)
    assert result.trips + len(result.rejected) == 1741 and result.check.ok


def test_ctrl_c_exits_with_130_and_not_as_a_difference_would(trips, tmp_path, monkeypatch):
    def interrupted(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr("pykit.workflows.flow.control.flow_control", interrupted)
    assert CliRunner().invoke(app, ["flow", str(trips), "--out", str(tmp_path)]).exit_code == 130
