"""Running each recorded call natively and judging it against R."""

from __future__ import annotations

import time
import warnings
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from pykit.core.errors import PykitError, PykitWarning
from pykit.core.progress import track
from pykit.core.random.stream import RandomStream
from pykit.core.result import Result
from pykit.migration.recorded import Expected, explain, shaped_like
from pykit.migration.recording import Call, Site
from pykit.migration.rvalue import Unsupported
from pykit.migration.table import TWINS
from pykit.migration.terms import Leaf, Link, Seed, Term, fingerprint
from pykit.migration.twin import Shared
from pykit.parity.verdicts import Finding, compare, judge, worst

UNSUPPORTED = "unsupported"
# A first call also loads its kernels, so it is timed again unless that would take long.
_RETIMED_BELOW_SECONDS = 20.0
_Place = tuple[Site, str]


@dataclass(frozen=True, eq=False)
class Step:
    """One recorded call and how its replay went. An unsupported one has only a reason."""

    call: Call
    verdict: str
    reason: str = ""
    term: Term | None = None
    result: Any = None
    expected: Expected | None = None
    findings: list[Finding] = field(default_factory=list)
    seconds: float | None = None
    state_after: tuple[int, ...] | None = None
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def function(self) -> str:
        return TWINS[self.call.function].name


def replay(calls: list[Call]) -> list[Step]:
    session = _Session()
    for call in track(calls, "Replaying"):
        session.add(call)
    return session.steps


class _Session:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        self._shared: dict[tuple[str, str], list[Shared]] = {}
        self._fed_by: dict[_Place, set[_Place]] = {}
        self._warm: set[str] = set()

    def add(self, call: Call) -> None:
        try:
            step = self._judged(call)
        except Exception as error:  # one odd call must not cost the others
            step = Step(call, UNSUPPORTED, f"pykit failed on this call with {error!r}")
        self.steps.append(step)

    def _judged(self, call: Call) -> Step:
        step = self._run(call, linked=True)
        sources = [self.steps[leaf.step] for leaf in _links(step.term)]
        if sources and step.verdict == "different":
            step = self._traced_upstream(step, sources)
        self._fed_by.setdefault(_place(call), set()).update(_place(s.call) for s in sources)
        if step.term:
            for kind, template, value in TWINS[call.function].shares(call.result):
                share = Shared(Term(template, (Link(len(self.steps)),)), step.options)
                self._shared.setdefault((kind, fingerprint(value)), []).append(share)
        return step

    def _run(self, call: Call, *, linked: bool) -> Step:
        twin = TWINS[call.function]

        def find_earlier(kind: str, key: str) -> Shared | None:
            # A loop that feeds on its own results has no form as one statement for each call.
            shares = reversed(self._shared.get((kind, key), []) if linked else [])
            return next((s for s in shares if not self._reaches(s, _place(call))), None)

        try:
            term, options = twin.translate(call, find_earlier)
            result, seconds, state_after = self._evaluate(term)
            if term.template not in self._warm and seconds < _RETIMED_BELOW_SECONDS:
                self._warm.add(term.template)
                result, seconds, state_after = self._evaluate(term)
            expected = Expected(twin.results(call), twin.at(call.result) if twin.at else None)
        except Unsupported as error:
            return Step(call, UNSUPPORTED, str(error))
        except PykitError as error:
            return Step(call, UNSUPPORTED, f"pykit refuses what R accepted: {error}")

        ours = expected.ours(result)
        theirs = shaped_like(ours, expected.r)
        excusable = isinstance(result, Result) and not expected.at
        findings = judge(result, "r", theirs) if excusable else compare(ours, theirs)
        verdict = worst(finding.verdict for finding in findings)
        notable = [finding for finding in findings if finding.verdict == verdict and finding.note]
        reason = (
            explain(notable) if verdict == "different" else "".join(f.note for f in notable[:1])
        )
        if verdict == "different" and (hint := twin.hint(call)):
            reason = f"{hint}; {reason}"
        step = Step(
            call, verdict, reason, term, result, expected, findings, seconds, state_after, options
        )
        return _with_right_values(step) if verdict == "known-defect" else step

    def _evaluate(self, term: Term) -> tuple[Any, float, tuple[int, ...] | None]:
        streams = []

        def value_of(leaf: Leaf) -> Any:
            if isinstance(leaf, Seed):
                streams.append(RandomStream.from_state(leaf.state))
                return streams[-1]
            return self.steps[leaf.step].result if isinstance(leaf, Link) else leaf.value

        with warnings.catch_warnings():
            warnings.simplefilter("ignore", PykitWarning)
            started = time.perf_counter()
            result = term.evaluate(value_of)
            seconds = time.perf_counter() - started
        return result, seconds, tuple(streams[0].state) if streams else None

    def _traced_upstream(self, step: Step, sources: list[Step]) -> Step:
        """Tell a call that differs by itself from one that was fed a different input."""
        alone = self._run(step.call, linked=False)
        if alone.verdict == "different":
            return step
        source = max(sources, key=lambda s: s.verdict in ("different", "known-defect"))
        fed = f"its input from {source.function} at line {source.call.site.line}"
        if source.verdict == "different":
            return replace(step, reason=f"{fed} differs already; {step.reason}")
        if alone.verdict == UNSUPPORTED and source.verdict == "known-defect":
            return replace(alone, reason=f"in R {fed} has a known defect, so it cannot be checked")
        if alone.verdict == UNSUPPORTED:
            return step
        if source.verdict == "known-defect":
            reason = f"in R {fed} has a known defect; given that input, the two agree"
            findings = [
                replace(f, verdict="known-defect", note=reason) if f.verdict == "different" else f
                for f in step.findings
            ]
            excused = replace(step, verdict="known-defect", reason=reason, findings=findings)
            return _with_right_values(excused)
        cause = f"given R's own input the two agree, so the last digits of {fed} decide a tie"
        return replace(step, reason=f"{cause}; {step.reason}")

    def _reaches(self, share: Shared, ancestor: _Place) -> bool:
        def reaches(place: _Place) -> bool:
            return place == ancestor or any(map(reaches, self._fed_by[place]))

        return reaches(_place(self.steps[_links(share.term)[0].step].call))


def _place(call: Call) -> _Place:
    """Calls that are not written out, as under `eval`, share the site of what made them."""
    return call.site, call.function


def _links(term: Term | None) -> list[Link]:
    return [leaf for leaf in term.leaves if isinstance(leaf, Link)] if term else []


def _with_right_values(step: Step) -> Step:
    assert step.expected
    ours = step.expected.ours(step.result)
    right = {name: np.asarray(ours[name].values) for name in step.expected.r}
    return replace(step, expected=replace(step.expected, right=right))
