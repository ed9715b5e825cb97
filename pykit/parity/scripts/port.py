"""The process in which a port runs. It is judged there too, as its values may not pickle."""

from __future__ import annotations

import ast
import json
import pickle
import sys
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any

from pykit.bridge.session.session import r as session
from pykit.parity.scripts.judging import Judgement
from pykit.parity.scripts.r_side import Job, RRun, ScriptFailed, find_r, run_r
from pykit.parity.scripts.running import Copies, states, written

_LOCALS = "__locals_of_main__"


def run_port(path: Path, arguments: list[str]) -> dict[str, Any]:
    """Run it as Python would, and return its variables with those of its `main()`."""
    tree = ast.parse(path.read_bytes(), path)
    for node in tree.body:
        if isinstance(node, ast.FunctionDef) and node.name == "main":
            keep = ast.parse(f"{_LOCALS}.update(__import__('builtins').locals())").body
            node.body = [ast.copy_location(ast.Try(node.body, [], [], keep), node)]
    module = sys.modules["__main__"] = ModuleType("__main__")
    variables = vars(module)
    variables.update({"__file__": str(path), _LOCALS: {}})
    sys.argv, sys.path[:0] = [str(path), *arguments], [str(path.parent)]
    try:
        exec(compile(tree, path, "exec", dont_inherit=True), variables)
    except SystemExit as ending:
        if ending.code:
            raise
    found = {**variables, **variables[_LOCALS]}
    for value in found.values():
        if hasattr(type(value), "flush") and getattr(value, "closed", True) is False:
            value.flush()  # a file that the port left open
    return found


class Streams:
    """Watches where the port's `RandomStream` starts.

    A script with no seed may start from any state, so R from that one is a true run of it.
    """

    def __init__(self) -> None:
        from pykit.core.random.stream import RandomStream

        self._starts: list[list[int]] = []
        self._unseeded = 0
        make, restore = RandomStream.__init__, RandomStream.from_state

        def made(stream: Any, seed: int | None = None, **options: Any) -> None:
            make(stream, seed, **options)
            self._starts.append(stream.state)
            self._unseeded += seed is None

        def restored(state: Any) -> Any:
            stream = restore(state)
            self._starts[-1] = stream.state
            return stream

        RandomStream.__init__ = made  # type: ignore[method-assign, assignment]
        RandomStream.from_state = staticmethod(restored)  # type: ignore[method-assign]

    @property
    def start(self) -> list[int] | None:
        """None if there is no stream, or several that have nothing to do with each other."""
        return self._starts[0] if self._starts and self._unseeded <= 1 else None


def judge_port(job: Job, r: RRun, copies: Copies) -> dict[str, Any]:
    port, folder, program = copies.place(job.port), copies.place(job.folder), find_r(job.rscript)
    session.use(job.rscript)
    streams = Streams() if r.facts["unseeded_line"] else None
    before = states(copies.root)
    try:
        namespace = run_port(port, job.arguments)
    except Exception as error:
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == str(port)]
        where = f"line {frames[-1].lineno}: " if frames else ""
        traceback.print_exc()
        return {"failure": f"{job.port.name} failed: {where}{type(error).__name__}: {error}"}
    (job.scratch / "ran").touch()
    files = written(copies.root, before, folder, port.parent)

    state = streams.start if streams else None
    try:
        if state:
            r = run_r(job, program, state)
        judged = Judgement(job, r).of(namespace, files)
        if judged.differs and (r.unsteady or (streams and not state)):
            # What a second run changes is chance or the clock, however the script came by it.
            again = run_r(job, program, state)
            judged = Judgement(job, r, again).of(namespace, files)
    except ScriptFailed as failed:
        return {"failure": failed.args[0]}
    return {**judged.entries(), "shared_stream": bool(state)}


if __name__ == "__main__":
    given = pickle.loads(Path(sys.argv[1]).read_bytes())
    (given[0].scratch / "judged.json").write_text(json.dumps(judge_port(*given)))
