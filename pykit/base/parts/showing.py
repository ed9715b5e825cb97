"""Printing a list so that each of its parts can be read."""

from __future__ import annotations

from typing import Any


def show(x: Any, path: str = "") -> None:
    """Print `x`; of a list, each part under its name or its place."""
    if not (isinstance(x, dict | list) and x):
        print(*([path] if path else []), x, sep="\n", end="\n\n" if path else "\n")
        return
    for key, item in x.items() if isinstance(x, dict) else enumerate(x):
        show(item, f"{path}[{key!r}]")
