import json
import runpy
from pathlib import Path

import numpy as np
import pytest

import pykit as pk
from pykit.bridge.setup.environment import R_SCRIPTS
from pykit.migration.table import TWINS
from tests.support import run_rscript

pytestmark = pytest.mark.r
SCRIPTS = Path(__file__).with_name("scripts")


@pytest.fixture(scope="module")
def migrations():
    return {path.stem: pk.migrate(path) for path in SCRIPTS.glob("*.R")}


def assert_ported(migration, folder, run_generated):
    table = migration.to_frame()
    assert migration.ok, (migration.failure, table[table["verdict"] == "different"].to_string())
    assert (table["verdict"] != "unsupported").mean() >= 0.9, table["reason"].unique()
    tests = run_generated(migration.save(folder))
    assert tests.returncode == 0, tests.stdout


@pytest.mark.parametrize("name", ["clusters", "hot_spots", "ks"])
def test_everyday_scripts_port(migrations, name, tmp_path, run_generated):
    assert_ported(migrations[name], tmp_path / "ported", run_generated)


def test_those_scripts_check_every_entry_of_the_table(migrations):
    steps = [step for migration in migrations.values() for step in migration.steps]
    assert {step.call.function for step in steps if step.term} == set(TWINS)


@pytest.mark.parametrize(
    ("topic", "package"),
    [("kmeans", "stats"), ("pam", "cluster"), ("density.ppp", "spatstat.explore")],
)
def test_help_page_examples_port(topic, package, migrated, tmp_path, run_generated):
    extract = "a <- commandArgs(TRUE); writeLines(example(a[1], a[2], character.only = TRUE, give.lines = TRUE))"  # noqa: E501
    example = run_rscript("-e", extract, topic, package).stdout
    migration = migrated(f"library({package})\n{example}")
    assert topic in {step.function for step in migration.steps}
    assert_ported(migration, tmp_path / "ported", run_generated)


@pytest.mark.parametrize("name", ["flow_workflow.R", "segment_workflow.R"])
def test_the_stand_alone_workflows_port(name, tmp_path, run_generated):
    migration = pk.migrate(R_SCRIPTS / name, workdir=tmp_path)
    assert_ported(migration, tmp_path / "ported", run_generated)


def test_results_feed_the_next_call_under_the_scripts_names(migrations):
    code = migrations["clusters"].code
    for statement in (
        "x = pk.standardise(iris,",
        "d = pk.distance(x,",
        'lambda_ = pk.hclust(d, method="ward.D2",',
        "my_groups = lambda_.cut(3)",
        "pk.silhouette(d, each_fit.labels,",
        "stream = pk.RandomStream(1)",
        "for k in range(2, 9)",
        "# NOT PORTED, R line 22",
    ):
        assert statement in code
    assert "recorded" not in code


def test_changing_a_recorded_result_fails_its_test(migrations, tmp_path, run_generated):
    recorded = migrations["clusters"].save(tmp_path / "ported") / "recorded"
    content = json.loads((recorded / "results.json").read_text())
    content["results"]["km"][0]["r"]["centres"][0][0] += 1e-6
    content["results"]["fit"][2]["r"]["labels"][0] += 1
    (recorded / "results.json").write_text(json.dumps(content))
    distances = recorded / content["results"]["d"][0]["r"]["values"]
    np.save(distances, np.load(distances)[::-1])
    failed = [
        line for line in run_generated(recorded.parent).stdout.split("\n") if "FAILED" in line
    ]
    assert sorted(line.split("::")[1].split()[0] for line in failed) == [
        "test_d",
        "test_fit",
        "test_km",
    ]


def test_a_known_defect_asserts_the_right_value_and_states_rs_gap(migrations, tmp_path):
    step = next(step for step in migrations["ks"].steps if step.call.site.name == "shifted")
    if step.verdict == "close":
        pytest.skip("this version of ks does not shift its binned surface")
    assert step.verdict == "known-defect"
    folder = migrations["ks"].save(tmp_path / "ported")
    gap = step.expected.gap()
    assert gap > 0.05
    assert f"analysis.shifted, r_gap={gap:.6g}" in (folder / "test_analysis.py").read_text()
    recorded = pk.RecordedResults(folder / "recorded")
    recorded.assert_agrees("shifted", step.result, r_gap=gap)
    with pytest.raises(AssertionError, match="gap"):
        recorded.assert_agrees("shifted", step.result)


def test_a_newer_format_is_refused_by_name(tmp_path):
    (tmp_path / "results.json").write_text('{"format": 2}')
    with pytest.raises(pk.InputError, match="format 2"):
        pk.RecordedResults(tmp_path)


def test_the_manuals_table_is_up_to_date():
    generator = runpy.run_path(str(R_SCRIPTS.parent / "docs" / "make_r_table.py"))
    page = generator["PAGE"].read_text(encoding="utf-8")
    assert [twin.r for twin in TWINS.values() if generator["row"](twin) not in page] == []
