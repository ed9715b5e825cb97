"""Keeping an unproven port off the user's files.

Paths are diverted into the scratch copy, and the kernel refuses any change that still gets past.
"""

from __future__ import annotations

import ast
import ctypes
import os
import struct
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

import pykit
from pykit.bridge.values import from_python, write_value
from pykit.migration.record.surroundings import Surroundings

DIVERTED = "__diverted__"

# Linux's Landlock: its system calls, and the rights to change files that each version knows.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _PATH_BENEATH = 1
_WRITE, _MAKE_AND_REMOVE, _MOVE, _TRUNCATE = 1 << 1, 0x1FF0, 1 << 13, 1 << 14
_NO_NEW_PRIVILEGES = 38


class Diversions(ast.NodeTransformer):
    """Leads a port's paths into the copy. Any argument may be one, so each passes `DIVERTED`."""

    def __init__(self, surroundings: Surroundings) -> None:
        self._surroundings = surroundings

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        if isinstance(node.value, str):
            node.value = self._surroundings.redirected(node.value)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if not self._surroundings.changed:
            return node
        node.args = [_diverted(argument) for argument in node.args]
        for keyword in node.keywords:
            keyword.value = _diverted(keyword.value)
        return node


def _diverted(node: ast.expr) -> ast.expr:
    is_number = isinstance(node, ast.Constant) and not isinstance(node.value, str)
    if is_number or isinstance(node, ast.Starred):
        return node
    return ast.copy_location(ast.Call(ast.Name(DIVERTED, ast.Load()), [node], []), node)


def divert_r(surroundings: Surroundings) -> None:
    """Have any R that this process starts from now on do the same. See bridge/paths.R."""
    request = surroundings.root.with_suffix(".paths")
    paths = {"root": surroundings.root, "changed": sorted(surroundings.changed)}
    write_value(from_python(paths), request)
    os.environ["PYKIT_DIVERTED_PATHS"] = str(request)


def confine_to(scratch: Path) -> bool:
    """For good, let this thread and all that it starts change only `scratch` and caches.

    False if the system cannot.
    """
    (scratch / "temporary").mkdir(exist_ok=True)
    os.environ["TMPDIR"] = tempfile.tempdir = str(scratch / "temporary")
    caches = [os.environ.get(name) for name in ("NUMBA_CACHE_DIR", "MPLCONFIGDIR")]
    caches.append(os.environ.get("XDG_CACHE_HOME") or "~/.cache")
    # Compiled kernels are kept beside their source.
    places: list[str | Path] = [scratch, "/dev", Path(pykit.__file__).parent, *filter(None, caches)]
    return sys.platform == "linux" and _allow_only(Path(place).expanduser() for place in places)


def _allow_only(folders: Iterable[Path]) -> bool:
    libc = ctypes.CDLL(None)

    def call(*arguments: int | bytes | None) -> int:
        return libc.syscall(*(ctypes.c_long(a) if isinstance(a, int) else a for a in arguments))

    # The first version forbids every move between folders, which ordinary code needs.
    if (version := call(_CREATE_RULESET, None, 0, _ASK_VERSION)) < 2:
        return False
    rights = _WRITE | _MAKE_AND_REMOVE | _MOVE | (_TRUNCATE if version > 2 else 0)
    if (rules := call(_CREATE_RULESET, struct.pack("=Q", rights), 8, 0)) < 0:
        return False
    for folder in filter(Path.is_dir, folders):
        opened = os.open(folder, os.O_PATH)
        call(_ADD_RULE, rules, _PATH_BENEATH, struct.pack("=Qi", rights, opened), 0)
        os.close(opened)
    libc.prctl(_NO_NEW_PRIVILEGES, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    confined = call(_RESTRICT_SELF, rules, 0) == 0
    os.close(rules)
    return confined
