"""Building the private environment that holds R and scikit-learn-extra."""

from __future__ import annotations

import asyncio
import json
import os
import re
import shutil
import sys
import time
from collections.abc import Callable, Coroutine, Sequence
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from pykit.bridge.setup.environment import (
    home,
    private_reference,
    ready_marker,
    required_r_packages,
)
from pykit.bridge.setup.inventory import MARKER_FORMAT, Inventory, take_inventory
from pykit.core.errors import EngineError, InputError

CHANNEL = "conda-forge"
# scikit-learn-extra 0.3 fails to import under NumPy 2 and under scikit-learn 1.10.
_RUNTIME = ("python 3.11.*", "numpy <2", "scikit-learn <1.10", "scikit-learn-extra 0.3.*")
_R_RUNTIME = ("r-base 4.5.*", "rpy2 3.6.*")
# The release series that the twins are tested against; DESCRIPTION holds the minimums.
_TESTED = {
    "classInt": "0.4.*",
    "cluster": "2.1.*",
    "dbscan": "1.2.*",
    "ks": "1.15.*",
    "spatstat.explore": "3.8.*",
    "spatstat.geom": "3.8.*",
    "survey": "4.5.*",
}


def set_up(
    r_packages: Sequence[str] = (), *, say: Callable[[str], None] = lambda text: None
) -> Inventory:
    """Install or repair the private environment, adding `r_packages`, and prove that it works."""
    if os.name != "posix":
        raise EngineError("the reference engines need Linux or macOS; on Windows, use WSL")
    for name in r_packages:
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9.]*", name):
            raise InputError(f"{name!r} is not the name of an R package")
    home().mkdir(parents=True, exist_ok=True)
    lock = FileLock(home() / "setup.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        say("Waiting for another `pykit setup` to finish")
        lock.acquire()
    try:
        return _set_up_alone(r_packages, say)
    finally:
        lock.release()


def _set_up_alone(r_packages: Sequence[str], say: Callable[[str], None]) -> Inventory:
    # Kept outside the environment, so that the user's additions survive a rebuild.
    additions_file = home() / "r-packages.txt"
    earlier = additions_file.read_text().split() if additions_file.exists() else []
    additions = sorted({*earlier, *(name.lower() for name in r_packages)})
    specs = _specs(additions)

    prefix = private_reference().python.parents[1]
    if prefix.exists() and any(prefix.iterdir()) and not additions_file.exists():
        raise EngineError(f"{home() / 'reference'} is not pykit's; choose another PYKIT_HOME")

    sound = False
    if ready_marker().exists():
        say("Checking the installed engines")
        inventory = take_inventory(private_reference())
        sound = not inventory.problems
        if sound and json.loads(ready_marker().read_text())["specs"] == specs:
            return inventory

    say(f"Resolving packages from {CHANNEL}")
    records = _resolve(specs)
    _replace(additions_file, "\n".join(additions))
    ready_marker().unlink(missing_ok=True)
    if not sound and prefix.exists():
        shutil.rmtree(prefix)
    say(f"Installing {len(records)} packages ({sum(r.size or 0 for r in records) / 1e6:.0f} MB)")
    _install(records, prefix)

    say("Calling each engine")
    inventory = take_inventory(private_reference())
    if inventory.problems:
        problems = "; ".join(f"{name}: {why}" for name, why in inventory.problems.items())
        raise EngineError(f"the new environment does not work ({problems})")
    marker = {
        "format": MARKER_FORMAT,
        "specs": specs,
        "versions": inventory.versions,
        "rscript": inventory.rscript,
    }
    _replace(ready_marker(), json.dumps(marker, indent=1))
    return inventory


def _specs(additions: Sequence[str]) -> list[str]:
    required = [
        f"r-{name.lower()} {_TESTED.get(name) or '>=' + minimum.replace('-', '_')}"
        for name, minimum in required_r_packages().items()
        if name != "R"
    ]
    return [*_RUNTIME, *_R_RUNTIME, *required, *(f"r-{name}" for name in additions)]


def _resolve(specs: Sequence[str]) -> list[Any]:
    import rattler

    try:
        platform = rattler.VirtualPackage.detect()
        return _await(rattler.solve([CHANNEL], specs, virtual_packages=platform))
    except Exception as error:  # rattler's errors share no base class
        reason = " ".join(str(error).split())
        raise EngineError(f"could not resolve the packages; nothing changed: {reason}") from None


def _install(records: list[Any], prefix: Path) -> None:
    import rattler

    progress = sys.stderr.isatty()
    try:
        _await(rattler.install(records, prefix, execute_link_scripts=True, show_progress=progress))
    except Exception as error:
        raise EngineError(f"the install failed; run `pykit setup` again: {error}") from None


def _await(job: Coroutine[Any, Any, Any]) -> Any:
    try:
        return asyncio.run(job)
    finally:
        # rattler's thread is still leaving Python when it answers, and aborts one that is exiting.
        time.sleep(0.2)


def _replace(path: Path, text: str) -> None:
    draft = path.with_suffix(".draft")
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)
