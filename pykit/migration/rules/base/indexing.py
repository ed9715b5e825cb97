"""Taking and replacing parts."""

from __future__ import annotations

from pykit.migration.record.syntax import Syntax, word
from pykit.migration.translate.code import Code, store
from pykit.migration.translate.kinds import is_dict, is_frame
from pykit.migration.translate.rule import Effect, rule


@rule("base::$")
def part(x: Code, name: Syntax) -> Code | None:
    return x[word(name)] if is_frame(x) or is_dict(x) else None


@rule("base::$<-")
def set_part(x: Code, name: Syntax, value: Code) -> Effect | None:
    return Effect(store(x[word(name)], value)) if is_frame(x) or is_dict(x) else None
