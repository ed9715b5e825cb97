"""Libraries that only some formats need."""

import importlib
from types import ModuleType

from pykit.core.errors import InputError


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import `module`, or say which extra brings it. `purpose` reads like "reading Excel"."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f'{purpose} needs the {extra} extra: run pip install ".[{extra}]" in pykit\'s folder'
        ) from error
