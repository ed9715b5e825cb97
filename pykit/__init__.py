"""R's own numbers in Python: kernel density, clustering and migration of R scripts."""

import functools
from typing import Any

import lazy_loader

__version__ = "0.1.0"

# The public names are listed in __init__.pyi and imported on first use.
_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


@functools.cache
def __getattr__(name: str) -> object:
    from pykit.core.spelling import exported

    value = _load(name)
    globals().pop(name, None)  # where the loader keeps it, which would bypass this function
    return exported(value, name)


def load_ipython_extension(shell: Any) -> None:
    """``%load_ext pykit`` adds the ``%%R`` magic."""
    from pykit.bridge.session.magic import RMagics

    shell.register_magics(RMagics)
