import os
import signal

import numpy as np
import pandas as pd
import pytest

import pykit as pk
from pykit.workflows.flow.trips import events
from tests.support import run_pykit
from tests.workflows.flow.made_trips import flow

dd = pytest.importorskip("dask.dataframe")
distributed = pytest.importorskip("distributed")

TABLES = ("incentives", "rejected", "cells", "levels", "stock", "routes", "stations", "replay")


@pytest.fixture(scope="module")
def trips():
    table = pk.synthetic_trips(20_000, days=3).sample(frac=1, random_state=0, ignore_index=True)
    for side in ("start", "end"):  # about half of the ends are at stations
        lon, lat = table[f"{side}_lon"].round(2), table[f"{side}_lat"].round(2)
        table[f"{side}_station"] = lon.astype(str) + " " + lat.astype(str)
    table.loc[[5, 12_000], "end_lon"] = np.nan, 0
    return table


@pytest.fixture(scope="module")
def alone(trips):
    result = flow(trips, trigger="plan")
    assert len(result.rejected) == 2 and len(result.dispatch)
    return result


@pytest.fixture(scope="module")
def cluster():
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        yield cluster


def assert_same(result, alone):
    for name in TABLES:
        pd.testing.assert_frame_equal(getattr(result, name), getattr(alone, name), check_exact=True)


def test_a_dask_frame_gives_the_single_process_result(trips, alone, monkeypatch):
    frame = dd.from_pandas(trips.rename(columns=str.upper).astype(str), npartitions=5)
    result = flow(dd.concat([frame.partitions[0].query("START_TIME == ''"), frame]), trigger="plan")
    assert_same(result, alone)
    monkeypatch.setattr("pykit.workflows.flow.replay.replay.BRIEF_REPLAY_TRIPS", 0)
    result = flow(frame, trigger="plan")
    trip = (121.46, 31.23), (121.445, 31.223)
    assert result.quote(*trip) == alone.quote(*trip)
    with pytest.raises(pk.InputError, match="keeps only its last trips"):
        result.quote(*trip, "2016-08-01 12:00")


def test_the_command_runs_on_a_cluster(trips, alone, cluster, tmp_path):
    trips[:9000].to_parquet(tmp_path / "a.parquet", row_group_size=4000)
    trips[9000:].to_csv(tmp_path / "b.csv", index=False)
    files = tmp_path / "a.parquet", tmp_path / "b.csv"
    flags = "--scheduler", cluster.scheduler_address
    ran = run_pykit("flow", *files, "--out", tmp_path, *flags)
    assert ran.returncode == 0, ran.stderr
    paid = pd.read_csv(tmp_path / "incentives.csv", float_precision="round_trip")
    assert np.allclose(paid["total"], alone.incentives["total"], rtol=1e-15, atol=0)
    assert cluster.scheduler.task_prefixes["price_batch"].state_counts["memory"]


class KillsTheFirstWorkerToPrice(distributed.WorkerPlugin):
    def __init__(self, marker):
        self.marker = marker

    def transition(self, key, start, finish, **_):
        if str(key).startswith("price_batch") and finish == "executing":
            try:
                self.marker.touch(exist_ok=False)
            except FileExistsError:
                return
            os.kill(os.getpid(), signal.SIGKILL)


def test_a_worker_killed_in_mid_run_changes_nothing(trips, alone, cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(events, "EVENTS_A_BATCH", 10_000)
    trips.to_parquet(tmp_path / "trips.parquet", row_group_size=3000)
    with distributed.Client(cluster) as client:
        before = set(client.run(os.getpid).values())
        client.register_plugin(KillsTheFirstWorkerToPrice(tmp_path / "killed"))
        result = flow(
            dd.read_parquet(tmp_path / "trips.parquet", split_row_groups=True), trigger="plan"
        )
        assert len(before - set(client.run(os.getpid).values())) == 1
    assert_same(result, alone)
