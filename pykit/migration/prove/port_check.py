"""What a port's test_analysis.py runs."""

from __future__ import annotations

import functools
import tempfile
from os import PathLike
from pathlib import Path

from pykit.migration.piece import DROPPED
from pykit.migration.prove import stored
from pykit.migration.prove.checking import Outcome, check
from pykit.migration.prove.process import own_process
from pykit.migration.released.inputs import read_versioned


class PortCheck:
    """A folder that `migrate` wrote, checked against R's recorded results.

    Its analysis.py runs once, in a scratch copy of the recorded input files. It may have been
    edited: rewritten code is judged against the statements whose place it took.

    Attributes
    ----------
    statements : list of str
        A label such as "line 12" for each statement that is not dropped.

    Examples
    --------
    >>> import pykit as pk
    >>> _ = Path("a.R").write_text("x <- 2")
    >>> port = pk.PortCheck(pk.migrate("a.R").save("ported"))
    >>> port.statements
    ['line 1']
    >>> port.assert_agrees("line 1")
    """

    def __init__(self, folder: str | PathLike[str]) -> None:
        self._folder = Path(folder).absolute()
        index = read_versioned(self._folder / stored.RECORDED / stored.INDEX, stored.FORMAT)
        self._numbers: dict[str, int] = {}
        for number, one in enumerate(index["statements"]):
            label = one["label"]
            if one["state"] != DROPPED:
                self._numbers[f"{label} ({number})" if label in self._numbers else label] = number
        self.statements = list(self._numbers)

    def assert_agrees(self, statement: str) -> None:
        """Raise an `AssertionError` that says what differs from R at this statement."""
        __tracebackhide__ = True
        outcome = self._outcomes[self._numbers[statement]]
        if outcome.verdict == "different":
            raise AssertionError(f"{statement} of the R script: {outcome.note}")

    @functools.cached_property
    def _outcomes(self) -> list[Outcome]:
        with tempfile.TemporaryDirectory() as scratch, own_process(Path(scratch)) as run:
            return run(f"{__name__}:check_folder", self._folder, Path(scratch, "files"))


def check_folder(folder: Path, root: Path) -> list[Outcome]:
    recorded = folder / stored.RECORDED
    expectations, surroundings = stored.load(recorded, root)
    return check(
        folder / "analysis.py", expectations, lambda n: recorded / "values" / str(n), surroundings
    )
