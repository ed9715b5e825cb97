import subprocess
import sys

# In a process of its own, where no other test has compiled anything.
CHECK = """
import importlib, pkgutil
from numba.core.dispatcher import Dispatcher
import pykit.spatial
from pykit.core.threads import warmups

for area, warm in warmups().items():
    if area.startswith("spatial"):
        warm()
for module in pkgutil.walk_packages(pykit.spatial.__path__, "pykit.spatial."):
    if not module.name.endswith("_kernels"):
        for name, value in vars(importlib.import_module(module.name)).items():
            if isinstance(value, Dispatcher) and not value.signatures:
                print(name)
"""


def test_warming_compiles_every_kernel_that_python_calls():
    run = subprocess.run([sys.executable, "-c", CHECK], capture_output=True, text=True, check=True)
    assert run.stdout == ""
