"""Running a method on each of its engines."""

from __future__ import annotations

import copy
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pykit.core.arguments import one_of
from pykit.core.errors import EngineDefect, EngineUnavailable, EngineUnsupported, InputError
from pykit.core.result import Result
from pykit.parity.findings import findings_table
from pykit.parity.verdicts import Judged, judge


@dataclass(frozen=True, eq=False, repr=False)
class Crosscheck(Judged):
    """How each engine's result compares with the native one.

    Attributes
    ----------
    table : DataFrame
        A row for each engine and quantity: verdict, error, tolerance and note.
    results, seconds : dict
        Each engine's result, and the time of its call with any start-up.
    skipped : dict
        The engines that did not run, with the reason.
    """

    method: str
    baseline: str
    table: pd.DataFrame
    results: Mapping[str, Result]
    seconds: Mapping[str, float]
    skipped: Mapping[str, str]

    def headline(self) -> str:
        others = ", ".join(name for name in self.results if name != self.baseline)
        lines = [f"{self.method}, {self.baseline} against {others}: {self.verdict}"]
        return "\n".join([*lines, *self.notes(), *(f"Not run: {s}" for s in self.skipped.values())])

    def notes(self) -> list[str]:
        """Each of the table's notes once, after the quantities that it is about."""
        noted = self.table[self.table["note"] != ""].groupby(["engine", "note"], sort=False)
        return [f"{', '.join(rows['quantity'])} ({by}): {note}" for (by, note), rows in noted]

    def to_frame(self) -> pd.DataFrame:
        return self.table.copy()

    def plot(self, *, ax: Any = None) -> Any:
        """Draw both surfaces and where they differ, or each quantity's error if there are none."""
        from pykit.parity.figures import draw_errors, draw_surfaces

        ours = self.results[self.baseline].quantities()
        surfaces = [
            (engine, np.asarray(ours[name].values), np.asarray(theirs.values))
            for engine, result in self.results.items()
            if engine != self.baseline
            for name, theirs in result.quantities().items()
            if theirs.kind == "surface" and name in ours and np.ndim(theirs.values) == 2
            if np.shape(theirs.values) == np.shape(ours[name].values)
        ]
        if surfaces:
            return draw_surfaces(self.baseline, surfaces, ax)
        return draw_errors(self.table, self.headline().splitlines()[0], ax)


def crosscheck(
    function: Callable[..., Any],
    /,
    *args: Any,
    engines: Sequence[str] | None = None,
    **kwargs: Any,
) -> Crosscheck:
    """Run a method on each of its engines with the same arguments and seed, and judge them.

    Parameters
    ----------
    function : callable
        A pykit method, such as `pykit.kde`.
    *args, **kwargs
        Its arguments, apart from `engine`.
    engines : sequence of str, optional
        The engines to compare, each of which must run. By default, all that are installed
        and take these arguments.

    Returns
    -------
    Crosscheck
        Its verdict is "identical", "close", "relabelled", "tie", "known-defect" or, the only
        one that is not ok, "different".

    Notes
    -----
    A quantity that one engine leaves out is "different". For labels and counts, the error is the
    share that differ, and none may.

    Examples
    --------
    >>> import pykit as pk
    >>> check = pk.crosscheck(pk.grade, [1, 2, 4, 8, 16], classes=3)
    >>> check.ok
    True
    """
    method = getattr(function, "method", None)
    if method is None:
        name = getattr(function, "__name__", type(function).__name__)
        raise InputError(
            f"crosscheck needs a pykit method with engines, such as kde; got {name}. "
            "For any other value use pk.compare(value, pk.r.run(...))"
        )
    if "engine" in kwargs:
        raise InputError("crosscheck runs several engines: pass engines=[...], not engine=")
    candidates = [one_of("engines", name, method.engines) for name in engines or method.engines]

    skipped = {}
    if not engines:
        lacking = {name: method.lacking(name) for name in candidates}
        skipped = {name: f"{name}: {why}" for name, why in lacking.items() if why}
    runnable = [name for name in dict.fromkeys(candidates) if name not in skipped]
    if len(runnable) < 2:
        raise EngineUnavailable(
            f"crosscheck needs two engines for {method.name} but has only {runnable[0]}; "
            "`pykit setup` installs the reference engines"
        )

    baseline = "native" if "native" in runnable else runnable[-1]
    results, seconds = {}, {}
    for name in sorted(runnable, key=lambda name: name == baseline):
        # The baseline runs last, on the caller's own random stream, which so advances once.
        options = dict(kwargs)
        if "seed" in options and name != baseline:
            options["seed"] = copy.deepcopy(options["seed"])
        started = time.perf_counter()
        try:
            results[name] = _run(function, *args, engine=name, **options)
        except EngineUnsupported as error:
            if engines:
                raise
            skipped[name] = str(error)
        else:
            seconds[name] = time.perf_counter() - started
            # An unseeded call records the seed that it drew, which the other engines then get.
            if kwargs.get("seed") is None and results[name].settings.get("seed") is not None:
                kwargs["seed"] = results[name].settings["seed"]
    if len(results) < 2:
        raise EngineUnsupported(f"crosscheck has no second engine: {'; '.join(skipped.values())}")

    findings = {
        name: judge(results[baseline], name, result.quantities())
        for name, result in results.items()
        if name != baseline
    }
    table = pd.concat({name: findings_table(f) for name, f in findings.items()}, names=["engine"])
    table = table.reset_index("engine").reset_index(drop=True)
    return Crosscheck(method.name, baseline, table, results, seconds, skipped)


def _run(function: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Result:
    try:
        return function(*args, **kwargs)
    except EngineDefect as defect:
        if defect.anyway is None:
            raise
        return defect.anyway()
