"""The R engine of the survey estimates: the survey package on the same design."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from pykit.bridge.engines import r_engine
from pykit.bridge.worker.client import RScript
from pykit.core.method import Engine, Method, library_engine
from pykit.survey.design.design import SurveyDesign


def survey_method(name: str, native: Callable[..., Any], r_function: str) -> Method:
    """Both engines take a design and a dict of arguments, and give a dict of arrays."""

    def natively(design: SurveyDesign, arguments: dict[str, Any]) -> Any:
        return native(design, **arguments)

    return Method(name, library_engine("native", natively, "numpy"), _engine(r_function))


def _engine(function: str) -> Engine:
    def run(design: SurveyDesign, arguments: dict[str, Any]) -> Any:
        with np.errstate(divide="ignore"):
            stages = [
                {
                    "units": s.units,
                    "strata": s.strata,
                    "size": (s.sampled / (1 - s.unsampled))[s.strata],
                }
                for s in design.stages
            ]
        recipe = {"stages": stages, "weights": design.first_weights, "lonely": design.lonely}
        recipe["steps"] = [step.recipe for step in design.adjustments]
        return RScript("survey/survey").call(
            "on_design", recipe=recipe, name=function, arguments=arguments
        )

    return r_engine(run, "survey", refuses=_refuses)


def _refuses(design: SurveyDesign, arguments: dict[str, Any]) -> str | None:
    kinds = [step.recipe["kind"] for step in design.adjustments]
    if "subset" in kinds and set(kinds[kinds.index("subset") :]) != {"subset"}:
        return "the weights were adjusted after a subset"
    if any(not np.all(step.recipe.get("codes", 1)) for step in design.adjustments):
        return "the survey package takes no missing answer in a margin"
    return None
