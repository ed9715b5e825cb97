import importlib
import pkgutil

from numba.core.dispatcher import Dispatcher

import pykit.spatial
from pykit.spatial.warmup import warm


def test_warming_compiles_every_kernel_that_python_calls():
    warm()
    for module in pkgutil.iter_modules(pykit.spatial.__path__):
        if not module.name.endswith("_kernels"):
            for name, value in vars(
                importlib.import_module(f"pykit.spatial.{module.name}")
            ).items():
                assert not isinstance(value, Dispatcher) or value.signatures, name
