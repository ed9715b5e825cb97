"""Compiling the workflow's kernels ahead of their first use."""

from pykit.workflows.segment.segment import segment
from pykit.workflows.segment.synthetic import synthetic_survey


def warm() -> None:
    segment(synthetic_survey(50), k=2, permutations=0, bootstraps=0, engine="native")
