"""Porting every script of a folder."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import pandas as pd

from pykit.core.errors import InputError, PykitError
from pykit.core.notices import notify_once
from pykit.core.result import Printable
from pykit.migration.migrate import migrate
from pykit.migration.piece import DROPPED, NOT_CHECKED, PYTHON, R
from pykit.migration.project.modules import share_modules
from pykit.migration.project.reading import read_scripts
from pykit.migration.result import Migration, advice_on_packages
from pykit.report.folders import result_folder
from pykit.report.pages import render_page
from pykit.report.writers import write_json

_COLUMNS = "script folder statements python r verdict failure"


@dataclass(frozen=True, eq=False, repr=False)
class ProjectMigration(Printable):
    """The ports of a folder's scripts.

    Attributes
    ----------
    ports : dict of Migration
        By the script's path in the folder.
    errors : dict of str
        The scripts that could not be ported at all, each with the reason.
    """

    folder: Path
    ports: dict[str, Migration]
    errors: dict[str, str]
    _advice: str | None

    def to_frame(self) -> pd.DataFrame:
        """A row for each script: its statements, those in Python and checked, and those in R."""
        rows: list[tuple[Any, ...]] = []
        for (name, port), folder in zip(self.ports.items(), self._folders(), strict=True):
            states = Counter(step.state for step in port.steps if step.state != DROPPED)
            python = sum(s.state == PYTHON and s.verdict != NOT_CHECKED for s in port.steps)
            rows.append(
                (name, folder, states.total(), python, states[R], port.verdict, port.failure)
            )
        rows += [(name, None, 0, 0, 0, NOT_CHECKED, error) for name, error in self.errors.items()]
        return pd.DataFrame(rows, columns=_COLUMNS.split(), dtype=object)

    def headline(self) -> str:
        table = self.to_frame()
        python, statements, in_r = table[["python", "statements", "r"]].sum()
        failed = table["failure"].notna()
        unchecked = statements - python - in_r
        rest = f"; Python that could not be checked: {unchecked}" if unchecked else ""
        lines = [
            f"{python} of {statements} statements in {len(table)} scripts are Python and checked "
            f"against R; {in_r} still run in R{rest}. Ports that are whole and need no R: "
            f"{(~failed & (table['r'] == 0)).sum()}.",
            *(f"{row.script}: {row.failure}" for row in table[failed].itertuples()),
        ]
        return "\n".join(filter(None, [*lines, self._advice]))

    def summary(self) -> pd.DataFrame:
        return self.to_frame().drop(columns=["folder", "failure"])

    def save(self, folder: str | PathLike[str]) -> Path:
        """Write a folder for each port, the modules that they share, and a page on them all."""
        with result_folder(folder, command="migrate") as staging:
            saved = dict(
                zip((staging / f for f in self._folders()), self.ports.values(), strict=True)
            )
            for place, port in saved.items():
                port.write_into(place)
            modules, scripts = share_modules(saved, staging), self.to_frame().to_dict("records")
            steps = (step for port in self.ports.values() for step in port.steps)
            causes = Counter(step.reason.partition("\n")[0] for step in steps if step.state == R)
            page = render_page(
                Path(__file__).with_name("report.html"),
                name=self.folder.name,
                headline=self.headline().split("\n"),
                scripts=scripts,
                modules=modules,
                causes=causes.most_common(30),
            )
            (staging / "report.html").write_text(page, encoding="utf-8")
            (staging / "pytest.ini").write_text("[pytest]\naddopts = --import-mode=importlib\n")
            write_json(
                {"format": 1, "scripts": scripts, "modules": modules}, staging / "summary.json"
            )
        return Path(folder)

    def _folders(self) -> list[str]:
        """Each is named after its script, with a number where two would share a name."""
        stems = ["-".join(Path(name).with_suffix("").parts) for name in self.ports]
        uses = Counter(stem.casefold() for stem in stems)
        return [s if uses[s.casefold()] == 1 else f"{s}-{at}" for at, s in enumerate(stems, 1)]


def migrate_project(
    folder: str | PathLike[str],
    *,
    rscript: str | PathLike[str] | None = None,
    workdir: str | PathLike[str] | None = None,
    timeout: float | None = None,
    encoding: str | None = None,
) -> ProjectMigration:
    """`migrate` each script below a folder that no other one sources, in the order of their names.

    Every one of them runs, with your rights. An ``.R`` file runs in its own folder, or in `folder`
    if that is an RStudio project. The other arguments are those of `migrate`.

    Examples
    --------
    >>> import pykit as pk
    >>> Path("study").mkdir()
    >>> _ = Path("study/a.R").write_text("x <- 2")
    >>> list(pk.migrate_project("study").ports)
    ['a.R']
    """
    root, own_r = Path(folder).expanduser().resolve(), fspath(rscript) if rscript else None
    if not root.is_dir():
        raise InputError(f"there is no folder at {folder}")
    parsed = read_scripts(root, encoding, own_r)
    ports, errors = {}, {}
    for script in (one for one in parsed if not any(other.sources(one) for other in parsed)):
        name = script.path.relative_to(root).as_posix()
        notify_once(f"Porting {name}")
        in_project = script.path.suffix.lower() == ".r" and any(root.glob("*.Rproj"))
        place = workdir or (root if in_project else None)
        try:
            ports[name] = migrate(
                script.path, rscript=own_r, workdir=place, timeout=timeout, encoding=encoding
            )
        except PykitError as error:
            errors[name] = str(error)
    missing = sorted({name for one in parsed for name in one.missing})
    return ProjectMigration(root, ports, errors, advice_on_packages(missing, own_r))
