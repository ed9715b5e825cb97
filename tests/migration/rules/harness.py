"""Tests of rules against live R, on data other than those that the translation saw.

`rule_tests(code)` makes a test of each statement. The code is translated once on clean tables and
once on tables with NAs and ties, and each translation must give R's results on those two, on a
longer table, on one row and on none. Where R itself fails, nothing is asked.

The code finds the frames `d` and `e`, also as d.csv and e.csv:

    d: x, y (numbers; y > 0), n (counts), g (three groups), h (two), b (logical), s (words), day
    e: g, w

A statement starts in the first column. A comment at the end of its first line may say
``# stays in R``, or name the tables on which it is not tried: ``# not on: one row, empty``.
"""

import ast
import contextlib
import functools
import re
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pykit import base
from pykit.bridge.values import to_python
from pykit.migration.prove.checking import enter
from pykit.migration.prove.housekeeping import shows_nothing
from pykit.migration.prove.judge.judging import Judge, verdict_of
from pykit.migration.prove.judge.watching import Watcher
from pykit.migration.prove.trial import Trial
from pykit.migration.record.recording import read_recorded
from pykit.migration.record.runner import record
from pykit.migration.record.surroundings import take_surroundings
from pykit.migration.translate.code import source

ROWS = {"clean": 24, "gaps": 30, "long": 57, "one row": 1, "empty": 0}
# On tables this small, compiling R code takes longer than running it.
OPENING = """options(error = expression()); set.seed(1); {{ compiler::enableJIT(0)
  d <- head(read.csv("d.csv"), {rows}); e <- read.csv("e.csv") }}"""
OPENING_STATEMENTS, OPENING_LINES = 3, 2


def tables(case):
    rng = np.random.default_rng(list(ROWS).index(case))
    rows = max(ROWS[case], 6)
    words = ["apple pie", "Banana", "cherry-2", "date 10", " elder ", "Fig", "a,b", "None"]
    d = pd.DataFrame(
        {
            "x": rng.normal(1, 3, rows).round(0 if case == "gaps" else 4) + 0.25,
            "y": rng.gamma(4, 2, rows).round(4),
            "n": pd.array(rng.poisson(3, rows), "Int64"),
            "g": rng.permutation(np.resize(["b", "a", "c"], rows)),
            "h": rng.permutation(np.resize(["yes", "no"], rows)),
            "b": rng.permutation(np.resize(["TRUE", "FALSE", "FALSE"], rows)),
            "s": rng.choice(words, rows),
            "day": np.datetime_as_string(np.datetime64("2020-02-20") + rng.integers(0, 400, rows)),
        }
    )
    e = pd.DataFrame({"g": ["c", "a", "z", "a"], "w": rng.uniform(size=4).round(3)})
    if case == "gaps":
        d = d.mask(np.argsort(rng.uniform(size=d.shape), axis=0) < 2)
        e.loc[4] = [np.nan, 0.5]
    return {"d": d, "e": e}


class Run:
    """The code as R ran it on one case's tables."""

    def __init__(self, code, case, folder):
        self.folder = folder
        (folder / "work").mkdir(parents=True)
        for name, table in tables(case).items():
            table.to_csv(folder / "work" / f"{name}.csv", index=False, na_rep="NA")
        code = f"{OPENING.format(rows=ROWS[case])}\n{code}"
        self.before, watched = take_surroundings(code, [], folder / "work", folder / "before")
        self.recording = record(
            *(folder / "work" / "rules.R", code, folder / "recording"),
            args=[],
            rscript=None,
            timeout=300,
            workdir=folder / "work",
            watched=watched,
        )
        assert not self.recording.failure, self.recording.failure

    def fresh_files(self):
        files = self.before.copied_to(self.folder / "copy")
        enter(files, self.folder / "analysis.py", [])
        return files


def _faults(trial, run):
    """Each line whose translation does not give R's results in `run`, with the reason."""
    import pykit as pk

    watcher = Watcher(run.fresh_files(), "analysis.py", importing=True)
    watcher.namespace["DATA"] = trial._namespace["DATA"]
    judge, latest, spoilt = Judge(watcher, run.recording.path, trial.names), {}, set()
    for piece, one in zip(trial.pieces, run.recording.statements, strict=True):
        latest |= one.effects.assigned
        made = {name: latest[name] for name in piece.makes if name in latest}
        watcher.run(piece.preamble)
        if one.error or spoilt & piece.reads.keys():
            spoilt |= piece.makes
        else:
            spoilt -= piece.makes
            verdict = "different"
            if piece.state == "python":
                seen = watcher.run(ast.parse(source(piece.nodes)).body, 60)
                expected = replace(one.effects, assigned=made)
                if shows_nothing(one):
                    expected = replace(expected, shown=[], texts=[""])
                found = [] if piece.varies else judge.findings(seen, expected, in_r=False)
                verdict, note = verdict_of(found)
                if verdict == "different":
                    yield one.line, note
                    spoilt |= piece.makes
            else:
                for name, number in made.items():
                    value = to_python(read_recorded(run.recording.path(number)))
                    watcher.namespace[trial.names(name)] = base.with_nan(value)
        if one.effects.stream:
            watcher.namespace["rng"] = pk.RandomStream.from_state(one.effects.stream)


@functools.cache
def results(code, cases=tuple(ROWS)):
    """For each line that starts a statement: its translations' pieces, and their faults."""
    found, arguments, tried = {}, sys.argv, None
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        runs = {case: Run(code, case, Path(scratch).resolve() / case.split()[0]) for case in cases}
        for seen in ("clean", "gaps"):
            run, opening = runs[seen], dict.fromkeys(range(OPENING_STATEMENTS), ("", False))
            trial = Trial(run.recording, run.fresh_files(), run.folder, opening, set())
            for piece in trial.run(lambda number: None)[OPENING_STATEMENTS:]:
                found.setdefault(piece.statement.line - OPENING_LINES, ([], []))[0].append(
                    (seen, piece)
                )
            translation = [(p.state, source([*p.preamble, *p.nodes])) for p in trial.pieces]
            if translation == tried:  # the same code has already been judged on every table
                break
            tried = translation
            for case in runs.keys() - {seen}:
                for line, note in _faults(trial, runs[case]):
                    found[line - OPENING_LINES][1].append((case, f"translated on {seen}: {note}"))
    sys.argv = arguments
    return found


def rule_tests(code, cases=tuple(ROWS)):
    """Code that is slow in R may name fewer `cases`, of which "clean" and "gaps" must be two."""
    lines = enumerate(code.split("\n"), 1)
    starts = [(number, text) for number, text in lines if re.match(r"[^\s#})\]]", text)]

    @pytest.mark.r
    @pytest.mark.parametrize(("line", "text"), starts, ids=[text[:70] for _, text in starts])
    def test(line, text):
        pieces, faults = results(code, cases)[line]
        untried = text.partition("# not on:")[2]
        python = "\n".join(dict.fromkeys(source(piece.nodes) for _, piece in pieces))
        for seen, piece in pieces:
            if text.endswith("# stays in R"):
                assert piece.state == "r" and not piece.fault, piece.reason or python
            elif seen == "clean" or not (seen in untried or _fails_in_r(piece)):
                assert piece.state != "r", f"on {seen}: {piece.reason}"
        faults = [f"on {case}, {note}" for case, note in faults if case not in untried]
        assert not faults, "\n".join([python, *faults])

    return test


def _fails_in_r(piece):
    return piece.statement.error or any(map(_fails_in_r, piece.reads.values()))


if __name__ == "__main__":
    # python tests/migration/rules/harness.py FILE.R prints each translation and its faults.
    for pieces, faults in results(Path(sys.argv[1]).read_text()).values():
        print("#", pieces[0][1].statement.text)
        for text in dict.fromkeys(source(p.nodes) or f"R: {p.reason}" for _, p in pieces):
            print(text)
        for case, note in faults:
            print(f"    FAULT on {case}, {note}")
