"""``setwd``, which in a proof must never lead out of the scratch copy."""

from __future__ import annotations

import ast
import contextlib
import os
from pathlib import Path

from pykit.migration.record.surroundings import Surroundings
from pykit.migration.record.syntax import Constant, Syntax
from pykit.migration.translate import names
from pykit.migration.translate.code import NoRule, comment, node_of
from pykit.migration.translate.scope import translate, value


def change_of_folder(setwd: Syntax, reached: str, surroundings: Surroundings) -> list[ast.stmt]:
    """`reached` is the folder in which it left R."""
    given = setwd.operands[0]  # type: ignore[attr-defined]
    if isinstance(given, Constant):
        return [_change_to(os.path.expanduser(str(given.value)))]  # noqa: PTH111
    with contextlib.suppress(NoRule):
        folder = translate(given)
        found = value(folder)
        if (
            isinstance(found, str)
            and Path(found).resolve() == surroundings.place(reached).resolve()
        ):
            return [_change_to(folder)]
    here = Path("/", Path.cwd().relative_to(surroundings.root))
    note = comment("The script works this folder out, and the port does not. This is where R went.")
    return [note, _change_to(os.path.relpath(reached, here))]


def _change_to(folder: object) -> ast.stmt:
    return ast.Expr(node_of(names.os.chdir(folder)))
