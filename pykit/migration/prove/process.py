"""The process in which a port runs, so that it can change nothing of its caller's."""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from pykit.bridge.processes import guarded
from pykit.core.errors import EngineError, PykitError
from pykit.migration.prove.judge.confinement import confine_to

# Loaded while R is still recording.
_NEEDED = (
    "pykit.migration.prove.rounds",
    "matplotlib.pyplot",
    "scipy.stats",
    "statsmodels.formula.api",
)
_DEEPEST_CALLS = 10_000


@contextmanager
def own_process(scratch: Path, *, preload: bool = False) -> Iterator[Callable[..., Any]]:
    """Start the process now. What is yielded runs ``"module:function"`` there, once."""
    answer, log = scratch / "answer", scratch / "log"
    command = [sys.executable, "-P", "-m", __name__, str(answer), *(_NEEDED if preload else ())]
    variables = {**os.environ, "MPLBACKEND": "Agg"}
    with (
        log.open("wb") as output,
        guarded(command, variables, stdin=subprocess.PIPE, stdout=output, stderr=output) as process,
    ):

        def run(function: str, *arguments: Any) -> Any:
            process.communicate(pickle.dumps((function, arguments)))
            if not answer.exists():
                said = log.read_text(errors="replace")[-2000:]
                raise EngineError(f"the process that runs the port ended early: {said}")
            worked, result = pickle.loads(answer.read_bytes())
            if not worked:
                raise EngineError(result)
            return result

        yield run


def main(answer: str, *needed: str) -> None:
    sys.setrecursionlimit(_DEEPEST_CALLS)
    for module in needed:
        import_module(module)
    function, arguments = pickle.load(sys.stdin.buffer)
    module, _, name = function.partition(":")
    try:
        work = getattr(import_module(module), name)
        confine_to(Path(answer).parent)
        result = True, work(*arguments)
    except Exception as error:
        result = False, str(error) if isinstance(error, PykitError) else traceback.format_exc()
    Path(answer).write_bytes(pickle.dumps(result))


if __name__ == "__main__":
    main(*sys.argv[1:])
