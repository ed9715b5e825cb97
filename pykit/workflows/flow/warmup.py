"""Compiling the workflow's kernels ahead of their first use."""

from pykit.workflows.flow.control import flow_control
from pykit.workflows.flow.synthetic import synthetic_trips


def warm() -> None:
    trips = synthetic_trips(2000, days=2)
    flow_control(trips, stock=2, response=1, engine="native")
