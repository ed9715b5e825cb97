import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pykit as pk
from pykit.workflows.segment.codebook.spec import parse_spec
from pykit.workflows.segment.codebook.spec_file import read_spec, spec_text
from tests.workflows.segment.surveys import QUICK, independent


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"version": 4}, "version 4"),
        ({"design": {"psu": "sexx"}}, "psu names 'sexx', which the survey lacks; did you"),
        ({"design": {"psu": "sex", "strata": "sex"}}, "psu and strata cannot both be 'sex'"),
        ({"names": {"first": "A"}}, "a segment's number from 0"),
        ({"names": {"0": "A", "1": "A"}}, "the same name"),
        ({"names": {"2": "A"}}, "names segment 2, but the segments are 0 to 1"),
        ({"margin": {}}, "'margin'; did you mean 'margins'?"),
        ({"variables": {"age": {"rol": "numeric"}}}, "'rol'; did you mean 'role'?"),
        ({"variables": {"age": {"role": "numerical"}}}, "variables.age.role must be one of"),
        ({"variables": {"agee": {"role": "numeric"}}}, "'agee', which the survey lacks; did you"),
        ({"variables": {"age": {"range": [90, 18]}}}, "variables.age.range must be a list of ris"),
        ({"variables": {"age": {"tier": 3}}}, "variables.age.tier is 3"),
        ({"variables": {"age": {"weight": -1}}}, "variables.age.weight must be"),
        ({"variables": {"age": {"cluster": "no"}}}, "must be true or false"),
        ({"variables": {"b": {"source": "agee", "breaks": [30]}}}, "did you mean 'age'?"),
        ({"variables": {"b": {"source": "sex", "breaks": [30]}}}, "need a numeric source"),
        (
            {"variables": {"b": {"source": "age", "breaks": [30], "levels": ["x"]}}},
            "needs 2 levels",
        ),
        (
            {"variables": {"usage": {"levels": ["Low", "Avrage", "High"]}}},
            "lacks 'Average', which the survey holds, and nobody answers 'Avrage'",
        ),
        ({"variables": {"colour": {"role": "ordinal"}}}, "no evident order"),
        ({"variables": {"colour": {"role": "numeric"}}}, "colour is numeric, but none"),
        ({"margins": {"sexx": {"Male": 1}}}, "did you mean 'sex'?"),
        ({"margins": {"age": {"30": 1}}}, "needs a nominal or ordinal variable"),
        ({"margins": {"sex": {"Male": 0.5, "Female": 0.4, "Other": 0.1}}}, "Other"),
        ({"margins": {"sex": {"Male": 63.7, "Female": 26.2}}}, "89.9"),
        ({"adjustment": {"resample": 10**9}}, "adjustment.resample must be"),
    ],
)
def test_a_fault_in_the_spec_is_named(spec, message):
    with pytest.raises(pk.InputError, match=re.escape(message)):
        pk.segment(independent(), spec=spec, k=2, **QUICK)


def test_bad_toml_is_placed(tmp_path):
    (tmp_path / "spec.toml").write_text("version = 1\n[variables.age\n")
    with pytest.raises(pk.InputError, match=r"spec\.toml.*line 2"):
        read_spec(tmp_path / "spec.toml")


@given(st.text(min_size=1), st.text(min_size=1))
def test_any_name_and_label_survive_the_file(tmp_path_factory, name, label):
    entry = {"role": "nominal", "levels": [label], "aliases": {name: label}}
    spec = parse_spec(
        {"unlisted": "ignore", "variables": {name: entry}, "margins": {name: {label: 1}}}
    )
    file = tmp_path_factory.getbasetemp() / "round-trip.toml"
    file.write_bytes(spec_text(spec).encode())
    assert read_spec(file) == spec


def test_the_written_spec_repeats_the_run(tmp_path):
    survey = pk.synthetic_survey(500)
    margins = {"sex": {"Male": 0.6, "Female": 0.4}}
    first = pk.segment(survey, spec={"margins": margins}, k="2-3", **QUICK)
    (tmp_path / "spec.toml").write_text(spec_text(first.spec))
    again = pk.segment(survey, spec=tmp_path / "spec.toml", engine=first.engines, **first.settings)
    assert again.spec.variables == first.spec.variables
    assert again.scores.equals(first.scores)
    assert again.to_frame().equals(first.to_frame())


def test_the_manuals_spec_runs_on_the_synthetic_survey(tmp_path):
    manual = (Path(__file__).parents[4] / "docs" / "segmentation.md").read_text(encoding="utf-8")
    (tmp_path / "spec.toml").write_text(manual.split("```toml")[1].split("```")[0])
    options = {"k": 2, "permutations": 0, "bootstraps": 0}
    result = pk.segment(pk.synthetic_survey(500), spec=tmp_path / "spec.toml", **options)
    assert result.weights.sum() == 25_010
