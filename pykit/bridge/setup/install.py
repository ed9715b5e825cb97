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

from pykit.bridge.environment import (
    home,
    private_reference,
    ready_marker,
    required_r_packages,
)
from pykit.bridge.setup.channel import find_channel, without_secrets
from pykit.bridge.setup.inventory import (
    MARKER_FORMAT,
    MEDOIDS,
    Inventory,
    installed,
    take_inventory,
)
from pykit.core.errors import EngineError, InputError

# An older sqlite, which the solver may pick for sf, overwrites the library that GDAL needs.
_RUNTIME = ("python 3.11.*", "numpy", "r-base 4.5.*", "rpy2 3.6.*", "sqlite >=3.40")
# It fails to import under NumPy 2 and under scikit-learn 1.10.
_MEDOIDS = ("python 3.11.*", "numpy <2", "scikit-learn <1.10", "scikit-learn-extra ==0.3.0")
# The releases whose defects the twins know; DESCRIPTION holds the minimums for one's own R.
_TESTED = {
    "classInt": "==0.4_11",
    "cluster": "2.1.8.*",
    "dbscan": "==1.2.4",
    "ks": "==1.15.1",
    "spatstat.explore": "==3.8_2",
    "spatstat.geom": "==3.8_2",
    "survey": "==4.5",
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
        inventory = take_inventory(private_reference(), unbuilt=installed().unbuilt)
        sound = not inventory.problems
        if sound and json.loads(ready_marker().read_text())["specs"] == specs:
            return inventory

    channel = find_channel()
    say(f"Resolving packages from {without_secrets(channel)}")
    records = _resolve(channel, specs, prefix if sound else None)
    unbuilt = [] if any(r.name.normalized == MEDOIDS for r in records) else [MEDOIDS]
    _replace(additions_file, "\n".join(additions))
    # An install that only adds packages leaves R working throughout, so it stays marked ready.
    had = {record.file_name for record in _records_in(prefix)} if sound else set()
    new = [record for record in records if record.file_name not in had]
    if not sound or len(records) - len(new) < len(had):
        ready_marker().unlink(missing_ok=True)
    if not sound and prefix.exists():
        shutil.rmtree(prefix)
    say(f"Installing {len(new)} packages ({sum(r.size or 0 for r in new) / 1e6:.0f} MB)")
    _install(records, prefix)

    say("Calling each engine")
    inventory = take_inventory(private_reference(), unbuilt=unbuilt)
    if inventory.problems:
        ready_marker().unlink(missing_ok=True)
        problems = "; ".join(f"{name}: {why}" for name, why in inventory.problems.items())
        raise EngineError(f"the new environment does not work ({problems})")
    marker = {
        "format": MARKER_FORMAT,
        "specs": specs,
        "versions": inventory.versions,
        "rscript": inventory.rscript,
        "unbuilt": unbuilt,
    }
    _replace(ready_marker(), json.dumps(marker, indent=1))
    return inventory


def _specs(additions: Sequence[str]) -> list[str]:
    required = [
        f"r-{name.lower()} {_TESTED.get(name) or '>=' + minimum.replace('-', '_')}"
        for name, minimum in required_r_packages().items()
        if name != "R"
    ]
    return [*_RUNTIME, *required, *(f"r-{name}" for name in additions)]


def _records_in(prefix: Path) -> list[Any]:
    import rattler

    return [rattler.PrefixRecord.from_path(file) for file in prefix.glob("conda-meta/*.json")]


def _resolve(channel: str, specs: Sequence[str], keeping: Path | None) -> list[Any]:
    """The packages, with scikit-learn-extra if this platform has a build of it.

    Those in the environment `keeping` stay as they are wherever the specs allow.
    """
    import rattler
    from rattler.exceptions import SolverError

    def solve(*wanted: str) -> list[Any]:
        given: dict[str, Any] = {"virtual_packages": platform, "locked_packages": kept}
        return _await(rattler.solve([channel], wanted, gateway, **given))

    try:
        gateway = rattler.Gateway.from_config(_network(), _cache() / "repodata")
        platform = rattler.VirtualPackage.detect()
        kept = _records_in(keeping) if keeping else []
        try:
            solve(*_MEDOIDS)
        except SolverError:
            return solve(*specs)
        return solve(*specs, *_MEDOIDS)
    except Exception as error:  # rattler's errors share no base class
        reason = without_secrets(" ".join(str(error).split()))
        raise EngineError(f"could not resolve the packages; nothing changed: {reason}") from None


def _install(records: list[Any], prefix: Path) -> None:
    import rattler

    how: dict[str, Any] = {"execute_link_scripts": True, "show_progress": sys.stderr.isatty()}
    try:
        _await(rattler.install(records, prefix, _cache() / "pkgs", config=_network(), **how))
    except Exception as error:
        reason = without_secrets(str(error))
        raise EngineError(f"the install failed; run `pykit setup` again: {reason}") from None


def _network() -> Any:
    """The mirrors, proxies and certificates that the user has set for pixi and its kin."""
    import rattler

    return rattler.Config.load_from_default_locations("pixi")


def _cache() -> Path:
    return Path(os.environ.get("RATTLER_CACHE_DIR") or home() / "cache").expanduser()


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
