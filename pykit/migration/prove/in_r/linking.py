"""The code of the statements that stay in R, and how values get there and back."""

from __future__ import annotations

import ast
import functools
from collections.abc import Collection

from pykit.base.crossing import is_series
from pykit.bridge.values import RValue
from pykit.migration.piece import DROPPED, NEVER_CALLED, PYTHON, Piece, R
from pykit.migration.prove.dependencies import defined_function
from pykit.migration.prove.in_r.crossing import crossing
from pykit.migration.record.recording import Recording, Statement, read_recorded
from pykit.migration.record.syntax import assigned_in, is_call, word, words_in
from pykit.migration.translate.code import Code, comment, node_of, source, store, variable
from pykit.migration.translate.names import STREAM, Names, base, copy, os, pk, rng


class Linker:
    """`isolated` are the statements, by number, for which R must make every value itself."""

    def __init__(
        self, recording: Recording, names: Names, isolated: Collection[int], stream_crosses: bool
    ) -> None:
        self._recording, self._names = recording, names
        self._isolated, self._stream_crosses = set(isolated), stream_crosses
        self._crossing = functools.cache(self._how_to_cross)
        # The piece whose value each variable has in R at this point of the port.
        self._held: dict[str, Piece] = {}
        self._waiting: list[Piece] = []
        self._provided: set[int] = set()
        self._used_in_python: set[tuple[Piece, str]] = set()
        self._has_stream = False

    def link(self, pieces: list[Piece]) -> None:
        """Give each piece its `code`."""
        self._used_in_python = {(m, n) for p in pieces if p.nodes for n, m in p.reads.items()}
        used = {(maker, name) for piece in pieces for name, maker in piece.reads.items()}
        for piece in filter(_is_all_r, pieces):
            for name in assigned_in(piece.statement.syntax, ("for",)):
                if (piece, name) not in used:
                    piece.makes.discard(name)
                    piece.expected.assigned.pop(name, None)
        last_in_r = max((piece.number for piece in pieces if piece.state == R), default=-1)
        for piece in reversed(pieces):
            replayed = piece.replay and piece.number < last_in_r
            if _is_all_r(piece) or piece.needed_by or replayed:
                self._provide_for(piece)
        for piece in pieces:
            nodes = list(piece.preamble)
            self._has_stream |= piece.state != DROPPED and bool(piece.statement.effects.stream)
            if piece.state == R or piece.needed_by:
                nodes += self._replayed()
            if _is_all_r(piece):
                nodes += [comment(f"Still R: {_first_line(piece.reason)}."), *self._in_r(piece)]
            elif piece.state == R:
                nodes += [comment(f"Partly R: {piece.reason}."), *piece.nodes]
            elif piece.reason == NEVER_CALLED:
                lines = ["Never called, and not translated:", *piece.statement.text.split("\n")]
                nodes += [comment(f"# {line.expandtabs(4)}") for line in lines]
            if piece.needed_by and not _is_all_r(piece):
                line = piece.needed_by.statement.line
                nodes += [comment(f"R makes this too, for line {line} of the script.")]
                nodes += [_do(self._run(_unprinted(piece.statement), piece, copy.deepcopy(rng)))]
            elif piece.replay and not _is_all_r(piece):
                self._wait(piece, nodes)
            piece.code = source(nodes + piece.nodes * (piece.state == PYTHON))

    def _wait(self, piece: Piece, nodes: list[ast.stmt]) -> None:
        """A setting is replayed when R is next needed, unless its operands may change by then."""
        if piece.replay == piece.statement.text and (piece.reads or piece.makes):
            if piece.number in self._provided:
                nodes += [*self._replayed(), _do(self._run(piece.replay, piece, rng))]
        else:
            self._waiting.append(piece)

    def _provide_for(self, piece: Piece) -> None:
        self._provided.add(piece.number)
        isolated = piece.number in self._isolated
        for name, maker in piece.reads.items():
            if isolated:
                self._isolated.add(maker.number)
            is_in_r = _is_all_r(maker) or maker.needed_by
            if is_in_r or (not isolated and self._crossing(maker, name)):
                continue
            effects = maker.statement.effects
            if name not in maker.expected.assigned and self._crossing(maker, name):
                continue
            if effects.sheets or maker.expected.written or maker.state == R:
                maker.give_up(maker.reason or f"line {piece.statement.line} needs its value in R")
            else:
                maker.needed_by = piece.needed_by or piece

    def _how_to_cross(self, maker: Piece, name: str) -> list[Code]:
        number = maker.expected.assigned.get(name)
        recorded = None if number is None else self._recording.path(number)
        found = crossing(variable(self._names(name)), maker.values.get(name), recorded)
        return [] if found is None else [found]

    def _replayed(self) -> list[ast.stmt]:
        lines, self._waiting = [piece.replay or "" for piece in self._waiting], []
        # Of a run of equal settings only the last matters.
        lines = list(dict.fromkeys(reversed(lines)))[::-1]
        if not lines:
            return []
        text = "; ".join(lines) if sum(map(len, lines)) < 60 else "\n".join(lines)
        return [_do(pk.r.run(variable(quoted(text))))]

    def _in_r(self, piece: Piece) -> list[ast.stmt]:
        one = piece.statement
        text, made = one.text, sorted(piece.makes)
        if one.error:
            text = f"try({{{text}}})"
        elif one.visible and not is_call(one.syntax, "dev.off"):
            text = f"print({text})"
        if defined_function(one.syntax):
            made = []
        if len(made) == 1 and not one.error:
            direct = is_call(one.syntax, "<-", "=") and word(one.syntax.operands[0]) == made[0]  # type: ignore[attr-defined]
            if direct or made[0].replace(".", "_").isidentifier():
                text += "" if direct else ("\n" if "\n" in text else "; ") + made[0]
                return [self._taking(piece, made[0], self._run(text, piece, rng))]
        nodes = [_do(self._run(text, piece, rng))]
        nodes += [self._taking(piece, name, pk.r.variable(name)) for name in made]
        return nodes + ([_do(os.chdir(one.moves_to))] if one.moves_to else [])

    def _taking(self, piece: Piece, name: str, value: Code) -> ast.stmt:
        number = piece.expected.assigned.get(name)
        if (piece, name) in self._used_in_python and number:
            changes = _needs_converting(read_recorded(self._recording.path(number)))
            value = base.with_nan(value) if changes else value
        return store(variable(self._names(name)), value)

    def _run(self, text: str, piece: Piece, stream: Code) -> Code:
        words, given = words_in(piece.statement.syntax), {}
        for name, maker in piece.reads.items():
            # What the code names is handed over each time, so that an edit of the port reaches it.
            afresh = name in words and not (_is_all_r(maker) or maker.needed_by)
            stale = self._held.get(name) is not maker
            if (afresh or stale) and (how := self._crossing(maker, name)):
                given[argument_name(name, words)] = how[0]
                self._held[name] = maker
        # What drew nothing from these data may draw on others, as in filling in their NAs.
        may_draw = self._has_stream and _is_all_r(piece)
        may_draw &= not defined_function(piece.statement.syntax)
        if (may_draw or piece.statement.effects.stream) and self._stream_crosses:
            given[STREAM if STREAM not in words else f"{STREAM}_stream"] = stream
        self._held |= dict.fromkeys(piece.makes, piece)
        return pk.r.run(variable(quoted(text)), **given)


def _is_all_r(piece: Piece) -> bool:
    return piece.state == R and not piece.nodes


def _unprinted(one: Statement) -> str:
    return f"capture.output({{{one.text}}}, file = nullfile())" if one.effects.printed else one.text


def _needs_converting(value: RValue) -> bool:
    if value.type == "list" and (not value.classes or "data.frame" in value.classes):
        return any(map(_needs_converting, value.values))
    are_whole = value.type == "integer" and not value.classes and len(value.values) != 1
    return are_whole or is_series(value)


def _do(call: Code) -> ast.stmt:
    return ast.Expr(node_of(call))


def _first_line(reason: str) -> str:
    line = reason.partition("\n")[0].replace("...", "…").rstrip(".")
    # A fault's details are figures of the recorded run, which belong in the report.
    return line.partition(":")[0] if line.startswith(("its translation", "pykit failed")) else line


def argument_name(name: str, words: Collection[str]) -> str:
    """`pk.r.run` reads ``a_b=`` as ``a.b`` where the code spells it so."""
    spelled = name.replace(".", "_")
    return spelled if name in words and spelled not in words and "_" not in name else name


def quoted(text: str) -> str:
    """A Python string of R code that keeps its lines, wherever one reads back as the same text."""
    prefix = "r" if "\\" in text else ""
    quotes = ('"""', "'''") if "\n" in text else ('"', "'", '"""', "'''")
    if all(character.isprintable() or character in "\n\t" for character in text):
        for quote in quotes:
            if quote not in text and not text.endswith((quote[0], "\\")):
                return f"{prefix}{quote}{text}{quote}"
    return repr(text)
