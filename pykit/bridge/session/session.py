"""Calling any R from Python."""

from __future__ import annotations

import os
import sys
import weakref
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pykit.bridge.environment import Reference, install_command, user_reference
from pykit.bridge.session.pages import Pages
from pykit.bridge.worker.client import Connection, Worker, lasting
from pykit.core.errors import EngineCrashed, EngineTimeout, InputError, RError, RWarning
from pykit.core.notices import warn

# Values need pandas, which is imported only at the first call, so that `prepare` is early.
if TYPE_CHECKING:
    from pykit.bridge.values import RObject, RValue


class RSession:
    """R, for any code and any function. `pk.r` is the session that a program normally needs.

    R starts at the first call and keeps its variables, packages and graphics device from then
    on. It works in Python's current folder. It is not the R of pykit's own methods, which
    nothing done here can disturb.

    Notes
    -----
    ``pk.RSession()`` makes a further session, apart from `pk.r`. Some conversions need care:

    - NaN in a pandas column is NA. In a NumPy array it stays NaN, and R's NA survives the trip
      back.
    - An index of whole numbers holds positions, so such a Series crosses without names. An index
      that cannot be row names, such as a MultiIndex, becomes columns.
    - Integers past 2³¹ cross as doubles, and those past 2⁵³ are refused.
    - Dates arrive in seconds, and times in microseconds with their zone. Times with no zone go as
      UTC, and in a frame come back without one.
    - A value that pykit's type cannot hold, such as a mask window, stays a `Handle`.

    Examples
    --------
    >>> import pykit as pk
    >>> cars = pk.r.data("cars")
    >>> pk.r.run("fit <- lm(dist ~ speed, d); coef(fit)", d=cars).round(2).to_dict()
    {'(Intercept)': -17.58, 'speed': 3.93}
    >>> round(pk.r.call("t.test", [1, 2, 4], [3, 5, 9], var_equal=True)["p.value"], 4)
    0.1662
    """

    def __init__(self) -> None:
        self._rscript: Path | None = None
        self._connection = lasting(Connection(lambda: user_reference(self._rscript)))
        # `compare` tests its hints on these.
        self.last_inputs: tuple[Any, ...] = ()
        self._pages = Pages()
        self._released: weakref.WeakKeyDictionary[Worker, list[int]] = weakref.WeakKeyDictionary()

    def run(self, code: str, /, **values: Any) -> Any:
        """Run R code as a script would, and return its last value without printing it.

        `values` become R variables and stay; ``my_data=`` is ``my.data`` if the code spells it so.
        A `RandomStream` among them is R's random stream for this call, and comes back advanced.
        """
        return self._run(code, values)

    def run_cell(self, code: str, values: Mapping[str, Any], *, inline: bool = False) -> None:
        """Run R code and print every visible value, as ``%%R`` does. `inline` displays plots."""
        self._run(code, values, print_last=True, inline=inline)

    def call(self, function: str | RObject, /, *arguments: Any, **keywords: Any) -> Any:
        """Call an R function: ``"name"``, ``"package::name"`` or one that R returned.

        ``var_equal=`` is ``var.equal`` and ``lambda_=`` is ``lambda``, where R spells them so.
        A model's formula may be text. A `RandomStream` is taken as by `run`.
        """
        from pykit.bridge.session.handles import Items
        from pykit.bridge.values import RObject

        if not (isinstance(function, RObject) or (isinstance(function, str) and function)):
            raise InputError(f"function must be the name of an R function, got {function!r}")
        self.last_inputs = (*arguments, *keywords.values())
        request = {
            "called": function,
            "arguments": Items(value for value in arguments if not is_stream(value)),
            "keywords": _without_streams(keywords),
        }
        return self._ask("call", request, stream=_stream_among(*arguments, *keywords.values()))

    def data(self, name: str, package: str | None = None) -> Any:
        """One of R's data sets, from `package` or else from those that are attached."""
        return self._ask("data", {"name": _text("name", name), "package": package})

    def variable(self, name: str) -> Any:
        """The value of one of R's global variables. ``"a_b"`` also finds ``a.b``."""
        return self._ask("variable", {"name": _text("name", name)})

    def last_value(self) -> RValue:
        """The value of the last `run`, `call` or `data` as a whole tree, which can be stored."""
        return self._ask("last", {}, whole=True)

    def use(self, rscript: str | os.PathLike[str] | None) -> None:
        """From now on run in this Rscript, with its own libraries. None returns to pykit's R.

        It needs R 4.0 or later and no package. A change of R starts a fresh session.
        """
        reference = None if rscript is None else user_reference(rscript)
        chosen = reference.rscript if reference else None
        if chosen != self._rscript:
            self._rscript = chosen
            self.restart()

    def prepare(self, *packages: str) -> None:
        """Have R start and load `packages` while Python goes on, unless it is already running.

        It attaches none of them, and leaves any fault for the first call to report.
        """
        self._connection.start_early([_text("a package", name) for name in packages], "session")

    def restart(self) -> None:
        """End this R, with its variables and handles. The next call starts a fresh one."""
        self._connection.close()
        self.last_inputs = ()

    def __repr__(self) -> str:
        return f"<R session in {self._rscript or 'the reference R'}>"

    def _run(
        self, code: str, values: Mapping[str, Any], print_last: bool = False, inline: bool = False
    ) -> Any:
        self.last_inputs = tuple(values.values()) or self.last_inputs
        request = {
            "code": _text("code", code),
            "values": _without_streams(values),
            "print_last": print_last,
        }
        return self._ask("run", request, stream=_stream_among(*values.values()), inline=inline)

    def _ask(
        self,
        action: str,
        arguments: dict[str, Any],
        *,
        stream: Any = None,
        whole: bool = False,
        inline: bool = False,
    ) -> Any:
        """Run one of the `actions` in ``r_scripts/bridge/session.R``."""
        from pykit.bridge.session.handles import received, sendable
        from pykit.bridge.values.to_r import from_python
        from pykit.bridge.values.tree import RValue, named_list, numbers

        with self._connection.turn() as worker:
            released = self._released.setdefault(worker, [])
            request = {
                "action": from_python(action),
                "arguments": named_list(
                    {name: sendable(value, worker) for name, value in arguments.items()}
                ),
                "folder": from_python(Path.cwd()),
                "seed": RValue("NULL") if stream is None else numbers(stream.state, "integer"),
                "whole": from_python(whole),
                "released": numbers([released.pop() for _ in range(len(released))]),
            }
            try:
                reply = worker.ask_r("session", named_list(request))
            except (KeyboardInterrupt, EngineCrashed, EngineTimeout) as error:
                error.add_note("R's variables and handles are gone with it.")
                raise
            self._pages.show(reply["pages"].values or (), inline=inline)
        if stream is not None and reply["seed"].type != "NULL":
            stream.state = reply["seed"].values
        for message in reply["warnings"].values:
            warn(message, RWarning)
        if "error" in reply:
            advice = _how_to_add(reply["lacking"].values, worker.reference)
            raise RError(f"R: {reply['error'].values[0]}{advice}")
        return reply["value"] if whole else received(reply["value"], worker, self._ask, released)


def _text(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise InputError(f"{name} must be text, got a {type(value).__name__}")
    return value


def is_stream(value: Any) -> bool:
    # Importing the class would load numba, and nobody holds a stream who has not done so.
    module = sys.modules.get("pykit.core.random.stream")
    return module is not None and isinstance(value, module.RandomStream)


def _without_streams(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if not is_stream(value)}


def _stream_among(*values: Any) -> Any:
    streams = [value for value in values if is_stream(value)]
    if len(streams) > 1:
        raise InputError(f"R draws from one RandomStream at a time, got {len(streams)}")
    return streams[0] if streams else None


def _how_to_add(packages: list[str], reference: Reference) -> str:
    if not packages:
        return ""
    command = install_command(packages, private=reference.private)
    return f". Add {'it' if len(packages) == 1 else 'what the code needs'} with `{command}`"


r = RSession()
