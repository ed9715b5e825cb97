"""``%%R`` and ``%R`` for IPython and Jupyter, which ``%load_ext pykit`` adds."""

from __future__ import annotations

from typing import Any

from IPython.core.error import UsageError
from IPython.core.magic import Magics, cell_magic, line_magic, magics_class, no_var_expand
from IPython.core.magic_arguments import argument, magic_arguments, parse_argstring
from IPython.terminal.interactiveshell import TerminalInteractiveShell

from pykit.bridge.session.session import r


@magics_class
class RMagics(Magics):
    @magic_arguments(name="%R")
    @argument("-i", "--input", nargs="+", action="extend", default=[], help="names to copy into R")
    @argument("-o", "--output", nargs="+", action="extend", default=[], help="names to copy back")
    @no_var_expand
    @cell_magic("R")  # type: ignore[arg-type]
    def cell(self, line: str, code: str) -> None:
        """Run the cell in `pk.r`, showing what it prints and draws."""
        assert self.shell is not None
        options, variables = parse_argstring(self.cell, line), self.shell.user_ns
        inputs = _names(options.input)
        if unknown := [name for name in inputs if name not in variables]:
            raise UsageError(f"-i names {', '.join(unknown)}, which Python does not have")
        inline = not isinstance(self.shell, TerminalInteractiveShell)
        r.run_cell(code, {name: variables[name] for name in inputs}, inline=inline)
        for name in _names(options.output):
            variables[name.replace(".", "_")] = r.variable(name)

    @no_var_expand
    @line_magic("R")  # type: ignore[arg-type]
    def line(self, code: str) -> Any:
        """The value of a line of R."""
        return r.run(code)


def _names(words: list[str]) -> list[str]:
    return [name for word in words for name in word.split(",") if name]
