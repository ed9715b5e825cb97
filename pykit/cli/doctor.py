from __future__ import annotations

import json
import platform

import click
from click import option

import pykit


@click.command("doctor")
@option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(as_json: bool) -> None:
    """Show which engines work, with their versions."""
    from pykit.bridge.environment import find_reference, home
    from pykit.bridge.setup.inventory import Inventory, installed, take_inventory

    reference = find_reference()
    unbuilt = installed().unbuilt if reference and reference.private else ()
    inventory = take_inventory(reference, unbuilt=unbuilt) if reference else Inventory()
    engines = {
        "native": True,
        "r": "R" in inventory.versions,
        "sklearn-extra": "scikit-learn-extra" in inventory.versions,
    }
    if as_json:
        facts = {
            "pykit": pykit.__version__,
            "python": platform.python_version(),
            "home": str(home()),
            "reference_python": str(reference.python) if reference else None,
            "rscript": inventory.rscript,
            "engines": engines,
            "versions": inventory.versions,
            "problems": inventory.problems,
            "unbuilt": list(unbuilt),
        }
        print(json.dumps(facts, indent=2))
        return
    print(f"pykit {pykit.__version__} on Python {platform.python_version()}")
    print(f"Engines: {', '.join(name for name, works in engines.items() if works)}")
    if reference is None:
        print(f"No reference engines in {home()}. `pykit setup` installs them.")
        return
    print(f"Reference Python: {reference.python}\nRscript: {inventory.rscript or 'none'}")
    for name, version in inventory.versions.items():
        print(f"  ok      {name} {version}")
    for name in unbuilt:
        print(f"  absent  {name}: it has no build for this platform")
    for name, problem in inventory.problems.items():
        print(f"  FAILED  {name}: {problem}")
    if inventory.problems and reference.private:
        print("`pykit setup` repairs this.")
