"""The migration table's entries for raking."""

from __future__ import annotations

import re
from typing import Any

import pandas as pd

from pykit.migration import converters as c
from pykit.migration.rvalue import RValue, Unsupported
from pykit.migration.terms import fingerprint
from pykit.migration.twin import Draft, NoEffect, Twin, Within


def _targets(margin: RValue, names: list[str]) -> dict[Any, Any]:
    if margin.inherits("data.frame"):
        cells = list(zip(*(c.as_labels(margin[name]) for name in names), strict=True))
        others = [name for name in margin.names() if name not in names]
        counts = margin["Freq" if "Freq" in others else others[0]].numbers()
    else:
        axes = margin.attribute("dimnames")
        levels = [axis.strings() for axis in axes.elements()]
        index = pd.MultiIndex.from_product(levels, names=axes.names()).reorder_levels(names)
        cells, counts = list(index), margin.numbers().ravel()
    keys = [cell if len(names) > 1 else cell[0] for cell in cells]
    return dict(zip(keys, map(c.plain, counts), strict=True))


def _finish_rake(draft: Draft) -> None:
    design, populations = draft.supplied["design"], draft.supplied["population.margins"]
    if not design.value.inherits("survey.design2"):
        raise Unsupported(f"`design` is a {design.value.kind}; pykit has no replicate weights")
    variables, margins = design.value["variables"], {}
    used: dict[str, pd.Categorical] = {}
    formulas = draft.supplied["sample.margins"].value.elements()
    for formula, margin in zip(formulas, populations.value.elements(), strict=True):
        names = [name.strip(" `") for name in re.split(r"[~+]", formula.text or "")[1:]]
        if not names or not set(names) <= set(variables.names()):
            raise Unsupported(f"the margin `{formula.text}` is not a sum of the design's columns")
        margins[names[0] if len(names) == 1 else tuple(names)] = _targets(margin, names)
        used |= {name: c.as_labels(variables[name]) for name in names}
    weights = 1 / design.value["prob"].numbers()
    frame = pd.DataFrame(used)

    def control(name: str, default: int) -> int | float:
        value = draft.get("control", lambda argument: argument.value[name])
        return default if value is None or value.is_null else c.scalar(value)

    draft.options.update(
        frame=design.saved(frame, key=fingerprint(frame, list(used))),
        margins=populations.constant(margins),
        weights=design.saved(weights, name="design_weights"),
        units="counts",
        max_iter=control("maxit", 10),
        epsilon=control("epsilon", 1),
    )


SURVEY_TWINS = (
    Twin(
        "survey::rake",
        "pk.rake",
        {
            "design": Within("frame, weights"),
            "sample.margins": Within("margins"),
            "population.margins": Within("margins"),
            "control": Within("max_iter, epsilon"),
            "compress": NoEffect(),
        },
        lambda call: {"weights": 1 / call.result["prob"].numbers()},
        positional=2,
        finish=_finish_rake,
        defaults='units="counts", max_iter=10, epsilon=1',
    ),
)
