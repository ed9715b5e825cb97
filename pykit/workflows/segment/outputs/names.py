"""What the segments are called, and long questions in few words."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

import pandas as pd

from pykit.core.errors import InputError
from pykit.report.words import shortened
from pykit.workflows.segment.codebook.ordering import is_stock_wording
from pykit.workflows.segment.codebook.privacy import RARE
from pykit.workflows.segment.codebook.spec import TICKS, Spec, folded
from pykit.workflows.segment.model import NOISE
from pykit.workflows.segment.outputs.portraits import traits

_LONGEST_NAME, _LONGEST_PART, _LONGEST_QUESTION = 40, 24, 40
_BARE_ANSWERS = {"yes", "no", "true", "false", "none", "other", RARE, *map(folded, TICKS)}


def segment_names(spec: Spec, contrasts: pd.DataFrame, k: int) -> dict[int, str]:
    """The spec's names, and for the other segments their one or two strongest traits."""
    made = [variable.name for variable in spec.clustering]
    short, words = short_questions(made, _LONGEST_PART), {s: list[str]() for s in range(k)}
    own = contrasts[contrasts["variable"].isin(made) & (contrasts["segment"] != NOISE)]
    for trait in traits(spec, own, 2).to_dict("records"):
        words[trait["segment"]].append(_phrase(spec, trait, short[trait["variable"]]))
    names = {}
    for segment, phrases in words.items():
        name = ", ".join(phrases) or "like the whole"
        name = name if len(name) <= _LONGEST_NAME else phrases[0]
        names[segment] = name[0].upper() + name[1:]
    return {**renamed(names, spec), NOISE: "Noise"}


def renamed(names: dict[int, str], spec: Spec) -> dict[int, str]:
    """With the spec's names in place. Any other that would repeat gets its segment's number."""
    check_names(spec, len(names))
    uses = Counter({**names, **spec.names}.values())
    return {
        segment: spec.names.get(segment) or (f"{name} ({segment})" if uses[name] > 1 else name)
        for segment, name in names.items()
    }


def check_names(spec: Spec, k: int) -> None:
    if spec.names and max(spec.names) >= k:
        raise InputError(
            f"the spec names segment {max(spec.names)}, but the segments are 0 to {k - 1}; ask "
            "for the k of the run that you named, or change [names]"
        )


def short_questions(questions: Iterable[str], longest: int = _LONGEST_QUESTION) -> dict[str, str]:
    """Each question in about `longest` characters, and still unlike the others.

    The items of a grid share their opening, so it is that which is cut.
    """
    ordered, short = sorted(set(questions)), {}
    for at, question in enumerate(ordered):
        if len(question) <= longest:
            short[question] = question
            continue
        beside = ordered[max(at - 1, 0) : at] + ordered[at + 1 : at + 2]
        shared = max((_shared_start(question, x) for x in beside), default=0)
        if shared < longest // 2:
            short[question] = shortened(question, longest)
        else:
            start = question.rfind(" ", 0, shared) + 1 or shared
            short[question] = "…" + shortened(question[start:], longest - 1)
    uses, seen = Counter(short.values()), Counter[str]()
    for question, text in short.items():
        if uses[text] > 1 and text != question:
            seen[text] += 1
            short[question] = f"{text} #{seen[text]}"
    return short


def in_short(text: str, short: dict[str, str]) -> str:
    """`text` with each long question in it shortened."""
    for question in sorted((q for q in short if short[q] != q and q in text), key=len)[::-1]:
        text = text.replace(question, short[question])
    return text


def _shared_start(one: str, other: str) -> int:
    unlike = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(unlike, min(len(one), len(other)))


def _phrase(spec: Spec, trait: dict[Any, Any], question: str) -> str:
    variable, answer = spec.variables[trait["variable"]], trait["answer"]
    question = question.replace("_", " ")
    if trait["measure"] == "mean":
        return f"{'high' if trait['effect'] > 0 else 'low'} {question}"
    if variable.option:
        return f"{'not ' * (answer == TICKS[0])}{shortened(variable.option, _LONGEST_PART)}"
    sharing = sum(answer in other.levels for other in spec.clustering)
    speaks = (
        variable.role == "nominal"
        and sharing == 1
        and re.search(r"[^\W\d_]{3}", answer)
        and folded(answer) not in _BARE_ANSWERS
        and not is_stock_wording(answer)
    )
    answer = shortened(answer, _LONGEST_PART)
    return answer if speaks else f"{question}: {answer}"
