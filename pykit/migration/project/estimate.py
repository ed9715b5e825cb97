"""What will port, estimated from the functions that the scripts name."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import pandas as pd

from pykit.core.result import Printable
from pykit.migration.project.reading import Parsed, read_scripts
from pykit.migration.prove.housekeeping import called_in, only_keeps_house
from pykit.migration.record.syntax import (
    Call,
    Definition,
    Syntax,
    assigned_in,
    read_by,
    walk,
    without_assignments,
)
from pykit.migration.result import advice_on_packages
from pykit.report.folders import result_folder
from pykit.report.writers import write_csv, write_json

_MOST_NAMED = 10
# These are read by the rule of the call that they stand in.
_READ_IN_PLACE = ("~", "aes", "select", "across", "expression", "bquote", "arrange", "theme")


@dataclass(frozen=True, eq=False, repr=False)
class PortEstimate(Printable):
    """How much of some scripts would port. Nothing was run, so nothing is proven.

    Attributes
    ----------
    scripts : DataFrame
        For each script its `statements`, those `likely_python`, and its functions `without_rule`.
    without_rule : Series
        The number of statements that call each function that has no rule.
    packages, missing_packages : list of str
    """

    scripts: pd.DataFrame
    without_rule: pd.Series
    packages: list[str]
    missing_packages: list[str]
    _rscript: str | None

    def headline(self) -> str:
        likely, total = self.scripts[["likely_python", "statements"]].sum()
        lines = [
            f"An estimate from the calls' names: about {likely} of {total} statements will port."
        ]
        if len(commonest := self.without_rule.head(_MOST_NAMED)):
            lines.append("No rule for: " + ", ".join(f"{f} ({n})" for f, n in commonest.items()))
        if self.packages:
            lines.append(f"Packages needed to record: {', '.join(self.packages)}")
        return "\n".join(
            filter(None, [*lines, advice_on_packages(self.missing_packages, self._rscript)])
        )

    def to_frame(self) -> pd.DataFrame:
        return self.scripts.copy()

    def summary(self) -> pd.DataFrame:
        table = self.scripts.drop(columns="without_rule")
        return table if table["error"].any() else table.drop(columns="error")

    def save(self, folder: str | PathLike[str]) -> Path:
        """Write scripts.csv and summary.json to `folder`."""
        with result_folder(folder, command="migrate --survey") as staging:
            write_csv(self.scripts, staging / "scripts.csv")
            summary: dict[str, Any] = {"format": 1, "scripts": self.scripts.to_dict("records")}
            summary |= {"without_rule": self.without_rule.to_dict(), "packages": self.packages}
            write_json(
                summary | {"missing_packages": self.missing_packages}, staging / "summary.json"
            )
        return Path(folder)


def estimate_port(
    scripts: str | PathLike[str],
    *,
    rscript: str | PathLike[str] | None = None,
    encoding: str | None = None,
) -> PortEstimate:
    """Estimate what `migrate` will port of a script or a folder, without running any of it.

    A statement is likely Python if each function that it calls has a rule, and it uses no result
    of one that has none. Arguments and kinds of values are not looked at.

    Examples
    --------
    >>> import pykit as pk
    >>> _ = Path("a.R").write_text("x <- mean(1:3); y <- spec.ar(lh); print(y)")
    >>> pk.estimate_port("a.R").without_rule.to_dict()
    {'spec.ar': 1}
    """
    import pykit.migration.rules  # noqa: F401
    from pykit.migration.translate.rule import RULES
    from pykit.migration.translate.statements import construct_names

    place, own_r = Path(scripts).expanduser(), fspath(rscript) if rscript else None
    parsed = read_scripts(place, encoding, own_r)
    known = {name.partition("::")[2] for name in RULES} | construct_names()
    known |= {"data", "source", "::"}
    known |= {name for one in parsed for syntax in one.statements for name in _own_names(syntax)}
    lacking: Counter[str] = Counter()
    rows = [_row(one, place, known, lacking) for one in parsed]
    return PortEstimate(
        pd.DataFrame(rows),
        pd.Series(dict(lacking.most_common()), dtype=int),
        sorted({name for one in parsed for name in one.packages}),
        sorted({name for one in parsed for name in one.missing}),
        own_r,
    )


def _own_names(syntax: Syntax) -> set[str]:
    """The functions that it defines, and their parameters, which may be functions too."""
    definitions = [part for part in walk(syntax) if isinstance(part, Definition)]
    names = {name for one in definitions for name, _ in one.parameters}
    return names.union(
        *(assigned_in(one) for one in (syntax, *(d.body for d in definitions)) if definitions)
    )


def _last_call(statement: Syntax) -> str | None:
    """The function that makes its value. What one with a rule makes can cross from R."""
    made = without_assignments(statement)
    if isinstance(made, Call) and made.name == "%>%":
        made = made.operands[-1]
    return getattr(made, "name", None)


def _row(script: Parsed, place: Path, known: set[str], lacking: Counter[str]) -> dict[str, Any]:
    statements = [one for one in script.statements if not only_keeps_house(one)]
    in_r: set[str] = set()
    unknown_here: set[str] = set()
    likely = 0
    for one in statements:
        inner = (p for p in walk(one) if isinstance(p, Call) and p.name in _READ_IN_PLACE)
        unknown = called_in(one).difference(known, *map(called_in, inner))
        lacking.update(unknown)
        unknown_here |= unknown
        uses_r = bool(read_by(one) & in_r)
        likely += not (unknown or uses_r)
        if uses_r or _last_call(one) in unknown:
            in_r |= assigned_in(one)
        else:
            in_r -= assigned_in(one)
    return {
        "script": script.path.name if script.path == place else str(script.path.relative_to(place)),
        "statements": len(statements),
        "likely_python": likely,
        "without_rule": " ".join(sorted(unknown_here)),
        "error": (script.error or "").partition("\n")[0].lstrip(":"),
    }
