import numpy as np
import pandas as pd
import pytest

import pykit as pk
from pykit.bridge.environment import R_SCRIPTS
from pykit.workflows.segment.synthetic import TABLE_1
from tests.support import run_rscript
from tests.workflows.segment.surveys import QUICK

pytestmark = pytest.mark.r

SCRIPT = R_SCRIPTS / "segment_workflow.R"


def test_the_script_gives_the_python_workflows_numbers(tmp_path):
    survey = pk.synthetic_survey(900, seed=4).drop(columns=["age_band", "generation"])
    survey = survey[(survey["sex"] == "Female") | (survey.index % 3 > 0)].reset_index(drop=True)
    survey.loc[3, "age"] = 140
    survey.loc[10:29, "income"] = None
    survey.loc[25:44, "region"] = None
    survey.to_csv(tmp_path / "survey.csv", index=False)
    run = run_rscript(SCRIPT, tmp_path / "survey.csv", tmp_path / "r")
    assert run.returncode == 0, run.stderr

    spec = {
        "variables": {
            "age": {"range": [18, 90]},
            "age_band": {"source": "age", "breaks": [26, 31, 36, 41, 46, 51]},
            "generation": {"source": "age", "year": 2023, "breaks": list(range(1965, 2001, 5))},
        },
        "margins": {name: TABLE_1[name] for name in ("sex", "city_tier")},
        "adjustment": {"resample": len(survey) - 1},
    }
    ours = pk.segment(tmp_path / "survey.csv", spec=spec, engine="native", **QUICK)
    rows, scores = (pd.read_csv(tmp_path / "r" / name) for name in ("segments.csv", "scores.csv"))
    assert rows["row"].tolist() == ours.rows.tolist()
    assert rows["draws"].tolist() == ours.weights.tolist()
    assert rows["segment"].tolist() == (ours.labels + 1).tolist()
    np.testing.assert_allclose(scores, ours.scores[scores.columns], rtol=1e-9)
    portraits = pd.read_csv(tmp_path / "r/portraits.csv", index_col=0)
    typical = ours.portraits.pivot(index="variable", columns="segment", values="answer")
    shared = ["region", "income", "marriage", "children", "age"]
    assert portraits.loc[shared].to_numpy().tolist() == typical.loc[shared].to_numpy().tolist()


def test_the_script_runs_alone_on_a_synthetic_survey(tmp_path):
    run = run_rscript(SCRIPT, cwd=tmp_path)
    assert "synthetic" in run.stderr
    assert "has the highest silhouette" in run.stdout
    assert not list(tmp_path.iterdir())
