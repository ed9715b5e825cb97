from __future__ import annotations

from typing import Annotated

from typer import Option


def command(
    r_package: Annotated[
        list[str] | None,
        Option(help="Also install this R package. Repeat for more.", metavar="NAME"),
    ] = None,
) -> None:
    """Install R and scikit-learn-extra privately under PYKIT_HOME. Safe to repeat."""
    from pykit.engines.environment import home
    from pykit.engines.install import set_up

    inventory = set_up(r_package or (), say=lambda text: print(f"{text} ...", flush=True))
    versions = ", ".join(f"{name} {version}" for name, version in inventory.versions.items())
    print(f"Ready in {home()}: {versions}")
