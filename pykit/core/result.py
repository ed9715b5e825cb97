"""What every method returns, whichever engine ran."""

from __future__ import annotations

import html
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypedDict

import numpy as np

from pykit.core.arguments import read_only
from pykit.core.spelling import suggest_in_methods

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_TOLERANCE = 1e-9
_PRINTED_ROWS = 24


class Provenance(TypedDict):
    engine: str
    versions: dict[str, str]
    settings: dict[str, Any]


@dataclass(frozen=True)
class Quantity:
    """One thing on which engines must agree.

    "numbers" each agree within `tolerance` of the reference's own, and a "surface", which is also
    drawn, of its peak. "exact" values must be equal. "labels" may be renumbered,
    and rows of a quantity marked `by_cluster` are then matched up the same way.
    """

    values: Any
    kind: Literal["numbers", "surface", "exact", "labels"] = "numbers"
    tolerance: float = DEFAULT_TOLERANCE
    by_cluster: bool = False


@dataclass(frozen=True)
class Excuse:
    """A proven, harmless cause of a difference, with the figures that prove it.

    It `covers` the quantities for which it is proven, and no others.
    """

    verdict: Literal["tie", "known-defect"]
    reason: str
    evidence: Mapping[str, float] = field(default_factory=dict)
    covers: Collection[str] = field(default=(), kw_only=True)


class Printable(ABC):
    """Prints as a headline above a table, in a terminal and in a notebook."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        suggest_in_methods(cls)

    @abstractmethod
    def headline(self) -> str:
        """What this is and its main figures, in a line or a few."""

    @abstractmethod
    def to_frame(self) -> pd.DataFrame:
        """The whole result as a table."""

    def summary(self) -> pd.DataFrame | None:
        """The short table that is printed under the headline, if any."""
        return self.to_frame()

    def __repr__(self) -> str:
        table = self.summary()
        if table is None:
            return self.headline()
        return f"{self.headline()}\n{table.to_string(index=False, max_rows=_PRINTED_ROWS)}"

    def _repr_html_(self) -> str:
        table = self.summary()
        headline = html.escape(self.headline()).replace("\n", "<br>")
        body = "" if table is None else table.to_html(index=False, max_rows=_PRINTED_ROWS)
        # The class keeps a notebook from reading a label such as $x$ as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore"><p>{headline}</p>{body}</div>'


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Result(Printable):
    """A method's answer with the engine that ran, its versions and every resolved setting."""

    engine: str
    versions: Mapping[str, str]
    settings: Mapping[str, Any]

    def __post_init__(self) -> None:
        for name, value in list(vars(self).items()):
            if isinstance(value, np.ndarray):
                object.__setattr__(self, name, read_only(value))

    @abstractmethod
    def quantities(self) -> dict[str, Quantity]:
        """What `crosscheck` compares, each named after the attribute that holds it."""

    def excuse(self, engine: str, theirs: Mapping[str, Quantity]) -> Excuse | None:
        """Why `engine` differs from this native result, where a harmless cause can be proven."""
        return self.known_defect(theirs) if engine == "r" else None

    def known_defect(self, theirs: Mapping[str, Quantity]) -> Excuse | None:
        """Proof that this result is the exact one, and that a defect of R's gives `theirs`."""
        return None
