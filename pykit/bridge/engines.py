"""Declaring the engines that run in the worker."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from pykit.bridge.setup.inventory import installed
from pykit.core.method import Engine


def r_engine(run: Callable[..., Any], *packages: str, **limits: Any) -> Engine:
    """The engine "r", which needs these R packages. `limits` are those of `Engine`."""
    return _in_worker("r", run, ("rpy2", "R", *packages), limits)


def sklearn_extra_engine(run: Callable[..., Any], **limits: Any) -> Engine:
    return _in_worker("sklearn-extra", run, ("scikit-learn-extra",), limits)


def _in_worker(
    name: str, run: Callable[..., Any], needs: Sequence[str], limits: dict[str, Any]
) -> Engine:
    def versions() -> dict[str, str]:
        found = installed().versions
        return {need: found[need] for need in needs}

    def lacking() -> str | None:
        inventory = installed()
        if not inventory.versions and not inventory.problems:
            return "the reference engines are not installed; `pykit setup` adds them."
        for need in needs:
            if need in inventory.unbuilt:
                return f"{need} has no build for this platform."
            if need not in inventory.versions:
                return f"{need} is unusable; see `pykit doctor`, or use `pykit setup`."
        return None

    return Engine(name, run, versions, lacking=lacking, **limits)
