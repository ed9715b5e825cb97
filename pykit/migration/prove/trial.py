"""Translating a script statement by statement, each run and judged before the next is begun.

A statement that stays in R is not run: its recorded values stand in for what it will give.
"""

from __future__ import annotations

import ast
import itertools
import os
import shutil
import traceback
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import pykit.migration.rules  # noqa: F401
from pykit.base.crossing import with_nan
from pykit.bridge.values import RObject, to_python
from pykit.core.errors import InputError
from pykit.core.random.stream import RandomStream
from pykit.migration.piece import DROPPED, NOT_CHECKED, PYTHON, Piece, R
from pykit.migration.prove import housekeeping, sinks
from pykit.migration.prove.data_sets import DataSets
from pykit.migration.prove.dependencies import defined_function, drop_uncalled, may_assign, reads_of
from pykit.migration.prove.folders import change_of_folder
from pykit.migration.prove.in_r.crossing import groups_in
from pykit.migration.prove.in_r.single_calls import SingleCalls
from pykit.migration.prove.judge.confinement import Diversions
from pykit.migration.prove.judge.judging import Judge, verdict_of
from pykit.migration.prove.judge.watching import TooSlow, Watcher, time_limit
from pykit.migration.prove.undoing import ARRAYS, all_remembered, values_remembered
from pykit.migration.record.recording import Recording, Statement, read_recorded
from pykit.migration.record.surroundings import Surroundings
from pykit.migration.record.syntax import changed_in_place, is_call, words_in
from pykit.migration.translate.bounds import ANY
from pykit.migration.translate.code import Code, NoRule, source, store, variable
from pykit.migration.translate.definitions import OwnFunction
from pykit.migration.translate.kinds import Classes
from pykit.migration.translate.names import DATA, STREAM, Names
from pykit.migration.translate.scope import Scope, Script, current, entered
from pykit.migration.translate.statements import ALWAYS, IF_VISIBLE, statement, translate
from pykit.migration.translate.ties import deciding_statements

# A translation may take this long, and this many times R's time more.
LEAST_SECONDS, TIMES_R = 30, 30


class Fault(Exception):
    """A translation crashed, or disagrees with R."""


class Trial:
    """`in_r` gives the statements that must stay in R by number, each with (reason, fault)."""

    def __init__(
        self,
        recording: Recording,
        surroundings: Surroundings,
        port: Path,
        in_r: Mapping[int, tuple[str, bool]],
        varying: set[int],
    ) -> None:
        self.recording, self._in_r, self._varying = recording, in_r, varying
        self._watcher = Watcher(surroundings, str(port / "analysis.py"), importing=True)
        self._namespace = self._watcher.namespace
        self._words = [words_in(s.syntax) for s in recording.statements]
        self.names = Names(set().union(*self._words))
        self._judge = Judge(self._watcher, recording.path, self.names)
        self._data_sets = DataSets(recording, port / "data")
        self._single_calls = SingleCalls(self.names)
        in_place = set().union(*(changed_in_place(s.syntax) for s in recording.statements))
        self._script = Script(self.names, self._namespace, in_place, data_set=self._data_set)
        self._ties = deciding_statements([s.syntax for s in recording.statements])
        deciding = itertools.compress(recording.statements, self._ties)
        self._script.ties_in_functions = any(defined_function(s.syntax) for s in deciding)
        self._script.diversions = Diversions(surroundings)
        self._script.notes["collation"] = recording.collation
        self.pieces: list[Piece] = []
        self._makers: dict[str, Piece] = {}
        self._latest: dict[str, int] = {}
        self._opaque: set[str] = set()
        self._functions: dict[Piece, OwnFunction] = {}
        self._sheets_in_r: dict[str, Piece] = {}
        self.stream_crosses = all(map(_is_known_stream, _streams(recording)))
        self._namespace[DATA] = port / "data"
        if self.stream_crosses:
            self._namespace[STREAM] = RandomStream.from_state(recording.stream)

    def run(self, starting: Callable[[int], None]) -> list[Piece]:
        for number, one in enumerate(self.recording.statements):
            starting(number)
            self.pieces.append(piece := self._prepared(one, number))
            if housekeeping.is_dropped(one, piece.expected, set(self._script.functions)):
                self.pieces[-1] = Piece(one, number, DROPPED, replay=piece.replay)
                self._remove(self.pieces[-1])
            else:
                self._attempt(piece)
                self._conclude(piece)
        self._settle_functions()
        drop_uncalled(self.pieces, self.names)
        return self.pieces

    def _remove(self, piece: Piece) -> None:
        """What ``rm`` takes away must be gone from R too, if the script asks what exists."""
        one, script = piece.statement, self._script
        gone = housekeeping.removed(one.syntax, script.variables - script.attached)
        script.variables -= gone
        script.notes["removed"] = {*script.notes.get("removed", ()), *gone}
        if gone and any("exists" in words for words in self._words[piece.number :]):
            piece.replay = f"suppressWarnings({one.text})"
            self._opaque -= gone
            for name in gone:
                self._makers.pop(name, None)

    def _prepared(self, one: Statement, number: int) -> Piece:
        piece = Piece(one, number, replay=housekeeping.replay_of(one))
        if not defined_function(one.syntax):
            piece.reads = reads_of(one.syntax, self._makers, self._opaque)
        self._latest |= one.effects.assigned
        piece.makes = (may_assign(one.syntax, piece.reads) & self._latest.keys()).union(
            one.effects.assigned
        )
        if is_call(one.syntax, "data"):  # one name may load many data sets
            piece.makes = piece.makes & set().union(*self._words[number:]) or piece.makes
        assigned = {name: self._latest[name] for name in sorted(piece.makes)}
        piece.expected = replace(one.effects, assigned=assigned)
        if housekeeping.shows_nothing(one):
            piece.expected = replace(piece.expected, shown=[], texts=[""], printed="")
        piece.expected = sinks.expected_of(piece, sinks.opener_of(piece, self.pieces))
        following = (s for s in self.recording.statements[number + 1 :] if s.effects.stream)
        drawn_from = next(following, None)
        if not self.stream_crosses or not drawn_from or is_call(drawn_from.syntax, "set.seed"):
            piece.expected.stream = one.effects.stream if is_call(one.syntax, "set.seed") else None
        if not self.stream_crosses:
            piece.expected.stream = None
        piece.varies = number in self._varying or self._is_varying(piece)
        piece.varies |= any(
            maker.varies and maker not in self._functions for maker in piece.reads.values()
        )
        return piece

    def _is_varying(self, piece: Piece) -> bool:
        code = [piece, *(maker for maker in piece.reads.values() if maker in self._functions)]
        return any(housekeeping.varies(one.statement.syntax) for one in code)

    def _why_r(self, piece: Piece) -> tuple[str, bool] | None:
        one, opener = piece.statement, sinks.opener_of(piece, self.pieces)
        if opener and opener.state == PYTHON and is_call(one.syntax, "sink"):
            return None
        if piece.number in self._in_r:
            return self._in_r[piece.number]
        if one.error:
            return f"it fails in R too: {one.error}", False
        if why := sinks.why_in_r(piece, opener, self.recording.statements):
            return why, False
        if one.effects.stream and not self.stream_crosses:
            return "the script uses a generator other than the Mersenne-Twister", False
        for sheet in one.effects.sheets:
            if sheet in self._sheets_in_r:
                return _shares_plot(self._sheets_in_r[sheet]), False
        return None

    def _attempt(self, piece: Piece) -> None:
        if why := self._why_r(piece):
            piece.reason, piece.fault = why
            return
        tried: list[str] = []
        self._script.caution = 0
        self._translate_and_judge(piece, tried)
        plainest, effects = piece.reason, piece.statement.effects
        # A failed attempt cannot take back what it drew or wrote.
        may_repeat = not (effects.written or effects.sheets)
        for caution in (1, 2):
            self._script.caution = caution
            if piece.fault and tried and may_repeat and "still running" not in piece.reason:
                piece.fault = False
                self._translate_and_judge(piece, tried)
                if not piece.nodes:
                    piece.reason, piece.fault = plainest, True
        self._script.caution = 0

    def _translate_and_judge(self, piece: Piece, tried: list[str]) -> None:
        undo = all_remembered(self._script, piece.makes, self._data_sets)
        limit = LEAST_SECONDS + TIMES_R * piece.statement.seconds
        try:
            nodes = self._translated(piece, limit)
            text = source([*nodes, *(own.node for own in self._script.functions.values())])
            if text in tried:
                raise NoRule("it has no other translation")
            tried.append(text)
            seen = self._watcher.run(ast.parse(source(nodes)).body, limit)
            if (
                not self._is_varying(piece)
                or seen.error
                or defined_function(piece.statement.syntax)
            ):
                findings = self._judge.findings(seen, piece.expected, in_r=False)
                piece.verdict, piece.reason = verdict_of(findings)
            else:
                piece.reason = "its result changes from run to run"
            if piece.verdict == "different":
                how = "failed" if seen.error else "differs from R"
                raise Fault(f"its translation {how}: {piece.reason}\n{source(nodes)}")
        except NoRule as reason:
            piece.reason = str(reason)
        except Fault as fault:
            piece.reason, piece.fault = str(fault), True
        except (Exception, TooSlow) as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            where = f"{Path(place.filename).name}, line {place.lineno}"
            piece.reason, piece.fault = f"pykit failed on it: {error!r} ({where})", True
        else:
            piece.nodes, piece.state = nodes, PYTHON
            piece.makes |= self._script.made
            if self._single_calls.reasons:
                piece.state, piece.reason = R, self._single_calls.reasons[0]
            return
        if self._single_calls.reasons:
            piece.reason, piece.fault = self._single_calls.reasons[0], False
        piece.verdict = NOT_CHECKED
        undo()

    def _translated(self, piece: Piece, limit: float) -> list[ast.stmt]:
        one, script = piece.statement, self._script
        self._single_calls.start(piece, self.pieces, self._opaque)
        script.meanings, script.whole_statement, script.made = one.meanings, one.syntax, set()
        script.in_r, script.notes["project"] = self._single_calls.in_r, one.project
        script.ties_here = self._ties[piece.number]
        script.used_later = set().union(*self._words[piece.number + 1 :])
        comments = self.recording.comments.get(one.file, ())
        script.comments = {n: text for n, text in comments if one.line <= n < one.last_line}
        if is_call(one.syntax, "data") and one.effects.assigned:
            script.variables |= piece.makes
            return [self._reading(name, number) for name, number in piece.expected.assigned.items()]
        if is_call(one.syntax, "setwd") and one.moves_to:
            with entered(self._scope()), self._watcher.aside(), time_limit(limit):
                return change_of_folder(one.syntax, one.moves_to, self._watcher.surroundings)
        shown = ALWAYS if one.visible and not housekeeping.shows_nothing(one) else ""
        if is_call(one.syntax, "if", "{"):
            shown = IF_VISIBLE
        undo = values_remembered(script, piece.makes, self._data_sets)
        try:
            with entered(self._scope()), self._watcher.aside(), time_limit(limit):
                nodes = statement(one.syntax, shown=shown)
        finally:
            undo()
        if name := defined_function(one.syntax):
            self._functions[piece] = script.functions[name]
        # The functions that it calls may have been translated anew, and need watching too.
        self._define(f for f in script.functions.values() if f.translated)
        return nodes

    def _scope(self) -> Scope:
        return Scope(self._script, translate, self._namespace)

    def _define(self, functions: Any) -> None:
        self._watcher.run(ast.parse(source(function.node for function in functions)).body)

    def _data_set(self, name: str) -> Code:
        holder = self.names(name)
        if holder not in self._data_sets.values:
            reading = self._reading(name, self.recording.data.get(name))
            self._watcher.run([reading])
            self.pieces[-1].preamble.append(reading)
            self._data_sets.values[holder] = self._namespace[holder]
            self._note_classes(holder, self.recording.data.get(name))
        current().values.setdefault(holder, self._data_sets.values[holder])
        return variable(holder)

    def _reading(self, name: str, number: int | None) -> ast.stmt:
        reader = self._data_sets.reader(name, number)
        # A package's data set never changes, so one that has no NA never will.
        held = None if number is None else _stand_in(self.recording.path(number))
        if isinstance(held, np.ndarray | pd.Series | pd.DataFrame) and not np.any(pd.isna(held)):
            self._script.complete.add(self.names(name))
        return store(variable(self.names(name)), reader)

    def _conclude(self, piece: Piece) -> None:
        """Leave the namespace and the files as the statement will leave them in the port."""
        effects, script = piece.statement.effects, self._script
        if (piece.state == R and not piece.nodes) or self._is_varying(piece):
            self._stand_in(piece)
        if effects.stream and self.stream_crosses:
            self._namespace[STREAM] = RandomStream.from_state(effects.stream)
        for name in piece.makes:
            held = piece.values[name] = self._namespace.get(self.names(name))
            self._makers[name] = piece
            self._note_classes(self.names(name), piece.expected.assigned.get(name))
            is_data = isinstance(held, ARRAYS | int | float | np.generic | list | dict)
            is_formula = "~" in housekeeping.called_in(piece.statement.syntax)
            is_data |= isinstance(held, str) and not is_formula
            (self._opaque.discard if is_data else self._opaque.add)(name)
        piece.objects = piece.makes & self._opaque
        if piece.state == R and not piece.nodes:
            script.complete -= set(map(self.names, piece.makes))
            script.bounds |= dict.fromkeys(map(self.names, piece.makes), ANY)
            self._keep_sheets_in_r(piece)
            options = script.notes.get("options", {})
            script.notes["options"] = options | housekeeping.options_set(piece.statement.syntax)
            coded = housekeeping.given_contrasts(piece.statement.syntax)
            script.notes["contrasts"] = {*script.notes.get("contrasts", ()), *coded}
        if housekeeping.may_set_last_plot(piece):
            script.notes["last plot in R"] = not piece.nodes and piece.statement.line

    def _note_classes(self, holder: str, number: int | None) -> None:
        self._script.classes.pop(holder, None)
        self._script.types.pop(holder, None)
        held = self._namespace.get(holder)
        is_table = isinstance(held, pd.DataFrame | pd.Series)
        is_whole = isinstance(held, int) or getattr(held, "dtype", None) == np.int64
        if number is not None and (is_table or is_whole):
            recorded = read_recorded(self.recording.path(number))
            parts = recorded.parts() if "data.frame" in recorded.classes else {"": recorded}
            self._script.types[holder] = {name: part.type for name, part in parts.items()}
            if is_table:
                self._script.classes[holder] = Classes(recorded.classes, groups_in(recorded))

    def _stand_in(self, piece: Piece) -> None:
        one, surroundings = piece.statement, self._watcher.surroundings
        for name, number in piece.expected.assigned.items():
            if piece not in self._functions:
                self._script.functions.pop(name, None)
                self._script.variables.add(name)
                self._namespace[self.names(name)] = _stand_in(self.recording.path(number))
        if not piece.nodes:
            sinks.fill(one.effects.printed)
        for path, number in piece.expected.written.items():
            surroundings.place(path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.recording.path(number), surroundings.place(path))
        if one.moves_to:
            surroundings.place(one.moves_to).mkdir(parents=True, exist_ok=True)
            os.chdir(surroundings.place(one.moves_to))

    def _keep_sheets_in_r(self, piece: Piece) -> None:
        """One page cannot be drawn by both."""
        sheets = set(piece.statement.effects.sheets) - self._sheets_in_r.keys()
        self._sheets_in_r |= dict.fromkeys(sheets, piece)
        for other in self.pieces:
            if other.state == PYTHON and sheets.intersection(other.statement.effects.sheets):
                other.give_up(_shares_plot(piece))
                self._keep_sheets_in_r(other)

    def _settle_functions(self) -> None:
        """A function is Python if Python calls it, or if nothing does and it can be translated."""
        uncalled = {}
        for piece, function in self._functions.items():
            users = [
                p for p in self.pieces if piece in p.reads.values() and p not in self._functions
            ]
            in_python = [user for user in users if user.nodes]
            if piece.state != PYTHON:
                continue
            if in_python and function.translated:
                judged = [user.verdict for user in in_python if user.verdict != NOT_CHECKED]
                piece.verdict = "close" if "close" in judged else next(iter(judged), NOT_CHECKED)
            elif in_r := [user for user in users if user.state == R]:
                line = in_r[0].statement.line
                piece.state, piece.nodes = R, []
                piece.reason = f"it is called by line {line}, which stays in R"
            else:
                uncalled[piece] = self._translate_uncalled(function)
        # One that calls another shows what that one is given.
        for piece, why_not in uncalled.items():
            piece.verdict, piece.reason = NOT_CHECKED, "it is never called"
            if not self._functions[piece].translated:
                piece.state, piece.nodes = R, []
                piece.reason += f", so the kinds of its arguments are not known{why_not}"

    def _translate_uncalled(self, function: OwnFunction) -> str:
        """Gives any rule's reason for refusing it, in brackets."""
        self._script.in_r = None
        try:
            with entered(self._scope()), self._watcher.aside(), time_limit(LEAST_SECONDS):
                function.as_value()
        except (Exception, TooSlow) as error:
            return f" ({error})" if isinstance(error, NoRule) else ""
        return ""


def _stand_in(path: Path) -> Any:
    recorded = read_recorded(path)
    try:
        return with_nan(to_python(recorded))
    except (InputError, ValueError, TypeError):
        return RObject(recorded)


def _shares_plot(piece: Piece) -> str:
    return f"it draws on the same page as line {piece.statement.line}, which stays in R"


def _streams(recording: Recording) -> list[list[int]]:
    return [recording.stream, *(s.effects.stream for s in recording.statements if s.effects.stream)]


def _is_known_stream(state: list[int]) -> bool:
    try:
        RandomStream.from_state(state)
    except InputError:
        return False
    return True
