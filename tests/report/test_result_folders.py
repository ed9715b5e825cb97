"""Results appear whole or not at all, and other people's files are never touched."""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from pykit.core.errors import InputError
from pykit.report.folders import LEDGER, check_folder, result_folder, whole_file
from pykit.report.swap import rename_all

WRITER = """
import itertools, signal, sys
# A job started in the background inherits SIGINT as ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)
from pykit.report.folders import result_folder
for run in itertools.count():
    with result_folder(sys.argv[1], command="kde") as staging:
        for name in range(150):
            (staging / str(name)).write_text(f"{run:05}" * 200)
    print(flush=True)
"""


def publish(folder, files, command="kde", inputs=()):
    with result_folder(folder, command=command, inputs=inputs) as staging:
        for name, text in files.items():
            (staging / name).parent.mkdir(parents=True, exist_ok=True)
            (staging / name).write_text(text)


def visible(folder):
    return {
        file.relative_to(folder).as_posix(): file.read_text()
        for file in folder.rglob("*")
        if LEDGER not in file.parts and file.is_file()
    }


def test_a_rerun_replaces_its_own_files_and_keeps_the_users(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    publish(".", {"a.csv": "1", "stale.csv": "1", "maps/old/m.png": "1", "edited.csv": "1"})
    Path("notes.txt").write_text("mine")
    Path("edited.csv").write_text("2")
    publish(".", {"a.csv": "2", "maps/n.png": "2"})
    kept = {"notes.txt": "mine", "edited.csv": "2"}
    assert visible(tmp_path) == {"a.csv": "2", "maps/n.png": "2", **kept}
    assert not Path("maps/old").exists()


@pytest.mark.parametrize("name", ["theirs.csv", "spec.toml", "link", "theirs.csv/inner"])
def test_a_file_of_theirs_stops_the_run(tmp_path, name):
    publish(tmp_path, {"a.csv": "1", "spec.toml": "k = 2"})
    (tmp_path / "spec.toml").write_text("k = 3")
    (tmp_path / "theirs.csv").write_text("mine")
    (tmp_path / "link").symlink_to("theirs.csv")
    before = visible(tmp_path)
    with pytest.raises(InputError, match=f"{name}.*another folder"):
        check_folder(tmp_path, ["a.csv", name], command="kde")
    with pytest.raises(InputError, match=f"{name}.*another folder"):
        publish(tmp_path, {"a.csv": "2", name: "new"})
    assert visible(tmp_path) == before


def test_their_file_with_the_same_content_is_accepted_and_stays_theirs(tmp_path):
    (tmp_path / "spec.toml").write_text("k = 3")
    publish(tmp_path, {"spec.toml": "k = 3", "a.csv": "1"})
    publish(tmp_path, {"a.csv": "2"})
    assert visible(tmp_path) == {"spec.toml": "k = 3", "a.csv": "2"}


def test_another_commands_results_are_refused_until_they_are_gone(tmp_path):
    publish(tmp_path, {"model.json": "1"}, "segment")
    with pytest.raises(InputError, match="results of `pykit segment`"):
        publish(tmp_path, {"cells.csv": "2"})
    assert visible(tmp_path) == {"model.json": "1"}
    (tmp_path / "model.json").unlink()
    publish(tmp_path, {"cells.csv": "2"})
    assert visible(tmp_path) == {"cells.csv": "2"}


def test_a_run_in_a_subfolder_is_left_alone(tmp_path):
    publish(tmp_path / "maps", {"a.png": "1"})
    with pytest.raises(InputError, match=r"maps/a\.png"):
        publish(tmp_path, {"maps/a.png": "2"}, "migrate")
    publish(tmp_path, {"a.csv": "2"}, "migrate")
    assert visible(tmp_path) == {"maps/a.png": "1", "a.csv": "2"}


@pytest.mark.parametrize("files", [{"a.csv": "2"}, {"b.csv": "2"}])
def test_an_input_is_neither_replaced_nor_removed(tmp_path, files):
    publish(out := tmp_path / "out", {"a.csv": "1"})
    (link := tmp_path / "link.csv").symlink_to(out / "a.csv")
    with pytest.raises(InputError, match=r"a\.csv is an input"):
        publish(out, files, inputs=[link])
    publish(out, {"a.csv": "1", "c.csv": "3"}, inputs=[link])
    assert visible(out) == {"a.csv": "1", "c.csv": "3"}


@pytest.mark.parametrize("command", ["kde", "flow", "segment", "assign"])
def test_a_folder_of_release_0_1_0_belongs_to_the_command_that_wrote_it(tmp_path, command):
    shutil.copytree(Path(__file__).with_name("release_0_1_0") / command, tmp_path / "out")
    (tmp_path / "out" / LEDGER).mkdir()
    (tmp_path / "out/manifest.json").rename(tmp_path / "out" / LEDGER / "manifest.json")
    with pytest.raises(InputError, match=f"results of `pykit {command}`"):
        publish(tmp_path / "out", {"a.csv": "1"}, "migrate")
    publish(tmp_path / "out", {"a.csv": "1"}, command)
    assert visible(tmp_path / "out") == {"a.csv": "1"}


def test_a_files_name_makes_no_folder(tmp_path):
    with pytest.raises(InputError, match="is a file's name"):
        publish(tmp_path / "t.XLSX", {"a.csv": "1"})
    assert not list(tmp_path.iterdir())
    publish(tmp_path / "radius-0.5", {"a.csv": "1"})
    assert visible(tmp_path) == {"radius-0.5/a.csv": "1"}


def test_a_failure_changes_nothing(tmp_path):
    publish(tmp_path, {"a.csv": "1"})
    with pytest.raises(KeyboardInterrupt), result_folder(tmp_path, command="kde") as staging:
        (staging / "a.csv").write_text("2")
        raise KeyboardInterrupt
    with pytest.raises(KeyboardInterrupt), whole_file(tmp_path / "a.csv") as draft:
        draft.write_text("2")
        raise KeyboardInterrupt
    assert visible(tmp_path) == {"a.csv": "1"}


def test_a_failed_rename_undoes_the_others(tmp_path):
    (tmp_path / "a").write_text("1")
    with pytest.raises(FileNotFoundError):
        rename_all([(tmp_path / "a", tmp_path / "b"), (tmp_path / "absent", tmp_path / "c")])
    assert visible(tmp_path) == {"a": "1"}


def test_a_full_disk_leaves_the_earlier_results(tmp_path):
    publish(tmp_path, {"0": "earlier"})
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({0}, {0}))"
    for size in (500, 2000):  # full within a result, then within the manifest
        command = [sys.executable, "-B", "-c", limit.format(size) + WRITER, tmp_path]
        assert "File too large" in subprocess.run(command, capture_output=True, text=True).stderr
        assert visible(tmp_path) == {"0": "earlier"}


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_kill_at_any_moment_leaves_one_whole_run(tmp_path, how):
    pauses = random.Random(1)
    for _ in range(5):
        command = [sys.executable, "-c", WRITER, tmp_path]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, start_new_session=True, **pipes) as writer:
            writer.stdout.readline()
            time.sleep(pauses.uniform(0, 0.08))
            os.killpg(writer.pid, how)
            writer.communicate()  # which ends once the renaming process has too
        files = visible(tmp_path)
        assert len(files) == 150 and len(set(files.values())) == 1
    publish(tmp_path, {"a.csv": "after"})
    assert visible(tmp_path) == {"a.csv": "after"}


def test_runs_at_once_take_turns(tmp_path):
    runs = [{"a": text, "b": text, f"only{text}": text} for text in "1234"]
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda files: publish(tmp_path / "out", files), runs))
    assert visible(tmp_path / "out") in runs


def test_permissions_are_those_of_any_new_folder(tmp_path):
    publish(tmp_path / "out", {"maps/a": "1"})
    (tmp_path / "plain").mkdir()
    assert len({(tmp_path / name).stat().st_mode for name in ("out", "out/maps", "plain")}) == 1


def test_a_file_in_the_way_and_a_later_manifest_are_refused(tmp_path):
    publish(tmp_path, {"a.csv": "1"})
    with pytest.raises(InputError, match="is a file"):
        check_folder(tmp_path / "a.csv/out", [], command="kde")
    (tmp_path / LEDGER / "manifest.json").write_text(json.dumps({"version": 99}))
    with pytest.raises(InputError, match="another version"):
        publish(tmp_path, {"b.csv": "1"})
