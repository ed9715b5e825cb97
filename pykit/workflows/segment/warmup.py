"""Compiling the workflow's kernels ahead of their first use."""

from pykit.workflows.segment.segment import segment
from pykit.workflows.segment.synthetic import synthetic_survey


def warm() -> None:
    survey = synthetic_survey(50)
    for method in ("kmeans", "lca"):
        segment(survey, k=2, method=method, permutations=0, bootstraps=0, engine="native")
