"""R's values in Python: a faithful tree, its file format, and the conversions both ways."""

from pykit.bridge.values.files import read_value, write_value
from pykit.bridge.values.from_r import RObject, to_python
from pykit.bridge.values.to_r import from_python
from pykit.bridge.values.tree import RValue

__all__ = ["RObject", "RValue", "from_python", "read_value", "to_python", "write_value"]
