"""What a test of significance gives."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.models.printing import shown_p
from pykit.core.errors import InputError
from pykit.parity.findings import Estimate
from pykit.parity.pairs.registry import Estimated

TWO_SIDED = "two.sided"
_RELATIONS = {TWO_SIDED: "not equal to", "less": "less than", "greater": "greater than"}


@dataclass(frozen=True, repr=False, eq=False)
class TestResult(Estimated):
    """A test's outcome. `parameters`, `estimated` and `null` hold numbers by their names."""

    method: str
    data_name: str
    symbol: str
    statistic: Any
    pvalue: float
    parameters: dict[str, Any] = field(default_factory=dict)
    estimated: dict[str, Any] = field(default_factory=dict)
    null: dict[str, Any] = field(default_factory=dict)
    alternative: str | None = None
    interval: Any = None
    level: float = 0.95
    stderr: float | None = None

    @property
    def parameter(self) -> Any:
        """The degrees of freedom or the like: a number, or a Series if there are several."""
        return _number_or_series(self.parameters)

    @property
    def estimate(self) -> Any:
        """A number, or a Series if there are several."""
        return _number_or_series(self.estimated)

    def estimates(self) -> dict[str, Any]:
        correlation = self.estimated.keys() & {"cor", "rho", "tau"}
        found = {
            "statistic": self.statistic,
            "df": list(self.parameters.values()) if "df" in "".join(self.parameters) else None,
            "correlation" if correlation else "estimate": list(self.estimated.values()) or None,
            "interval": self.interval,
        }
        least = {"scale": min(self.stderr or 1e-3, 1e-3)}
        judged = {name: Estimate(x, **least) for name, x in found.items() if x is not None}  # type: ignore[arg-type]
        return {"p_value": Estimate(self.pvalue, p_value=True), **judged}

    def __repr__(self) -> str:
        figures = ({self.symbol: self.statistic} if self.symbol else {}) | self.parameters
        p = f"p-value = {shown_p(self.pvalue)}".replace("= <", "<")
        lines = [f"{self.method.strip()}: {self.data_name}".removesuffix(": ")]
        lines.append(", ".join([*(f"{name} = {x:.5g}" for name, x in figures.items()), p]))
        if len(self.null) == 1:
            ((name, x),) = self.null.items()
            lines.append(
                f"Alternative: the true {name} is {_RELATIONS[str(self.alternative)]} {x:g}"
            )
        elif self.alternative:
            lines.append(f"Alternative: {self.alternative}")
        if self.interval is not None:
            lines.append(
                "{:g}% confidence interval: {:.7g} to {:.7g}".format(
                    100 * self.level, *self.interval
                )
            )
        if self.estimated:
            lines.append(", ".join(f"{name} = {x:.7g}" for name, x in self.estimated.items()))
        return "\n".join([*lines, ""])


def _number_or_series(numbers: dict[str, Any]) -> Any:
    return pd.Series(numbers) if len(numbers) > 1 else next(iter(numbers.values()), None)


def side(alternative: str) -> str:
    """The alternative that starts with these letters."""
    for name in _RELATIONS:
        if alternative and name.startswith(alternative.replace("-", ".")):
            return name
    raise InputError(f"alternative must be one of {', '.join(_RELATIONS)}, got {alternative!r}")


def p_value(alternative: str, below: float, above: float) -> float:
    """From the chances of a statistic at or below the one seen, and at or above it."""
    two_sided = np.minimum(2 * np.minimum(below, above), 1.0)
    return float({"less": below, "greater": above}.get(side(alternative), two_sided))


def limits(
    alternative: str,
    level: float,
    lower: Callable[[float], float],
    upper: Callable[[float], float],
    ends: tuple[float, float] = (-np.inf, np.inf),
) -> np.ndarray:
    """A confidence interval, from each limit as a function of the chance beyond it."""
    if not 0 < level < 1:
        raise InputError(f"the confidence level must be between 0 and 1, got {level}")
    alternative = side(alternative)
    beyond = (1 - level) / (2 if alternative == TWO_SIDED else 1)
    low = ends[0] if alternative == "less" else lower(beyond)
    return np.array([low, ends[1] if alternative == "greater" else upper(beyond)])
