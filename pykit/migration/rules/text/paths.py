"""Paths, folders and the command line."""

from __future__ import annotations

import re
from typing import Any

from pykit.migration.record.syntax import LEFT_OUT, Call, Syntax, is_call, walk
from pykit.migration.rules.shared.calls import by_rules
from pykit.migration.translate.code import Code, code, is_literal, literal, store
from pykit.migration.translate.kinds import is_string
from pykit.migration.translate.names import Path, base, np, os, py, sys
from pykit.migration.translate.rule import Effect, rule
from pykit.migration.translate.scope import current

_OPENING = re.compile("read|write|save|load|exists|create|^(png|pdf|jpeg|tiff|svg|sink)$")


@rule("base::commandArgs")
def command_args(trailingOnly: Any = False) -> Code | None:
    return np.array(sys.argv[1:], dtype=py.object) if trailingOnly else None


rule("base::getwd")(lambda: os.getcwd())


@rule("here::here")
def here(*parts: Code) -> Code | None:
    """A file that is only opened keeps a relative path, as the port's others do."""
    script = current().script
    if not (root := script.notes.get("project")) or not all(map(is_string, parts)):
        return None
    steps = [*[code(root)] * (root != "." or not parts), *parts]
    if all(map(is_literal, steps)):
        path = code("/".join(map(literal, steps)))
    else:
        path = by_rules("base::file.path", *steps)
    calls = [one for one in walk(script.whole_statement or LEFT_OUT) if isinstance(one, Call)]
    users = [one for one in calls if any(is_call(item, "here") for item in one.operands)]
    is_opened = users and all(_OPENING.search(one.name or "") for one in users)
    return path if is_opened else os.path.abspath(path)


@rule("base::basename")
def basename(path: Code) -> Code:
    return Path(path).name if is_string(path) else base.gsub("/+$|.*/(?=[^/])", "", path, perl=True)


@rule("base::file.exists")
def file_exists(path: Code) -> Code | None:
    return Path(path).exists() if is_string(path) else None


@rule("base::dir.exists")
def dir_exists(paths: Code) -> Code | None:
    return Path(paths).is_dir() if is_string(paths) else None


@rule("base::dir.create")
def dir_create(path: Code, showWarnings: Syntax | None = None, recursive: Any = False) -> Effect:
    return Effect(Path(path).mkdir(parents=True if recursive else None, exist_ok=True))


@rule("base::Sys.getenv")
def getenv(x: Code, unset: Any = "") -> Code | None:
    return os.environ.get(x, unset) if is_string(x) else None


@rule("base::Sys.setlocale")
def set_locale(category: Any = "LC_ALL", locale: Any = "") -> Effect | None:
    """A port names months in English, and sorts text by the locale in its environment."""
    category, locale = literal(category), literal(locale)
    if category == "LC_TIME" and (locale == "C" or locale.startswith(("English", "en_"))):
        return Effect()
    is_plain = category in ("LC_ALL", "LC_COLLATE") and locale in ("C", "POSIX")
    return Effect(store(os.environ["LC_ALL"], "C")) if is_plain else None


@rule("base::list.files", "base::dir")
def list_files(path: Any = ".", pattern: Code | None = None, *, full_names: Any = False) -> Code:
    return base.list_files(path, pattern=pattern, full_names=literal(full_names) or None)


@rule("base::quit", "base::q")
def quit_(save: Syntax | None = None, status: Code | None = None) -> Effect:
    return Effect(sys.exit() if status is None else sys.exit(status))


@rule("base::dirname")
def dirname(path: Code) -> Code | None:
    return py.str(Path(path).parent) if is_string(path) else None


rule("tools::file_path_sans_ext")(lambda x: base.sub(r"([^.]+)\.[[:alnum:]]+$", r"\1", x))
rule("tools::file_ext")(lambda x: base.sub(r"^.*\.([[:alnum:]]+)$|^.*$", r"\1", x))
