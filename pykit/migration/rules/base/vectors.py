"""Making vectors."""

from __future__ import annotations

from pykit.migration.translate.code import Code, plus
from pykit.migration.translate.kinds import is_scalar
from pykit.migration.translate.names import np
from pykit.migration.translate.rule import rule


@rule("base::c")
def combine(*values: Code) -> Code | None:
    return np.array(list(values)) if values and all(map(is_scalar, values)) else None


@rule("base:::")
def colon(from_: Code, to: Code) -> Code:
    return np.arange(from_, plus(to, 1))
