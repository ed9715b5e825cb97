"""Running a finished analysis.py from a clean start, and judging each statement as it passes."""

from __future__ import annotations

import ast
import difflib
import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from pykit.migration.piece import NOT_CHECKED, R
from pykit.migration.prove.judge.confinement import divert_r
from pykit.migration.prove.judge.judging import Judge, merged, verdict_of
from pykit.migration.prove.judge.watching import Watcher
from pykit.migration.prove.stored import Expectations
from pykit.migration.record.surroundings import Surroundings


@dataclass(frozen=True)
class Outcome:
    """`ran` is false for the statement that stopped the port, and for all after it."""

    verdict: str
    note: str = ""
    seconds: float | None = None
    error: float | None = None
    ran: bool = True
    untaken: int = 0
    picture: str | None = None


def check(
    analysis: Path,
    expectations: Expectations,
    path: Callable[[int], Path],
    surroundings: Surroundings,
    pictures: Path | None = None,
    starting: Callable[[int], None] = lambda number: None,
) -> list[Outcome]:
    """Takes over this process's folder and arguments. `path` gives a recorded value's file."""
    enter(surroundings, analysis, expectations.args)
    divert_r(surroundings)
    nodes = ast.parse(analysis.read_bytes(), analysis).body
    watcher = Watcher(surroundings, str(analysis))
    judge = Judge(watcher, path, expectations.names.__getitem__)
    statements = expectations.statements
    outcomes = [Outcome("different", "the port stopped before it", ran=False)] * len(statements)
    branches: dict[int, range] = {}
    for numbers, code in _stretches(expectations, nodes):
        starting(numbers[0] if numbers else -1)
        first_branch = len(watcher.branches)
        seen = watcher.run(code)
        if not numbers:
            if seen.error and statements:
                last = min(sum(outcome.ran for outcome in outcomes), len(outcomes) - 1)
                outcomes[last] = Outcome("different", seen.error, ran=False)
                break
            continue
        together = [statements[number] for number in numbers]
        effects = merged([one.effects for one in together])
        if any(one.varies for one in together) and not seen.error:
            outcome = Outcome(NOT_CHECKED, "its result changes from run to run", seen.seconds)
        else:
            found = judge.findings(seen, effects, in_r=all(one.state == R for one in together))
            error = max((finding.error for finding in found), default=0.0)
            outcome = Outcome(*verdict_of(found), seen.seconds, error, not seen.error)
        later = {sheet for one in statements[numbers[-1] + 1 :] for sheet in one.effects.sheets}
        if pictures and set(effects.sheets) - later:
            name = f"python-{numbers[-1] + 1:03d}.png"
            try:
                if watcher.easel.save_picture(seen.drawn, pictures / name):
                    outcome = replace(outcome, picture=name)
            except Exception as failure:
                outcome = Outcome("different", f"its plot cannot be rendered: {failure}")
        for number in numbers:
            outcomes[number], branches[number] = outcome, range(first_branch, len(watcher.branches))
        if seen.error:
            break
    for number, own in branches.items():
        outcomes[number] = replace(outcomes[number], untaken=len(set(own) - watcher.taken))
    return outcomes


def enter(surroundings: Surroundings, analysis: Path, args: list[str]) -> None:
    os.chdir(surroundings.place("."))
    sys.argv = [str(analysis), *map(surroundings.redirected, args)]


def _stretches(
    expectations: Expectations, nodes: list[ast.stmt]
) -> Iterator[tuple[list[int], list[ast.stmt]]]:
    """The port's code in runs, each with the script's statements that it stands for.

    Code that someone has rewritten is judged as a whole against the statements that it replaced.
    """
    statements = expectations.statements
    owners = [number for number, one in enumerate(statements) for _ in one.python]
    written = [text for one in statements for text in one.python]
    matcher = difflib.SequenceMatcher(None, written, list(map(ast.unparse, nodes)), autojunk=False)
    # For each written Python statement, how many of today's have run once it is done.
    reached: list[int] = []
    for _, first, last, start, end in matcher.get_opcodes():
        alike = last - first == end - start
        reached += range(start + 1, end + 1) if alike else [end] * (last - first)
    ends = dict(zip(owners, reached, strict=True))
    done = 0
    for number, one in enumerate(statements):
        if not one.python:
            yield [number], []
        elif ends[number] > done or not done:
            yield [n for n, end in ends.items() if end == ends[number]], nodes[done : ends[number]]
            done = ends[number]
    yield [], nodes[done:]
