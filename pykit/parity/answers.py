"""R's answers to one test, kept in a file so that the test runs without R."""

from __future__ import annotations

import base64
import hashlib
import json
import os
import re
import tempfile
import warnings
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pykit.bridge.session.session import RSession, is_stream
from pykit.bridge.session.session import r as shared_session
from pykit.bridge.values import RObject, RValue, from_python, read_value, to_python, write_value
from pykit.core.errors import RError, RWarning
from pykit.core.notices import warn
from pykit.report.writers import write_json

_VERSION = 1
_READS = re.compile(r"""(?:source|load|read[\w.]*)\(\s*(?:file\s*=\s*)?["']([^"'\n]+)["']""")
_VERSIONS = """local({
  packages <- setdiff(loadedNamespaces(), rownames(utils::installed.packages(priority = "base")))
  c(list(R = format(getRversion())), lapply(stats::setNames(nm = sort(packages)), function(name) {
    unname(getNamespaceVersion(name))
  }))
})"""


def answers_file(test_file: Path, test: str) -> Path:
    name = re.sub(r"[^a-z0-9_]+", "-", test)[:80]
    if name != test:  # some file systems ignore case, and parameters can hold anything
        name = f"{name.strip('-')}-{hashlib.sha256(test.encode()).hexdigest()[:8]}"
    return test_file.parent / "r_answers" / test_file.stem / f"{name}.json"


class Answers:
    """Has `pk.r`'s calls. It replays their answers, or with `update` asks a fresh R for them.

    R remembers what it ran, so an answer's key covers the test's earlier calls as well as this
    one's code, inputs and the files that the code names for reading.
    """

    def __init__(self, path: Path, *, update: bool) -> None:
        self._path, self._session = path, RSession() if update else None
        self._key = hashlib.sha256()
        self._asked: list[dict[str, Any]] = []
        self._live: dict[int, tuple[RObject, RObject]] = {}

    def run(self, code: str, /, **values: Any) -> Any:
        return self._answer("run", code, (), values)

    def call(self, function: str | RObject, /, *arguments: Any, **keywords: Any) -> Any:
        return self._answer("call", function, arguments, keywords)

    def data(self, name: str, package: str | None = None) -> Any:
        return self._answer("data", name, (package,), {})

    def use(self, rscript: str | os.PathLike[str] | None) -> None:
        """The Rscript in which answers are renewed."""
        if self._session:
            self._session.use(rscript)

    def close(self) -> None:
        if self._session is None:
            return
        try:
            if self._asked:
                versions = self._session.run(_VERSIONS)
                kept = {"format": _VERSION, "versions": versions, "answers": self._asked}
                write_json(kept, self._path)
        finally:
            self._session.restart()

    def _answer(self, action: str, code: Any, arguments: Any, keywords: dict[str, Any]) -> Any:
        __tracebackhide__ = True
        inputs = (*arguments, *keywords.values())
        stream = next(filter(is_stream, inputs), None)
        self._add_to_key(action, code, arguments, keywords)
        live = None
        if self._session:
            method = getattr(self._session, action)
            given = [self._to_live(x) for x in (code, *arguments)]
            named = {name: self._to_live(x) for name, x in keywords.items()}
            live, answer = self._ask(self._session, lambda: method(*given, **named))
            if stream is not None:
                answer["stream"] = _packed(from_python(stream.state))
            answer = {action: str(code), "key": self._key.hexdigest()[:32], **answer}
        else:
            answer = self._kept(action, str(code))
        self._asked.append(answer)

        shared_session.last_inputs = inputs or shared_session.last_inputs
        if stream is not None:
            stream.state = _unpacked(answer["stream"]).values
        for message in answer.get("warnings", ()):
            warn(message, RWarning)
        if "error" in answer:
            raise RError(answer["error"])
        # Also when renewing, so that the test sees just what it will see in CI.
        value = to_python(_unpacked(answer["value"]))
        self._pair_with_live(value, live)
        return value

    def _add_to_key(self, action: str, code: Any, arguments: Any, keywords: dict[str, Any]) -> None:
        named = sorted(keywords)
        values: list[Any] = [action, code, *arguments, named, *(keywords[name] for name in named)]
        for value in values:
            tree = from_python(value.state if is_stream(value) else value)
            self._key.update(hashlib.sha256(_as_bytes(tree)).digest())
        first = arguments[0] if arguments and isinstance(arguments[0], str) else ""
        text = code if action == "run" else f'{code}("{first}")'
        for name in _READS.findall(str(text)):
            if os.path.isfile(name):  # noqa: PTH113 - a Path raises on text too long for a name
                # Git may check a text file out with either line ending.
                self._key.update(Path(name).read_bytes().replace(b"\r\n", b"\n"))

    def _ask(self, session: RSession, asking: Callable[[], Any]) -> tuple[Any, dict[str, Any]]:
        answer: dict[str, Any] = {}
        live = None
        with warnings.catch_warnings(record=True, action="always", category=RWarning) as caught:
            try:
                live = asking()
                answer["value"] = _packed(session.last_value())
            except RError as error:
                answer["error"] = str(error)
        if messages := [str(w.message) for w in caught or () if w.category is RWarning]:
            answer["warnings"] = messages
        return live, answer

    def _kept(self, action: str, code: str) -> dict[str, Any]:
        __tracebackhide__ = True
        try:
            kept = json.loads(self._path.read_bytes())
            answers = kept["answers"][len(self._asked) :] if kept["format"] == _VERSION else None
            if answers and answers[0]["key"] == self._key.hexdigest()[:32]:
                return dict(answers[0])
            if not answers:
                why = "is missing" if answers == [] else "was kept by another version of pykit"
            else:
                changed = "its inputs have" if answers[0].get(action) == code else "its code has"
                why = f"is stale, as {changed} changed"
        except FileNotFoundError:
            why = "is missing"
        except (ValueError, KeyError, TypeError):
            why = "is in a damaged file"
        raise AssertionError(
            f"R's answer to {code[:200]!r} {why}. Run `pytest --r-update` where R is set up, "
            f"and commit {self._path}"
        )

    def _pair_with_live(self, value: Any, live: Any) -> None:
        """An object that is passed back must be the one that R still holds."""
        if isinstance(value, RObject) and isinstance(live, RObject):
            self._live[id(value)] = (value, live)
        elif isinstance(value, dict) and isinstance(live, dict):
            self._pair_with_live(list(value.values()), list(live.values()))
        elif isinstance(value, list) and isinstance(live, list):
            for pair in zip(value, live, strict=True):
                self._pair_with_live(*pair)

    def _to_live(self, value: Any) -> Any:
        if type(value) is dict:
            return {name: self._to_live(item) for name, item in value.items()}
        if type(value) is list:
            return [self._to_live(item) for item in value]
        return self._live.get(id(value), (None, value))[1]


def _as_bytes(tree: RValue) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        write_value(tree, Path(folder, "value"))
        return Path(folder, "value").read_bytes()


def _packed(tree: RValue) -> str:
    return base64.b64encode(zlib.compress(_as_bytes(tree), 9)).decode()


def _unpacked(text: str) -> RValue:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "value").write_bytes(zlib.decompress(base64.b64decode(text)))
        return read_value(Path(folder, "value"))
