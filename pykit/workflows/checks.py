"""A workflow's cross-check: the parts on which engines were compared, and those left out."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from pykit.core.errors import EngineUnavailable, EngineUnsupported, PykitWarning
from pykit.core.method import Method
from pykit.core.options import option

if TYPE_CHECKING:  # most runs ask for no check, and are spared importing the judge
    from pykit.parity.crosscheck import Crosscheck


class Checks(Mapping[str, "Crosscheck"]):
    """Each checked part's `Crosscheck`. `not_checked` gives every other part with the reason.

    Both are empty for a run that asked for no check.
    """

    def __init__(self) -> None:
        self._done: dict[str, Crosscheck] = {}
        self.not_checked: dict[str, str] = {}

    def run(self, part: str, function: Callable[..., Any], /, *args: Any, **options: Any) -> None:
        """Crosscheck a method's call. If no second engine takes it, the part is not checked."""
        from pykit.parity.crosscheck import crosscheck

        try:
            # The run itself has already given this call's warnings.
            with warnings.catch_warnings(action="ignore", category=PykitWarning):
                self._done[part] = crosscheck(function, *args, **options)
        except (EngineUnsupported, EngineUnavailable) as error:
            self.skip(part, str(error))

    def skip(self, part: str, reason: str = "pykit alone computes these") -> None:
        self.not_checked[part] = reason

    @property
    def verdict(self) -> str | None:
        """The least favourable verdict, or None if nothing was compared."""
        if not self:
            return None
        from pykit.parity.verdicts import worst

        return worst([check.verdict for check in self.values()])

    @property
    def ok(self) -> bool:
        return all(check.ok for check in self.values())

    def lines(self) -> list[str]:
        """For the print-out, with the whole table of any part on which engines differ."""
        if not (self or self.not_checked):
            return []
        from pykit.report.words import agreement_of

        whole = self.verdict and agreement_of(self.verdict, [c.table for c in self.values()])
        return [
            f"Cross-check: {whole or 'nothing could be compared'}",
            *(f"  {part}: {agreement_of(c.verdict, [c.table])}" for part, c in self.items()),
            *(f"  Not checked: {part} ({why})" for part, why in self.not_checked.items()),
            *(repr(check) for check in self.values() if not check.ok),
        ]

    def __getitem__(self, part: str) -> Crosscheck:
        return self._done[part]

    def __iter__(self) -> Iterator[str]:
        return iter(self._done)

    def __len__(self) -> int:
        return len(self._done)

    def __repr__(self) -> str:
        return "\n".join(self.lines()) or "Cross-check: not run"


def require_r(method: Method) -> None:
    """Refuse a check now, before long work, if `method` cannot run in R on this machine."""
    if lacking := method.lacking("r"):
        raise EngineUnavailable(
            f"{option('check', True)} needs R as a second engine, but {lacking}"
        )
