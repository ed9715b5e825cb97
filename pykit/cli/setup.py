from __future__ import annotations

import logging

import click
from click import option


@click.command("setup")
@option(
    "--r-package",
    multiple=True,
    metavar="NAME",
    help="Also install this R package. Repeat for more.",
)
def command(r_package: tuple[str, ...]) -> None:
    """Install R and scikit-learn-extra privately under PYKIT_HOME. Safe to repeat."""
    from pykit.bridge.environment import home
    from pykit.bridge.setup.install import set_up
    from pykit.core.threads import warmups

    inventory = set_up(r_package, say=_say)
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
