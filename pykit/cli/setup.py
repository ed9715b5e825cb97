from __future__ import annotations

import logging
from typing import Annotated

from typer import Option


def command(
    r_package: Annotated[
        list[str] | None,
        Option(help="Also install this R package. Repeat for more.", metavar="NAME"),
    ] = None,
) -> None:
    """Install R and scikit-learn-extra privately under PYKIT_HOME. Safe to repeat."""
    from pykit.bridge.environment import home
    from pykit.bridge.setup.install import set_up
    from pykit.core.threads import warmups

    inventory = set_up(r_package or (), say=_say)
    logging.getLogger("pykit").setLevel(logging.ERROR)  # the next lines say that it is compiling
    for area, warm in warmups().items():
        _say(f"Compiling the native kernels: {area}")
        warm()
    versions = ", ".join(f"{name} {version}" for name, version in inventory.versions.items())
    print(f"Ready in {home()}: {versions}")
    for name in inventory.unbuilt:
        print(f"{name} has no build for this platform, so kmedoids has its other two engines.")


def _say(step: str) -> None:
    print(f"{step} ...", flush=True)
