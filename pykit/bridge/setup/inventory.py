"""What a reference environment holds, found by asking it."""

from __future__ import annotations

import functools
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from pykit.bridge.environment import (
    Reference,
    find_reference,
    ready_marker,
    required_r_packages,
)
from pykit.core.errors import EngineError

MARKER_FORMAT = 1
MEDOIDS = "scikit-learn-extra"


@dataclass(frozen=True)
class Inventory:
    """The version of each usable component, and the reason for each unusable one.

    What is `unbuilt` does not exist for this platform, which is no fault of the environment.
    """

    versions: dict[str, str] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)
    rscript: str | None = None
    unbuilt: Sequence[str] = ()


def installed() -> Inventory:
    """The inventory in use. For the private environment this starts no process."""
    reference = find_reference()
    if reference is None:
        return Inventory()
    if not reference.private:
        return _surveyed_once(reference)
    marker = json.loads(ready_marker().read_text(encoding="utf-8"))
    return Inventory(marker["versions"], {}, marker["rscript"], marker.get("unbuilt", ()))


def take_inventory(
    reference: Reference, *, load: bool = True, unbuilt: Sequence[str] = ()
) -> Inventory:
    """Ask a fresh worker for each component; with `load`, also load each R package."""
    from pykit.bridge.worker.client import Connection, RScript

    connection = Connection(lambda: reference)
    bridge = RScript("bridge/installation", connection=connection)
    minimums = required_r_packages()
    packages = [name for name in minimums if name != "R"]
    versions: dict[str, str] = {}
    problems: dict[str, str] = {}
    rscript = None
    try:
        for module, name in (("rpy2", "rpy2"), ("sklearn_extra.cluster", MEDOIDS)):
            if name in unbuilt:
                continue
            try:
                versions[name] = connection.request("version", module=module, distribution=name)
            except EngineError as error:
                problems[name] = str(error)
        try:
            found = bridge.call("installation", packages=tuple(packages))
        except EngineError as error:
            return Inventory(versions, problems | {"R": str(error)})
        (rscript,) = found["rscript"]
        for name, version in zip(["R", *packages], found["r"] + found["versions"], strict=True):
            try:
                if version is None:
                    raise EngineError("not installed")
                if _numbers(version) < _numbers(minimums[name]):
                    raise EngineError(f"{version} is older than the minimum, {minimums[name]}")
                if load and name != "R":
                    bridge.call("load_packages", packages=name)
                versions[name] = version
            except EngineError as error:
                problems[name] = str(error)
    finally:
        connection.close()
    return Inventory(versions, problems, rscript, unbuilt)


@functools.cache
def _surveyed_once(reference: Reference) -> Inventory:
    return take_inventory(reference, load=False)


def _numbers(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version)]
