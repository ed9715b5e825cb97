"""Porting a recorded script: translate, write, run afresh, and leave to R whatever then differs."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from pykit.bridge.session.session import r
from pykit.migration.piece import DROPPED, NOT_CHECKED, PYTHON, Piece, R, Step
from pykit.migration.prove import sinks, stored
from pykit.migration.prove.checking import Outcome, check, enter
from pykit.migration.prove.dependencies import defined_function
from pykit.migration.prove.forking import Died, forked
from pykit.migration.prove.in_r.linking import Linker
from pykit.migration.prove.judge.confinement import divert_r
from pykit.migration.prove.trial import Trial
from pykit.migration.record.recording import PLOTS, Recording
from pykit.migration.record.surroundings import Surroundings
from pykit.migration.record.syntax import Call, Syntax, without_assignments
from pykit.migration.write.analysis import write_analysis

T = TypeVar("T")
MOST_ROUNDS = 6
# Each try ports the script anew. Past these, the statements not yet ruled out all go to R.
MOST_TRIES = 16
_ALL_R = "the statements did not give R's results together, so all are left to R"
_UNREPEATED = "the port does not give the recorded result here, even with every statement in R"


@dataclass(frozen=True)
class Job:
    """`port` is the folder to write, and `scratch` one to work in."""

    recording: Recording
    surroundings: Surroundings
    args: list[str]
    rscript: str | None
    port: Path
    scratch: Path


@dataclass
class Lessons:
    """What earlier rounds have shown, by statement number. See `Trial` and `Linker`."""

    in_r: dict[int, tuple[str, bool]] = field(default_factory=dict)
    isolated: set[int] = field(default_factory=set)
    varying: set[int] = field(default_factory=set)


@dataclass
class Round:
    pieces: list[Piece]
    expectations: stored.Expectations
    outcomes: list[Outcome]
    read: list[Path]


def port_script(*details: Any) -> list[Step]:
    """Write the port of the `Job` with these `details`, and say what became of each statement."""
    job = Job(*details)
    lessons, plain = Lessons(), None
    for _ in range(MOST_ROUNDS):
        done = _round(job, lessons)
        if not (wrong := _first_wrong(done)):
            return _finished(job, done, lessons.varying)
        stuck = [piece for piece in wrong if not _learn(piece, done, lessons)]
        if not stuck:
            continue
        # What differs even with every statement in R is no fault of the port's.
        plain = plain or _round(job, _all_r(job))
        lessons.varying |= {p.number for p in plain.pieces if _differs(plain.outcomes[p.number])}
        first = next((piece for piece in stuck if piece.number not in lessons.varying), None)
        if first is None:
            continue
        suspects = _suspects(first, done.pieces)
        if not (suspects and plain.outcomes[first.number].ran):
            break
        lessons = _with_company(job, lessons, first, suspects)
    everything = _all_r(job)
    everything.varying = lessons.varying
    return _finished(job, _round(job, everything), lessons.varying)


def _suspects(piece: Piece, pieces: list[Piece]) -> list[Piece]:
    """The Python before a statement in R, with what most likely left it some state first."""
    before = [one for one in reversed(pieces[: piece.number]) if one.state == PYTHON or one.nodes]
    return sorted(before, key=lambda one: not (one.statement.effects.sheets or one.replay))


def _with_company(job: Job, lessons: Lessons, piece: Piece, suspects: list[Piece]) -> Lessons:
    """With the fewest `suspects` in R that make `piece` right, as all of them together do."""
    why = (f"line {piece.statement.line}, which stays in R, needs the state that it leaves", False)
    tries = iter(range(MOST_TRIES))

    def moving(moved: list[Piece]) -> Lessons:
        in_r = lessons.in_r | {one.number: why for one in moved}
        return Lessons(in_r, lessons.isolated - {piece.number}, lessons.varying)

    def suffice(moved: list[Piece]) -> bool:
        if next(tries, None) is None:
            return False
        return _round(job, moving(moved)).outcomes[piece.number].verdict != "different"

    return moving(fewest(suspects, suffice))


def fewest(items: list[T], suffice: Callable[[list[T]], bool], kept: Sequence[T] = ()) -> list[T]:
    """By bisection, the `items` that must join `kept`, which does not `suffice` without some."""
    if len(items) == 1:
        return items
    first, second = items[: len(items) // 2], items[len(items) // 2 :]
    if suffice([*kept, *first]):
        return fewest(first, suffice, kept)
    needed = fewest(second, suffice, [*kept, *first])
    if suffice([*kept, *needed]):
        return needed
    return fewest(first, suffice, [*kept, *needed]) + needed


def _all_r(job: Job) -> Lessons:
    return Lessons(dict.fromkeys(range(len(job.recording.statements)), (_ALL_R, True)))


def _differs(outcome: Outcome) -> bool:
    return outcome.verdict == "different" and outcome.ran


def _first_wrong(done: Round) -> list[Piece]:
    """The statements that differ, though nothing that they use does."""
    wrong, spoilt, stream_spoilt = [], set(), False
    for piece, outcome in zip(done.pieces, done.outcomes, strict=True):
        draws = bool(piece.statement.effects.stream)
        follows = (stream_spoilt and draws) or any(m.number in spoilt for m in piece.reads.values())
        if outcome.verdict == "different" and not follows:
            wrong.append(piece)
        if outcome.verdict == "different" or follows:
            spoilt.add(piece.number)
            stream_spoilt |= draws
        if not outcome.ran:
            break
    return wrong


def _learn(piece: Piece, done: Round, lessons: Lessons) -> bool:
    """False if there is nothing left to try for this statement."""
    if piece.nodes or piece.state == PYTHON:
        note = done.outcomes[piece.number].note
        reason = f"its translation differs from R in the finished port: {note}"
        lessons.in_r[piece.number] = (f"{reason}\n{piece.code}", True)
        return True
    # Output that varies, such as a time stamp, passes unseen in R's own sink, and so misleads.
    if (opener := sinks.opener_of(piece, done.pieces)) and opener.state == PYTHON:
        reason = f"what line {piece.statement.line} prints to it differs from the recording"
        lessons.in_r[opener.number] = (reason, False)
        return True
    fresh = piece.number not in lessons.isolated and bool(piece.reads)
    lessons.isolated.add(piece.number)
    return fresh


def _round(job: Job, lessons: Lessons) -> Round:
    while True:
        try:
            pieces, expectations = forked(lambda starting: _write(job, lessons, starting))
            if stranded := _stranded(pieces):
                lessons.in_r |= {piece.number: (piece.reason, False) for piece in stranded}
                continue
            outcomes, read = forked(lambda starting: _check(job, expectations, starting))  # noqa: B023
        except Died as death:
            if death.at < 0 or death.at in lessons.in_r:
                raise
            lessons.in_r[death.at] = ("its translation crashed Python", True)
        else:
            return Round(pieces, expectations, outcomes, read)


def _stranded(pieces: list[Piece]) -> set[Piece]:
    """What went to R with objects that Python uses, whose users must be translated anew."""
    used = ((name, maker) for piece in pieces if piece.nodes for name, maker in piece.reads.items())
    return {maker for name, maker in used if maker.given_up and name in maker.objects}


def _write(
    job: Job, lessons: Lessons, starting: Callable[[int], None]
) -> tuple[list[Piece], stored.Expectations]:
    shutil.rmtree(job.port, ignore_errors=True)
    job.port.mkdir()
    surroundings = job.surroundings.copied_to(job.scratch / "trial")
    enter(surroundings, job.port / "analysis.py", job.args)
    divert_r(surroundings)
    r.use(job.rscript)
    trial = Trial(job.recording, surroundings, job.port, lessons.in_r, lessons.varying)
    pieces = trial.run(starting)
    starting(-1)
    Linker(job.recording, trial.names, lessons.isolated, trial.stream_crosses).link(pieces)
    write_analysis(pieces, job.recording, job.rscript, surroundings.workdir, job.port)
    for piece in pieces:
        piece.values = {}
    return pieces, stored.expectations_of(
        pieces, trial.names, job.recording, surroundings, job.args
    )


def _check(
    job: Job, expectations: stored.Expectations, starting: Callable[[int], None]
) -> tuple[list[Outcome], list[Path]]:
    surroundings = job.surroundings.copied_to(job.scratch / "check")
    (job.port / PLOTS).mkdir(exist_ok=True)
    analysis, values = job.port / "analysis.py", job.recording.path
    outcomes = check(analysis, expectations, values, surroundings, job.port / PLOTS, starting)
    return outcomes, surroundings.read_files()


def _finished(job: Job, done: Round, unrepeated: set[int]) -> list[Step]:
    recording, before = job.recording, job.surroundings
    named = before.named_files(
        "\n".join(p.statement.text for p in done.pieces if p.state != DROPPED)
    )
    inputs = [p for p in dict.fromkeys([*done.read, *named]) if (before.root / p).is_file()]
    stored.save(done.expectations, recording, before, inputs, job.port / stored.RECORDED)
    if (recording.folder / PLOTS).is_dir():
        shutil.copytree(recording.folder / PLOTS, job.port / PLOTS, dirs_exist_ok=True)
    last_on = {sheet: p for p in done.pieces for sheet in p.statement.effects.sheets}
    steps = []
    for piece, outcome in zip(done.pieces, done.outcomes, strict=True):
        sheets = [sheet for sheet, last in last_on.items() if last is piece]
        if piece.number in unrepeated:
            before_this = piece.reason if piece.state == R else ""
            piece.reason = "; ".join(filter(None, [_UNREPEATED, before_this]))
            piece.verdict = NOT_CHECKED
        steps.append(_step(piece, outcome, _r_pictures(job, piece, sheets)))
    return steps


def _r_pictures(job: Job, piece: Piece, sheets: list[str]) -> tuple[str, ...]:
    pictures = [sheet for sheet in sheets if (job.port / PLOTS / sheet).is_file()]
    for path, number in piece.statement.effects.written.items():
        ending, copy = Path(path).suffix.lower(), job.recording.path(number)
        if sheets and ending in (".png", ".jpg", ".jpeg") and copy.stat().st_size:
            pictures.append(f"r-file-{number}{ending}")
            shutil.copyfile(copy, job.port / PLOTS / pictures[-1])
    return tuple(pictures)


def _step(piece: Piece, outcome: Outcome, r_plots: tuple[str, ...]) -> Step:
    one, verdict, reason = piece.statement, outcome.verdict, piece.reason
    if piece.state == DROPPED:
        verdict = NOT_CHECKED
    elif verdict == "different":
        reason = outcome.note
    elif piece.state == PYTHON and (piece.varies or defined_function(one.syntax)):
        # These were judged when they were translated: on recorded values, and by their calls.
        verdict = piece.verdict
    if piece.state == PYTHON and outcome.untaken and not reason:
        count = outcome.untaken
        reason = f"{count} of its branches {'was' if count == 1 else 'were'} never taken"
    return Step(
        file=Path(one.file).name,
        line=one.line,
        last_line=one.last_line,
        state=piece.state,
        verdict=verdict,
        reason=reason,
        fault=piece.fault and piece.state == R,
        r=one.text,
        python=piece.code,
        function=_outermost_call(one.syntax),
        r_seconds=one.seconds,
        python_seconds=outcome.seconds,
        error=outcome.error,
        r_plots=r_plots,
        python_plots=(outcome.picture,) if outcome.picture else (),
    )


def _outermost_call(syntax: Syntax) -> str:
    syntax = without_assignments(syntax)
    return (syntax.name or "") if isinstance(syntax, Call) else ""
