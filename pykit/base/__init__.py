"""R's behaviour on ordinary Python values, where no library call gives R's answer.

Ported scripts import this as ``base``. Its names are listed in ``__init__.pyi``.
"""

import lazy_loader

_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    globals()[name] = found = _load(name)  # a loop must not ask the importer each time
    return found
