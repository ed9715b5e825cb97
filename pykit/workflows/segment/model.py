"""The saved segments: all that is needed to place a new wave."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pykit.cluster.distance.metrics import prepare
from pykit.cluster.kmedoids.native import distances_from
from pykit.core.arguments import one_of
from pykit.core.errors import InputError
from pykit.workflows.segment.codebook.coding import CODINGS, Coding
from pykit.workflows.segment.codebook.spec import Spec, check_relations, parse_spec

MODEL_FORMAT = "pykit segmentation"
# Version 2 holds a version 2 spec. Version 3 adds names, the design and rules that score.
MODEL_VERSION = 3
HOLDS_ANSWERS = (
    "holds real respondents' answers, since each segment's centre is one of them (its medoid); "
    "share it only as you would the survey"
)
NOISE = -1
SHORT_FORM = "short form"
# Rules that give each segment a score, and measure no distance.
_SCORING = ("linear", "classes")

_CELLS_A_CHUNK = 4_000_000


@dataclass(frozen=True, eq=False)
class Rule:
    """Places a row in the segment of the nearest centre.

    Centres are rows of the coded matrix or, under Gower's distance, rows of answers. Among
    equally near centres the earliest in `precedence` wins.

    A rule that scores has coefficients and a constant in place of each centre, and the highest
    score wins: "linear" in the coded matrix, or "classes" in the categories between `cuts`.
    """

    coding: Coding
    metric: str
    centres: np.ndarray
    precedence: tuple[int, ...]
    cuts: tuple[np.ndarray, ...] = ()

    def scores(self, answers: np.ndarray) -> np.ndarray:
        if self.metric == "classes":
            columns = np.nan_to_num(categories(answers, self.cuts))
        else:
            columns = self.coding.matrix(answers)
        return columns @ self.centres[:, :-1].T + self.centres[:, -1]

    def place(self, answers: np.ndarray) -> np.ndarray:
        return place_all([self], answers)[0]

    def holds_answers(self, method: str) -> bool:
        return method == "kmedoids" or self.metric == "gower"

    def to_dict(self) -> dict[str, Any]:
        return {
            "metric": self.metric,
            "coding": self.coding.to_dict(),
            "centres": self.centres.tolist(),
            "precedence": list(self.precedence),
            **({"cuts": [own.tolist() for own in self.cuts]} if self.cuts else {}),
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any], spec: Spec) -> Rule:
        coding = Coding.from_dict(data["coding"], spec)
        one_of("kind", coding.kind, CODINGS)
        metric = one_of("metric", data["metric"], ("euclidean", "gower", *_SCORING))
        centres, precedence = np.array(data["centres"], np.float64), tuple(data["precedence"])
        width = len(coding.parts) if metric == "gower" else sum(coding.widths)
        cuts = tuple(np.array(own, np.float64) for own in data.get("cuts", ()))
        if metric == "classes":
            width = sum(len(own) + 1 for own, _ in zip(cuts, coding.parts, strict=True))
        if centres.shape != (len(precedence), width + (metric in _SCORING)):
            raise ValueError("the centres do not match the variables")
        if sorted(precedence) != list(range(len(centres))):
            raise ValueError("precedence does not list each centre once")
        return cls(coding, metric, centres, precedence, cuts)


def categories(answers: np.ndarray, cuts: tuple[np.ndarray, ...]) -> np.ndarray:
    """A column of 0 and 1 for each category of each variable, with NaN for no answer."""
    blocks = []
    for column, own in zip(answers.T, cuts, strict=True):
        ones = np.searchsorted(own, column)[:, None] == np.arange(len(own) + 1)
        blocks.append(np.where(np.isnan(column)[:, None], np.nan, ones))
    return np.hstack(blocks)


def chunks(rows: int, coding: Coding) -> Iterator[slice]:
    """Slices of rows whose coded matrix is small."""
    step = _CELLS_A_CHUNK // sum(coding.widths) + 1
    return (slice(start, start + step) for start in range(0, rows, step))


def place_all(rules: list[Rule], answers: np.ndarray) -> list[np.ndarray]:
    """Each rule's segment for every row. The rules share one coding and metric."""
    coding, metric = rules[0].coding, rules[0].metric
    if metric in _SCORING:
        parts = [answers[chunk] for chunk in chunks(len(answers), coding)]
        return [np.concatenate([r.scores(part).argmax(axis=1) for part in parts]) for r in rules]
    centres = np.vstack([rule.centres[list(rule.precedence)] for rule in rules])
    firsts = np.cumsum([0, *(len(rule.centres) for rule in rules)])
    placed = [np.empty(len(answers), np.int64) for _ in rules]
    for chunk in chunks(len(answers), coding):
        # The clustering methods' own arithmetic, so that ties fall as they did in the fit.
        if metric == "gower":
            frame = coding.frame(np.vstack([centres, coding.ends, answers[chunk]]))
            space = prepare(frame, metric, column_weights=coding.priorities, undefined=True)
        else:
            space = prepare(np.vstack([centres, coding.matrix(answers[chunk])]))
        for rule, first, labels in zip(rules, firsts, placed, strict=False):
            gaps = distances_from(space, first + np.arange(len(rule.centres)))
            gaps = np.nan_to_num(gaps[:, -len(answers[chunk]) :], nan=np.inf)
            labels[chunk] = np.take(rule.precedence, gaps.argmin(axis=0))
    return placed


@dataclass(frozen=True, eq=False)
class Model:
    """`rule` makes the first layer, and `splits[s]`, where there is one, divides its segment s.

    `segments` lists each final segment's name, description, rows and weighted share, with the
    `effective_rows` behind that share. `df` are the design's degrees of freedom.
    """

    spec: Spec
    method: str
    rule: Rule | None
    splits: tuple[Rule | None, ...]
    segments: pd.DataFrame
    df: float
    synthetic: bool

    def place(self, answers: pd.DataFrame) -> np.ndarray:
        assert self.rule is not None
        parents = self.rule.place(answers[self.rule.coding.names].to_numpy())
        within = np.zeros(len(answers), np.int64)
        for parent, split in enumerate(self.splits):
            if split:
                members = parents == parent
                within[members] = split.place(answers[split.coding.names].to_numpy()[members])
        sizes = [len(split.centres) if split else 1 for split in self.splits]
        return np.cumsum([0, *sizes])[parents] + within

    def to_dict(self) -> dict[str, Any]:
        personal = self.rule and self.rule.holds_answers(self.method)
        return {
            "format": MODEL_FORMAT,
            "version": MODEL_VERSION,
            **({"privacy": f"This file {HOLDS_ANSWERS}."} if personal else {}),
            "method": self.method,
            "synthetic": self.synthetic,
            "df": self.df,
            "segments": self.segments.to_dict("records"),
            "spec": self.spec.to_dict(),
            "rule": self.rule and self.rule.to_dict(),
            "splits": [split and split.to_dict() for split in self.splits],
        }


def shares_of(labels: np.ndarray, weights: np.ndarray, k: int) -> pd.DataFrame:
    """Each segment's rows and weighted share, with any noise last."""
    order = np.array([*range(k), *[NOISE] * bool((labels == NOISE).any())])
    rows = np.bincount(labels - NOISE, minlength=k + 1)[order - NOISE]
    totals = np.bincount(labels - NOISE, weights, k + 1)[order - NOISE]
    return pd.DataFrame({"segment": order, "rows": rows, "share": totals / totals.sum()})


def needed_part(spec: Spec) -> Spec:
    """Only the variables that place, weight or reject a row. No other column's labels are kept."""
    needed = [
        v
        for v in spec.variables.values()
        if v.role == "weight"
        or (v.measured and (v.cluster or v.required or v.name in spec.margins))
        or (v.measured and v.range and v.outside == "reject")
    ]
    names = {v.name for v in needed}
    computed_from = {v.family for v in needed if v.computed}
    variables = [
        v if v.computed else replace(v, source=None)
        for v in spec.variables.values()
        if v.name in names | computed_from
    ]
    kept = spec.with_variables(variables)
    return replace(kept, resample=None, unlisted="ignore", names={}, text=None)


def model_file(path: str | os.PathLike[str]) -> Path:
    return Path(path) / "model.json" if Path(path).is_dir() else Path(path)


def read_model(path: str | os.PathLike[str]) -> Model:
    """Read model.json, or the one in a result folder."""
    file = model_file(path)
    try:
        data = json.loads(file.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read the model {file}: {error.strerror}") from None
    except ValueError:
        data = None
    if not isinstance(data, dict) or data.get("format") != MODEL_FORMAT:
        raise InputError(f"{file} is not a model.json written by pykit segment")
    if data.get("version") not in range(1, MODEL_VERSION + 1):
        raise InputError(
            f"{file} has version {data.get('version')!r}; this pykit reads 1 to {MODEL_VERSION}"
        )
    try:
        return _parse_model(data)
    except (KeyError, IndexError, TypeError, ValueError, AttributeError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{file} is damaged: {cause}") from None


def _parse_model(data: Mapping[str, Any]) -> Model:
    spec = parse_spec(data["spec"])
    check_relations(spec)
    rule = data["rule"] and Rule.from_dict(data["rule"], spec)
    splits = tuple(split and Rule.from_dict(split, spec) for split in data["splits"])
    segments = pd.DataFrame(data["segments"])
    if data["version"] < 3:
        names = [f"Segment {segment}" for segment in segments["segment"]]
        segments = segments.assign(name=names, effective_rows=data["effective_rows"])
    df = segments["rows"].sum() - 1 if data["version"] < 3 else data["df"]
    segments = segments[["segment", "rows", "share", "effective_rows", "name", "description"]]
    placed = sum(len(split.centres) if split else 1 for split in splits)
    if rule and (len(splits), placed) != (len(rule.centres), len(segments)):
        raise ValueError("the segments do not match the centres")
    return Model(
        spec,
        str(data["method"]),
        rule,
        splits,
        segments.astype({"rows": int, "share": float, "effective_rows": float, "name": str}),
        float(df),
        bool(data["synthetic"]),
    )
