"""Design-based estimates on a synthetic stratified cluster sample."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec

import numpy as np
import pandas as pd

import pykit as pk
from benchmarks.harness import Case, Peer, close, results_agree

_IN_R = """
design <- survey::svydesign(~psu, strata = ~stratum, weights = ~w, data = d)
survey::svyby(~y, ~group, design, survey::svymean)$se
"""


def cases(scale: float) -> Iterator[Case]:
    rng, rows = np.random.default_rng(0), round(1_000_000 * scale)
    stratum = rng.integers(0, 50, rows)
    sample = pd.DataFrame({"stratum": stratum, "psu": stratum * 40 + rng.integers(0, 40, rows)})
    sample = sample.assign(w=rng.uniform(1, 3, rows), y=rng.normal(size=rows))
    sample["group"] = rng.integers(0, 10, rows)

    def natively() -> np.ndarray:
        design = pk.survey_design(sample, weights="w", strata="stratum", clusters="psu")
        return pk.survey_mean(design, "y", by="group").std_errors

    peers = {"survey": Peer(lambda: pk.r.run(_IN_R, d=sample), close, 10)}
    if find_spec("svy"):
        import polars
        import svy

        table = polars.from_pandas(sample)

        def with_svy() -> np.ndarray:
            design = svy.Sample(table, svy.Design(stratum="stratum", psu="psu", wgt="w"))
            return (
                design.estimation.mean("y", by="group").to_polars().sort("group")["se"].to_numpy()
            )

        peers["svy"] = Peer(with_svy, close, 1)
    yield Case(f"a design and its means in 10 groups, {rows:,} rows", natively, peers)
    yield _raked(sample[: rows // 10], rng)


def _raked(sample: pd.DataFrame, rng: np.random.Generator) -> Case:
    sample = sample.assign(**{name: rng.integers(0, 5, len(sample)) for name in "abc"})
    shares = dict(enumerate([0.1, 0.15, 0.2, 0.25, 0.3]))

    def intervals(engine: str) -> pk.SurveyEstimates:
        design = pk.survey_design(sample, weights="w").rake(dict.fromkeys("abc", shares))
        return pk.survey_mean(design, "y", by="group", engine=engine)

    return Case(
        f"a raked design and its means in 10 groups, {len(sample):,} rows",
        partial(intervals, "native"),
        {"survey": Peer(partial(intervals, "r"), results_agree, 2)},
    )
