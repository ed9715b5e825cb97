import errno
import re
import shutil
import subprocess
import sys
import tempfile

import numpy as np
import pandas as pd
import pytest

import pykit as pk
from pykit.core import resources
from pykit.core.spelling import exported
from pykit.report.folders import result_folder, whole_file

ON_LINUX = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc or writes /dev/full")


@ON_LINUX
def test_a_job_within_the_limits_but_not_the_memory_is_refused_with_its_size():
    program = """
import resource, numpy as np, psutil, pykit as pk
pk.distance(np.eye(3))
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 10**9, -1))
pk.distance(np.arange(30_000.0)[:, None])
"""
    said = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    assert re.search(r"InputError: .* would take 3\.6 GB of memory, and [01]\.\d GB is free", said)


def design_of(x, **levels):
    return pk.survey_design(pd.DataFrame({n: (x % k).astype(str) for n, k in levels.items()}))


@pytest.mark.parametrize(
    "job",
    [
        lambda x: pk.kde(pk.Points(x, x[::-1]), shape=5000, engine="native"),
        lambda x: pk.kde_batch([pk.Points(x, x[::-1])] * 100, sigma=1, shape=1000),
        lambda x: pk.kmedoids(x[:, None], 2000, engine="native"),
        lambda _: pk.flow_control(pk.synthetic_trips(2000, days=9), cell=100, engine="native"),
        lambda x: pk.diana(x[:, None], engine="native"),
        lambda x: pk.poisson_model(pk.Points(x, x[::-1], marks=x.astype(int)), ["marks"]),
        lambda x: pk.poisson_model(
            pk.Points(x, x[::-1]), {"band": lambda x, _: pd.Categorical(x // 100)}
        ),
        lambda x: pk.envelope(pk.Points(x, x[::-1]), simulations=100_000, engine="native"),
        lambda x: pk.deviation_test(pk.Points(x, x[::-1]), simulations=20_000, engine="native"),
        lambda _: pk.random_points(10**7),
        lambda _: pk.poisson_points(1e7),
        lambda x: pk.survey_mean(design_of(x, a=5000), "a"),
        lambda x: pk.survey_mean(design_of(x, a=400), "a"),
        lambda x: pk.survey_glm(design_of(x, a=200, b=2), "b", "a", family="binomial"),
        lambda x: pk.survey_chisq(design_of(x, a=20, b=21), "a", "b"),
    ],
)
def test_each_kind_of_large_array_is_checked_first(job, monkeypatch):
    monkeypatch.setattr(resources, "free_memory", lambda: 2e8)
    with pytest.raises(pk.InputError, match=r"GB of memory, and 0\.2 GB is free"):
        job(np.arange(20_000.0))


@ON_LINUX
def test_a_full_disk_names_the_folder_or_file_that_was_asked_for(tmp_path):
    def fill(draft):
        draft.symlink_to("/dev/full")
        draft.write_text("results")

    out = tmp_path / "out"
    with pytest.raises(OSError) as caught, result_folder(out, command="test") as staging:  # noqa: SIM117
        with whole_file(staging / "table.csv") as draft:
            fill(draft)
    assert (caught.value.errno, caught.value.filename) == (errno.ENOSPC, str(out))
    with pytest.raises(OSError, match=r"No space left.*map\.png"), whole_file(out / "map.png") as d:
        fill(d)


def test_a_librarys_own_error_is_put_down_to_the_disk_only_if_that_is_full(tmp_path, monkeypatch):
    with pytest.raises(RuntimeError), resources.naming_full_disk(tmp_path / "new"):
        raise RuntimeError("write failed")
    full = shutil.disk_usage(tmp_path)._replace(free=0)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: full)
    with pytest.raises(OSError, match="new"), resources.naming_full_disk(tmp_path / "new"):
        raise RuntimeError("write failed")


def test_a_full_temporary_folder_is_named(monkeypatch):
    def fail(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    full = shutil.disk_usage(tempfile.gettempdir())._replace(free=0)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: full)
    with pytest.raises(OSError, match=re.escape(tempfile.gettempdir())):
        exported(fail, "fail")()
