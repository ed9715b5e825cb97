"""The functions of scales that write numbers as text."""

from __future__ import annotations

from pykit.migration.rules.shared.operands import ROW_FOR_ROW
from pykit.migration.rules.shared.twins import direct

for _name in ("number", "percent", "comma", "dollar"):
    direct(f"scales::{_name}", f"{_name}_label")
    ROW_FOR_ROW.add(f"{_name}_label")
direct("scales::rescale", "rescale")
ROW_FOR_ROW.add("rescale")
