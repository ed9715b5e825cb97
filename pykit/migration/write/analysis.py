"""The text of analysis.py and of its tests."""

from __future__ import annotations

import ast
import json
import re
import secrets
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from pykit.bridge.environment import R_SCRIPTS
from pykit.core.errors import EngineError
from pykit.migration.piece import PYTHON, Piece, R
from pykit.migration.record.recording import Recording
from pykit.migration.translate.code import comment, source
from pykit.migration.translate.names import DATA, ENDINGS, IMPORTS, STREAM
from pykit.migration.write.notebook import write_notebook
from pykit.migration.write.typed_data import packed

LINE_LENGTH = 100
# R takes more lines than this for a table of which pandas might leave a part out.
_PANDAS_SHOWS = 7
_STATE = "random-state.json"
# Names that the script's author chose, steps that they left unused, and imports after R's start.
_EXCUSED = {"E402", "E741", "E743", "F811", "F841", "B007", "B018", "B020", "B023"}
# R's ``try`` catches every error, and its handler may do nothing.
_EXCUSED |= {"BLE001", "S110", "S112"}

TESTS = '''"""Each statement of analysis.py against what R gave, on the recorded inputs."""

from pathlib import Path

import pytest

import pykit as pk

PORT = pk.PortCheck(Path(__file__).parent)


@pytest.mark.parametrize("statement", PORT.statements)
def test_statement(statement):
    PORT.assert_agrees(statement)
'''


def write_analysis(
    pieces: Sequence[Piece], recording: Recording, rscript: str | None, workdir: Path, folder: Path
) -> None:
    """Also leaves each piece with its code as the file has it."""
    marker = f"# {secrets.token_hex(8)}"
    formatted = _ruff("format", "".join(f"{marker}\n{piece.code}\n" for piece in pieces))
    for piece, code in zip(pieces, formatted.split(f"{marker}\n")[1:], strict=True):
        piece.code = packed(code.strip("\n"), LINE_LENGTH)
    passages = list(_with_comments(pieces, recording))
    body = "\n".join(text for _, text in passages)
    opening = list(_opening(pieces, recording, folder, body))
    ending = [line for pattern, line in ENDINGS.items() if re.search(pattern, body)]
    code = "\n".join([*opening, "", body, "", *ending])
    used = {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}
    if DATA in used:
        used.add("Path")
        code = f'{DATA} = Path(__file__).parent / "data"\n{code}'
    imports = "\n".join(line for name, line in IMPORTS.items() if name in used)
    if any(piece.state == R for piece in pieces):
        rest = imports.replace(IMPORTS["pk"], "")
        imports = "\n".join([IMPORTS["pk"], "", *_start_of_r(pieces, rscript), "", rest])
    if recording.chunks is not None:
        start = [f"{DATA} = Path('data').resolve()"] * (DATA in used)
        start += [f"os.chdir({str(workdir)!r})  # where the data files are", *opening]
        cell = tidied("\n".join([IMPORTS["os"], imports, "", *start]))
        write_notebook(recording, cell, passages, folder / "analysis.ipynb")
    title = f"Ported from {Path(recording.script).name}."
    text = f"{source([ast.Expr(ast.Constant(title))])}\n\n{imports}\n\n{code}\n"
    (folder / "analysis.py").write_text(tidied(text), encoding="utf-8")
    (folder / "test_analysis.py").write_text(TESTS, encoding="utf-8")
    (folder / "ruff.toml").write_text(
        f'line-length = {LINE_LENGTH}\nlint.isort.known-first-party = ["pykit"]\n', encoding="utf-8"
    )


def tidied(text: str, *fixes: str) -> str:
    """With its imports in order, formatted, and excused what the script's author chose."""
    rules = ",".join(["I001", "F541", "PLR1716", "PLR2044", *fixes])
    text = _ruff("check", text, "--fix-only", "--select", rules, "--quiet")
    found = _ruff("check", text, "--exit-zero", "--output-format", "json")
    if codes := sorted({finding["code"] for finding in json.loads(found)} & _EXCUSED):
        text = f"# ruff: noqa: {', '.join(codes)}\n{text}"
    return _ruff("format", text)


def _start_of_r(pieces: Sequence[Piece], rscript: str | None) -> Iterator[str]:
    """With the packages that come before anything that could bear on how they load."""
    if rscript:
        yield f"pk.r.use({rscript!r})"
    packages = []
    for piece in pieces:
        if piece.state == R or (piece.replay and not piece.statement.attaches):
            break
        packages += piece.statement.attaches
    yield "# R gets ready while Python imports the rest."
    yield f"pk.r.prepare({', '.join(map(repr, packages))})"


def _opening(
    pieces: Sequence[Piece], recording: Recording, folder: Path, body: str
) -> Iterator[str]:
    if recording.failure:
        yield _comment(f"The port ends where R did. {recording.failure}")
    if any("commandArgs" in p.code for p in pieces if p.state == R or p.needed_by):
        given = f"script_file={recording.script!r}, script_arguments=sys.argv[1:]"
        yield "# The statements that stay in R get this program's arguments."
        stand_in = (R_SCRIPTS / "recorder" / "arguments.R").read_text(encoding="utf-8").strip()
        yield f'pk.r.run("""{stand_in}""", {given})'
    printed = (p.expected.printed for p in pieces if p.state == PYTHON and p.expected.shown)
    if any(text.count("\n") > _PANDAS_SHOWS for text in printed):
        yield 'pd.set_option("display.max_rows", 1000, "display.max_columns", 100)'
    if _draws_unseeded(body):
        (folder / "data").mkdir(exist_ok=True)
        (folder / "data" / _STATE).write_text(json.dumps(recording.stream), encoding="utf-8")
        yield "# The script set no seed. This is the state that R happened to start from."
        yield f"{STREAM} = base.read_stream({DATA} / {_STATE!r})"


def _draws_unseeded(body: str) -> bool:
    """Whether the stream may be used before it is first set."""
    in_functions = False
    for node in ast.parse(body).body:
        uses = [n for n in ast.walk(node) if isinstance(n, ast.Name) and n.id == STREAM]
        if isinstance(node, ast.FunctionDef):
            in_functions |= bool(uses)
        elif isinstance(node, ast.Assign) and uses == node.targets:
            return False
        elif uses or (in_functions and any(isinstance(n, ast.Call) for n in ast.walk(node))):
            return True
    return False


def _with_comments(pieces: Sequence[Piece], recording: Recording) -> Iterator[tuple[int, str]]:
    """The pieces' code among the author's comments and blank lines, each with its script line."""
    reached = dict.fromkeys(recording.comments, 0)
    left = {file: list(reversed(comments)) for file, comments in recording.comments.items()}

    def up_to(file: str, line: int) -> Iterator[tuple[int, str]]:
        while left[file] and left[file][-1][0] <= line:
            at, text = left[file].pop()
            if not text.startswith(("#|", "#!")):  # a chunk's options, and the interpreter
                yield at, _comment(text)

    def placed(file: str, line: int, last: int, *texts: str) -> list[tuple[int, str]]:
        gap, reached[file] = line > reached[file] + 1, last
        return [(reached[recording.script], text) for text in [""] * gap + list(texts)]

    for piece in pieces:
        one, code = piece.statement, piece.code
        for line, text in up_to(one.file, one.line - 1):
            yield from placed(one.file, line, line, text)
        within = [text for _, text in up_to(one.file, one.last_line)]
        within = [text for text in within if text.replace(" ", "") not in code.replace(" ", "")]
        if (
            len(within) == 1
            and code
            and "\n" not in code
            and len(code + within[0]) < LINE_LENGTH - 1
        ):
            within, code = [], f"{code}  {within[0]}"
        if one.sources:
            within.append(_comment(f"From {Path(one.sources).name}:"))
        yield from placed(one.file, one.line, one.last_line, *within, *filter(None, [code]))
    if recording.script in left and not recording.failure:
        for line, text in up_to(recording.script, sys.maxsize):
            yield from placed(recording.script, line, line, text)


def _comment(text: str) -> str:
    return source([comment(text)])


def _ruff(action: str, text: str, *options: str) -> str:
    from ruff.__main__ import find_ruff_bin

    settings = [
        f"--line-length={LINE_LENGTH}",
        "--config",
        'lint.isort.known-first-party=["pykit"]',
    ]
    done = subprocess.run(
        [find_ruff_bin(), action, "--isolated", "--no-cache", *settings, *options, "-"],
        input=text,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        raise EngineError(f"the generated code could not be formatted: {done.stderr.strip()}")
    return done.stdout
