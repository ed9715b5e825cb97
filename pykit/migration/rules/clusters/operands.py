"""What the rules for clustering share: telling results apart, and reading R's data arguments."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pykit.migration.record.syntax import LEFT_OUT
from pykit.migration.rules.shared.operands import is_a
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, NoRule
from pykit.migration.translate.expressions import by_rule
from pykit.migration.translate.names import base, np, pk
from pykit.migration.translate.rule import Given, rule
from pykit.migration.translate.scope import named, value


def is_nameless(result: Code) -> bool:
    """Whether its rows are known to have no names."""
    index = getattr(value(result), "index", None)
    return kinds.is_known(result) and (index is None or index.dtype.kind == "i")


def as_rows(x: Code, *, coded: bool = False) -> Code:
    """The data as pykit's methods take them. With `coded`, factors count as their codes."""
    if not kinds.is_known(x):
        return x
    if kinds.is_frame(x) and not kinds.holds(x, "biuf") and coded:
        return base.data_matrix(x)
    if kinds.is_frame(x) and not kinds.holds(x, "biuf"):
        return base.numbers_in(x)
    if not kinds.holds(x, "biuf"):
        raise NoRule("its rule covers only data that are numbers")
    # A bare vector of the right length could be taken for distances.
    return x[:, None] if kinds.is_array(x) else x


def looks_like_distances(x: Code) -> bool:
    """pykit's methods refuse such a matrix, unless they are told that it is data."""
    from pykit.cluster.distance.mistaken import is_distance_matrix

    return (kinds.is_frame(x) or kinds.is_matrix(x)) and is_distance_matrix(
        value(np.asarray(x, dtype="float"))
    )


def distances_in(x: Code) -> Code:
    """A Distance, for an argument that R reads as one whatever its class."""
    if is_a(x, "Distance") or not kinds.is_known(x):
        return x
    if kinds.is_frame(x) or kinds.is_matrix(x):
        return base.as_distance(x)
    return pk.distance(x, "precomputed")


def seen_as(names: str, kind: str, view: Callable[[Code], Code], back: Code | None = None) -> None:
    """To these functions of R's, a result of this kind is the plain value that `view` gives.

    With `back`, they give a result again, which is ``back(result, plain answer)``.
    """

    def register(name: str) -> None:
        def translation(dots: list[tuple[str | None, Code]]) -> Any:
            at = next((at for at, (_, x) in enumerate(dots) if is_a(x, kind)), None)
            if at is None:
                return None
            if back is not None:
                dots[at] = dots[at][0], named(dots[at][1], kind.lower())
            plain = [(key, view(x) if is_a(x, kind) else x) for key, x in dots]
            found = by_rule(
                name, (), [(key, LEFT_OUT if x is None else Given(x)) for key, x in plain]
            )
            return found if back is None else back(dots[at][1], found)

        rule(name, first=True)(translation)

    for name in names.split():
        register(name)
