"""Moving the functions of sourced files out of the ports, into modules that they share."""

from __future__ import annotations

import ast
import builtins
import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from pykit.migration.piece import NOT_CHECKED, PYTHON
from pykit.migration.prove.port_check import PortCheck
from pykit.migration.result import Migration
from pykit.migration.translate.names import IMPORTS, Names
from pykit.migration.write.analysis import tidied

_OWN_FILES = {"analysis", "test_analysis", "conftest"}
_FLOAT_POWER = re.compile(r"(\*\* ?\d+)\.0\b")


def share_modules(ports: Mapping[Path, Migration], root: Path) -> list[str]:
    """`ports` are saved in these folders of `root`. Gives the modules that were written there.

    A function moves if all ports that call it translate it alike, and it needs no variable of
    theirs. A port keeps its own copies unless it passes its tests with the modules.
    """
    versions: dict[tuple[str, str], set[str]] = defaultdict(set)
    for migration in ports.values():
        for file, name, code in _called_functions(migration):
            versions[file, name].add(code)
    files: dict[str, dict[str, str]] = defaultdict(dict)
    for (file, name), codes in versions.items():
        # A power is written 2.0 where whole numbers could overflow, which suits every caller.
        if len({_FLOAT_POWER.sub(r"\1", code) for code in codes}) == 1:
            powers = {code: len(_FLOAT_POWER.findall(code)) for code in sorted(codes)}
            files[file][name] = max(powers, key=powers.__getitem__)
    modules = {}
    for file, functions in files.items():
        name = Names(_OWN_FILES).spare(Names(set())(f"{Path(file).stem}_functions"), set())
        if functions := _self_contained(functions):
            modules[file] = (name, functions)
            _write_module(file, functions, root / f"{name}.py")
    used = {name for folder, one in ports.items() for name in _import_into(folder, one, modules)}
    for name, _ in modules.values():
        if name not in used:
            (root / f"{name}.py").unlink()
    return sorted(f"{name}.py" for name in used)


def _called_functions(migration: Migration) -> list[tuple[str, str, str]]:
    found = []
    for step in migration.steps:
        sourced = step.file != Path(migration.recording.script).name
        if sourced and step.state == PYTHON and step.verdict != NOT_CHECKED:
            match ast.parse(step.python).body:
                case [ast.FunctionDef(name)]:
                    found.append((step.file, name, step.python))
    return found


def _free_names(code: str) -> set[str]:
    nodes = list(ast.walk(ast.parse(code)))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    bound = {n.id for n in names if isinstance(n.ctx, ast.Store)}
    bound |= {n.arg for n in nodes if isinstance(n, ast.arg)}
    bound |= {n.name for n in nodes if isinstance(n, ast.FunctionDef)}
    outer = {name for n in nodes if isinstance(n, ast.Global) for name in n.names}
    return ({n.id for n in names} - bound - vars(builtins).keys()) | outer


def _self_contained(functions: dict[str, str]) -> dict[str, str]:
    kept = {n: c for n, c in functions.items() if _free_names(c) <= {*functions, *IMPORTS}}
    return kept if len(kept) == len(functions) else _self_contained(kept)


def _write_module(file: str, functions: dict[str, str], path: Path) -> None:
    body = "\n\n".join(functions.values())
    imports = [line for name, line in IMPORTS.items() if name in _free_names(body)]
    title = ast.unparse(ast.Module([ast.Expr(ast.Constant(f"Ported from {file}."))], []))
    path.write_text(tidied("\n".join([title, "", *imports, "", body])), encoding="utf-8")


def _import_into(
    folder: Path, migration: Migration, modules: Mapping[str, tuple[str, dict[str, str]]]
) -> set[str]:
    code = migration.code
    imports = []
    used: set[str] = set()
    for file, name, text in _called_functions(migration):
        if file in modules and name in modules[file][1] and code.count(text) == 1:
            module = modules[file][0]
            code = code.replace(text, "")
            imports.append(f"from {module} import {name}")
            used.add(module)
    if not used:
        return used
    lines, (title, *body) = code.split("\n"), ast.parse(code).body
    head = [title, *(node for node in body if isinstance(node, ast.Import | ast.ImportFrom))]
    needed = [IMPORTS[name] for name in ("sys", "Path") if IMPORTS[name] not in lines]
    path = "sys.path.append(str(Path(__file__).parents[1]))"
    lines.insert(head[-1].end_lineno or 0, "\n".join([*needed, "", path, *imports, ""]))
    # F401 removes the imports that only the moved functions needed.
    (folder / "analysis.py").write_text(tidied("\n".join(lines), "F401"), encoding="utf-8")
    try:
        check = PortCheck(folder)
        for statement in check.statements:
            check.assert_agrees(statement)
    except AssertionError:
        (folder / "analysis.py").write_text(migration.code, encoding="utf-8")
        return set()
    return used
