"""The functions of scales that write numbers as text."""

from __future__ import annotations

from pykit.migration.rules.base.operands import ROW_FOR_ROW, direct

for _name in ("number", "percent", "comma", "dollar"):
    direct(f"scales::{_name}", f"{_name}_label")
    ROW_FOR_ROW.add(f"{_name}_label")
direct("scales::rescale", "rescale")
ROW_FOR_ROW.add("rescale")
