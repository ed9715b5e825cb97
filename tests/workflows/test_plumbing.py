"""What the workflows share: engines, the check and the summary."""

import json
import math

import pandas as pd
import pytest

import pykit as pk
from pykit.core.method import Engine, Method, native_engine
from pykit.workflows.checks import Checks
from pykit.workflows.engines import Engines
from pykit.workflows.saving import Record, save_run

BOTH = Method("both", Engine("r", print, lambda: {"R": "4"}), native_engine(print))
NATIVE = Method("only", native_engine(print))


@pytest.fixture(autouse=True)
def no_preferred_engine(monkeypatch):
    monkeypatch.delenv("PYKIT_ENGINE", raising=False)


@pytest.mark.parametrize(
    ("asked", "steps", "engine"),
    [
        ("auto", 1, "r"),
        ("auto", math.inf, "native"),
        ("r", math.inf, "r"),
        ("a=native", 1, "native"),
    ],
)
def test_an_engine_is_settled_by_the_request_or_the_whole_runs_work(asked, steps, engine):
    engines = Engines(asked, ["a", "b"])
    engines.settle("a", BOTH, steps), engines.settle("b", NATIVE)
    assert str(engines) == f"a={engine},b=native"
    assert ("R" in engines.versions) == (engine == "r")


def test_the_main_method_must_have_the_engine_asked_for():
    with pytest.raises(pk.InputError, match="engine"):
        Engines("r", ["b"]).settle("b", NATIVE)
    with pytest.raises(pk.InputError, match="'c'"):
        Engines("c=r", ["a", "b"])


def test_a_part_with_no_second_engine_is_listed_and_is_no_agreement(no_reference):
    checks = Checks()
    assert checks.lines() == []
    checks.run("levels", pk.grade, [1, 2, 4], classes=2)
    assert checks.verdict is None and list(checks.not_checked) == ["levels"]
    assert "nothing could be compared" in checks.lines()[0] and "levels" in checks.lines()[1]


@pytest.mark.r
def test_the_print_out_words_a_verdict_as_the_page_does():
    checks = Checks()
    checks.run("levels", pk.grade, [1, 2, 4], classes=2)
    assert checks.lines()[0].startswith("Cross-check: agrees with R")
    assert checks.lines()[1].startswith("  levels: agrees with R")


def test_common_keys_are_counted_alike_and_cannot_be_redefined(tmp_path):
    record = Record(
        command="kde",
        sources=["a.csv"],
        inputs=[],
        rows=7,
        rejected={"missing": 2, "stray": 1},
        findings=[],
        settings={},
        engines=Engines("auto", ["kde"]),
    )
    save_run(tmp_path, record, page="", summary={"k": 2}, tables={"t": pd.DataFrame({"a": [1]})})
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert [summary[key] for key in ("input_rows", "rows", "rejected", "k")] == [10, 7, 3, 2]
    with pytest.raises(ValueError, match="rows"):
        save_run(tmp_path, record, page="", summary={"rows": 10}, tables={})
