"""Tables of estimates and tests, laid out for reading."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pandas as pd

from pykit.parity.findings import Estimate
from pykit.parity.pairs.registry import Estimated

_STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))


def shown_p(p: float) -> str:
    return "< 2.2e-16" if p < 2.2e-16 else f"{p:.4g}"


def shown_table(table: pd.DataFrame) -> str:
    """Five significant digits, blanks for missing values, and stars for small p-values."""
    shown = table.map(lambda x: "" if pd.isna(x) else x if isinstance(x, str) else f"{x:.5g}")
    for name in table.columns:
        if name.startswith("Pr(") or name == "p adj":
            shown[name] = ["" if pd.isna(p) else shown_p(p) for p in table[name]]
            shown[""] = [
                next((s for limit, s in _STARS if p < limit), "").ljust(3) for p in table[name]
            ]
    return shown.to_string()


class Tables(dict[str, Any]):
    """Tables by name, which print one below another."""

    def __repr__(self) -> str:
        shown = {k: shown_table(v) if isinstance(v, pd.DataFrame) else v for k, v in self.items()}
        return "\n\n".join(f"{name}\n{table}" for name, table in shown.items())


class Parts(Estimated):
    """A result whose public attributes are the parts of R's, in lower case with `_` for `.`."""

    def __init__(self, **parts: Any) -> None:
        vars(self).update(parts)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    @property
    def parts(self) -> dict[str, Any]:
        return {name: x for name, x in vars(self).items() if name[0] != "_" and x is not None}

    def estimates(self) -> dict[str, Any]:
        return {name: Estimate(x, "surface") for name, x in self.parts.items()}

    def __repr__(self) -> str:
        return "\n".join(
            f"{name}:\n{x.to_string()}" if hasattr(x, "to_string") else f"{name}: {x}"
            for name, x in self.parts.items()
        )


class Anovas(Tables, Estimated):
    """An analysis of variance for each stratum or response."""

    def estimates(self) -> dict[str, Any]:
        table = pd.concat(self.values())
        names = {"sum_sq": "Sum Sq", "df": "Df", "f_statistics": "F value"}
        return {name: Estimate(table[own].to_numpy(), "surface") for name, own in names.items()}
