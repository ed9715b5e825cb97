"""Statements that do not take part in the analysis, and those whose results never repeat."""

from __future__ import annotations

from pykit.migration.piece import Piece
from pykit.migration.record.recording import Effects, Statement
from pykit.migration.record.syntax import Call, Name, Syntax, assigned_in, is_call, walk, word

_PACKAGES = {"library", "require", "requireNamespace", "install.packages", "p_load"}
_NO_EFFECT = {
    *("setwd", "View", "view", "?", "help", "rm", "remove", "gc", "flush.console"),
    *("sessionInfo", "ls", "citation", "packageVersion", "warnings", "traceback"),
}
# What may surround them, as in ``if (!require(x)) install.packages("x")``.
_AROUND = {
    *("{", "(", "if", "for", "!", "c", "%in%", "[", "length", "rownames", "lapply", "sapply"),
    *("invisible", "suppressMessages", "suppressWarnings", "suppressPackageStartupMessages"),
    *(
        "installed.packages",
        "getwd",
        "dirname",
        "$",
        "getActiveDocumentContext",
        "getSourceEditorContext",
    ),
}
# They change only the layout of what R prints. `digits` and `scipen` also change `cat`.
_PRINT_OPTIONS = {"width", "max.print", "warn", "error", "show.signif.stars", "repos", "encoding"}
_PRINT_OPTION_FAMILIES = ("repr.", "tibble.", "pillar.", "knitr.", "dplyr.", "readr.")
# Settings that R must have too, if any later statement is left to it.
_SETTINGS = {
    *("options", "par", "layout", "palette", "theme_set", "theme_update", "spatstat.options"),
    *("Sys.setenv", "Sys.setlocale"),
}
# What these return is of no interest, though R prints it.
_UNSHOWN = (
    "dev.off",
    "dev.set",
    "dev.new",
    "dev.copy",
    "dev.print",
    "dev.copy2pdf",
    "graphics.off",
    "Sys.setlocale",
)
# These print an account of the file that they read.
_CHATTY = {"st_read"}
_VARYING = {
    *("Sys.time", "Sys.Date", "date", "system.time", "proc.time", "now", "today", "tempfile"),
    *("tempdir", "normalizePath", "file.info", "Sys.getpid", "tic", "toc"),
    *("microbenchmark", "ls", "sessionInfo", "search", "gc", "object.size"),
}


def called_in(syntax: Syntax) -> set[str]:
    return {part.name for part in walk(syntax) if isinstance(part, Call) and part.name}


def is_dropped(statement: Statement, expected: Effects, own: set[str]) -> bool:
    """`own` are the script's own functions, which may have any of these names."""
    if statement.sources:
        return True
    if statement.moves_to or expected.written or expected.sheets or expected.stream:
        return False
    counters = assigned_in(statement.syntax, ("for",))
    leaves_a_value = statement.effects.assigned.keys() - counters
    return only_keeps_house(statement.syntax) and not (
        leaves_a_value or called_in(statement.syntax) & own
    )


def only_keeps_house(syntax: Syntax) -> bool:
    if isinstance(syntax, Call) and syntax.name == "options":
        names = [name or "" for name, _ in syntax.arguments]
        return all(n in _PRINT_OPTIONS or n.startswith(_PRINT_OPTION_FAMILIES) for n in names)
    if _sets_chunk_options(syntax) or is_call(syntax, "View", "view", "?", "help", "setwd", "rm"):
        return True
    called = called_in(syntax)
    if is_call(syntax, "lapply", "sapply", "invisible"):
        called |= {part.name for part in walk(syntax) if isinstance(part, Name)} & _PACKAGES
    idle = called & (_PACKAGES | _NO_EFFECT)
    return bool(idle) and called - idle <= _AROUND


def _sets_chunk_options(syntax: Syntax) -> bool:
    if not (isinstance(syntax, Call) and is_call(syntax.function, "$")):
        return False
    owner = syntax.function.operands[0]  # type: ignore[attr-defined]
    return Call(owner, ()).name in ("opts_chunk", "opts_knit")


def replay_of(statement: Statement) -> str | None:
    """What R must run in its place, if it is not run in R itself."""
    syntax = statement.syntax
    if is_call(syntax, "library") and "character.only" not in statement.text:
        return statement.text if statement.attaches else None
    if is_call(syntax, "<-", "="):
        syntax = syntax.operands[1]  # type: ignore[attr-defined]
    if is_call(syntax, "par", "layout", "dev.off") and statement.effects.sheets:
        return None  # it bears on one page or file, which is all drawn by one side
    if is_call(syntax, "dev.off", "graphics.off"):
        return "graphics.off()"
    if is_call(syntax, *_SETTINGS) and "error" not in dict(syntax.arguments):  # type: ignore[attr-defined]
        return statement.text
    return "\n".join(f"library({package})" for package in statement.attaches) or None


def options_set(syntax: Syntax) -> dict[str, Syntax]:
    calls = (part for part in walk(syntax) if isinstance(part, Call) and part.name == "options")
    return {name: given for one in calls for name, given in one.arguments if name}


def given_contrasts(syntax: Syntax) -> set[str]:
    """The factors that ``contrasts(x) <-`` codes, which a Categorical cannot keep."""
    calls = (part for part in walk(syntax) if isinstance(part, Call))
    targets = (part.operands[0] for part in calls if part.name in ("<-", "=", "<<-"))
    factors = [one.operands[0] for one in targets if is_call(one, "contrasts")]  # type: ignore[attr-defined]
    names = (word(one.operands[-1] if isinstance(one, Call) else one) for one in factors)
    return set(filter(None, names))


def may_set_last_plot(piece: Piece) -> bool:
    """Making, adding to or showing a plot makes it ggplot2's last."""
    if is_call(piece.statement.syntax, "ggsave"):
        return False
    own = called_in(piece.statement.syntax)
    makers = piece.reads.values() if "+" in own or piece.statement.effects.sheets else ()
    return "ggplot" in own.union(*(called_in(maker.statement.syntax) for maker in makers))


def shows_nothing(statement: Statement) -> bool:
    called = called_in(statement.syntax)
    only_chatter = called & _CHATTY and not (statement.effects.shown or "cat" in called)
    return is_call(statement.syntax, *_UNSHOWN) or bool(only_chatter)


def varies(syntax: Syntax) -> bool:
    return bool(called_in(syntax) & _VARYING)


def removed(syntax: Syntax, variables: set[str]) -> set[str]:
    """Those of `variables` that ``rm`` takes away, so that they hide no attached column."""
    if not (isinstance(syntax, Call) and syntax.name in ("rm", "remove")):
        return set()
    if any(is_call(item, "ls") for item in syntax.operands):
        return set(variables)
    return variables & {item.name for item in syntax.operands if isinstance(item, Name)}
