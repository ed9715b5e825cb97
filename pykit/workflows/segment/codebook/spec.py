"""The spec: what each column of a survey means, and the market that the sample stands for."""

from __future__ import annotations

import difflib
import itertools
import json
import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from pykit.core.arguments import one_of, positive, whole
from pykit.core.errors import InputError
from pykit.io.columns import find_column, listed
from pykit.io.values import fold_label

# Each version holds the earlier ones. 2 added multiple and rare answers, and 3 design and names.
SPEC_VERSION = 3
DESIGN = ("weight", "strata", "psu", "id")
MEASURES = ("numeric", "ordinal", "nominal")
TICKS = ("Not ticked", "Ticked")
ROLES = (*MEASURES, "multiple", "weight", "identifier", "text", "ignore")
MAX_LEVELS = 500
MAX_RESAMPLED_ROWS = 20_000_000
DEFAULT_TIERS = {1: 1.0, 2: 0.5}


@dataclass(frozen=True)
class Variable:
    """A column, or a band or an option derived from one.

    A `role` of None is still to be inferred or, if there are `readings`, in doubt. Each reading
    is a line for the spec, and when to choose it.
    """

    name: str
    role: str | None = None
    cluster: bool = True
    tier: int | None = None
    weight: float = 1.0
    levels: tuple[str, ...] = ()
    aliases: Mapping[str, str] = field(default_factory=dict)
    missing: tuple[str, ...] = ()
    blank: str | None = None
    range: tuple[float, float] | None = None
    outside: str = "reject"
    cap: tuple[float, float] | None = None
    required: bool = False
    source: str | None = None
    breaks: tuple[float, ...] = ()
    year: int | None = None
    separator: str = ""
    option: str | None = None
    reason: str = field(default="", compare=False)
    readings: tuple[tuple[str, str], ...] = field(default=(), compare=False)

    @property
    def computed(self) -> bool:
        return bool(self.breaks or self.option)

    @property
    def doubt(self) -> str:
        """What is in doubt, and the lines that settle it."""
        key = (
            self.name
            if re.fullmatch(r"[\w-]+", self.name, re.ASCII)
            else json.dumps(self.name, ensure_ascii=False)
        )
        choices = ", or ".join(" ".join(reading) for reading in self.readings)
        return f"{self.reason}. In the spec, under [variables.{key}], put {choices}"

    @property
    def measured(self) -> bool:
        return self.role in MEASURES

    @property
    def clusters(self) -> bool:
        return self.measured and self.cluster

    @property
    def family(self) -> str:
        """The name that a variable has in common with its derivatives."""
        return self.source or self.name

    @property
    def question(self) -> str:
        """The column that a survey must have for this variable."""
        return self.family if self.computed else self.name

    def to_dict(self) -> dict[str, Any]:
        """The keys that differ from their defaults, as plain values."""
        blank = Variable(self.name)
        values = {f.name: getattr(self, f.name) for f in fields(self) if f.compare}
        return {
            key: list(value) if isinstance(value, tuple) else value
            for key, value in values.items()
            if value != getattr(blank, key)
        }


@dataclass(frozen=True)
class Spec:
    """`text` is the file that it was read from, if any, kept to be written back unchanged."""

    variables: Mapping[str, Variable] = field(default_factory=dict)
    tiers: Mapping[int, float] = field(default_factory=lambda: dict(DEFAULT_TIERS))
    margins: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    resample: int | None = None
    trim: tuple[float, float] | None = None
    unlisted: str = "infer"
    design: Mapping[str, str] = field(default_factory=dict)
    names: Mapping[int, str] = field(default_factory=dict)
    text: str | None = field(default=None, compare=False)

    @property
    def measured(self) -> list[Variable]:
        return [variable for variable in self.variables.values() if variable.measured]

    @property
    def clustering(self) -> list[Variable]:
        return [variable for variable in self.variables.values() if variable.clusters]

    def tier_of(self, variable: Variable) -> int:
        return variable.tier or self.variables[variable.family].tier or 1

    def priorities(self, variables: list[Variable]) -> list[float]:
        """Each variable's weight in the distance. A family divides its source's among itself."""
        families = [variable.family for variable in variables]
        return [
            self.tiers[self.tier_of(variable)]
            * variable.weight
            * (self.variables[variable.source].weight if variable.source else 1.0)
            / families.count(variable.family)
            for variable in variables
        ]

    def with_variables(self, variables: Collection[Variable]) -> Spec:
        return replace(self, variables={variable.name: variable for variable in variables})

    def to_dict(self) -> dict[str, Any]:
        adjustment = {"resample": self.resample, "trim": self.trim and list(self.trim)}
        return {
            "version": SPEC_VERSION,
            "unlisted": self.unlisted,
            "tiers": {str(tier): weight for tier, weight in self.tiers.items()},
            "variables": {name: variable.to_dict() for name, variable in self.variables.items()},
            "margins": {name: dict(shares) for name, shares in self.margins.items()},
            "adjustment": {key: value for key, value in adjustment.items() if value},
            "design": dict(self.design),
            "names": {str(segment): name for segment, name in self.names.items()},
        }


def label_of(value: Any) -> str:
    """An answer as text, so that 1, 1.0 and "1" are one label."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        value = int(value)
    return " ".join(str(value).split())


def folded(label: Any) -> str:
    return fold_label(label_of(label))


def label_counts(column: pd.Series) -> pd.Series:
    """How many gave each label, commonest first."""
    return merged_spellings(column.value_counts())


def merged_spellings(counts: pd.Series) -> pd.Series:
    """Add up the labels that differ only in case or spaces, under the commonest spelling."""
    spellings: dict[str, str] = {}
    totals: Counter[str] = Counter()
    for label, count in counts[counts > 0].sort_values(ascending=False, kind="stable").items():
        totals[spellings.setdefault(folded(label), label_of(label))] += count
    labels = [label for label, _ in totals.most_common() if label]
    return pd.Series([totals[label] for label in labels], pd.Index(labels, dtype=object), int)


def suggestion(name: str, known: Collection[str]) -> str:
    """The end of a message about a name that is not among `known`."""
    if close := difflib.get_close_matches(name, list(known), n=1):
        return f"did you mean {close[0]!r}?"
    return f"expected one of {listing(known, 20)}"


def header_for(table: pd.DataFrame, name: str) -> str | None:
    try:
        return name if name in table.columns else find_column(table.columns, name)
    except InputError:
        return None


def listing(labels: Collection[str], most: int = 5) -> str:
    return listed((label[:60] for label in labels), most)


def parse_spec(data: Mapping[str, Any], text: str | None = None) -> Spec:
    """Check a spec's keys and types. Every message says where the fault is."""
    top = ("version", "unlisted", "tiers", "variables", "margins", "adjustment", "design", "names")
    _table("the spec", data, top)
    if (version := data.get("version", SPEC_VERSION)) not in range(1, SPEC_VERSION + 1):
        raise InputError(f"the spec has version {version!r}; this pykit reads 1 to {SPEC_VERSION}")
    adjustment = _table("adjustment", data.get("adjustment", {}), ("resample", "trim"))
    size, trim = adjustment.get("resample"), adjustment.get("trim")
    if size is not None:
        size = whole("adjustment.resample", size, minimum=2, maximum=MAX_RESAMPLED_ROWS)
    tiers = dict(DEFAULT_TIERS)
    for key, weight in _table("tiers", data.get("tiers", {})).items():
        tier = whole("each key of tiers", int(key) if str(key).isdecimal() else key)
        tiers[tier] = positive(f"tiers.{key}", weight)
    return Spec(
        variables={
            str(name): _variable(str(name), entry)
            for name, entry in _table("variables", data.get("variables", {})).items()
        },
        tiers=tiers,
        margins={
            str(name): {
                label_of(label): positive(f"margins.{name}.{label}", share, or_zero=True)
                for label, share in _table(f"margins.{name}", shares).items()
            }
            for name, shares in _table("margins", data.get("margins", {})).items()
        },
        resample=size,
        trim=None if trim is None else _interval("adjustment.trim", trim),
        unlisted=one_of("unlisted", data.get("unlisted", "infer"), ("infer", "ignore")),
        design={
            part: _text(f"design.{part}", name)
            for part, name in _table("design", data.get("design", {}), DESIGN).items()
        },
        names=_names(_table("names", data.get("names", {}))),
        text=text,
    )


def check_relations(spec: Spec) -> None:
    """Check what can be checked only when every role is known."""
    for name in [*spec.margins, *(v.family for v in spec.measured if v.computed)]:
        if name in spec.variables and spec.variables[name].readings:
            raise InputError(f"the spec needs {name}, but {spec.variables[name].doubt}")
    for variable in spec.measured:
        where = f"variables.{variable.name}"
        if variable.source:
            source = spec.variables.get(variable.source)
            if source is None:
                hint = suggestion(variable.source, spec.variables)
                raise InputError(f"{where}.source names {variable.source!r}; {hint}")
            if source.source:
                raise InputError(f"{where}.source must name a variable that is not itself derived")
            if variable.breaks and source.role != "numeric":
                raise InputError(
                    f"{where}.breaks need a numeric source, but {source.name} is {source.role}; "
                    "cluster = false keeps a numeric source out of the clusters"
                )
        if variable.role != "numeric" and (variable.range or variable.cap):
            raise InputError(f'{where} has a range or a cap, which need role = "numeric"')
        if spec.tier_of(variable) not in spec.tiers:
            raise InputError(f"{where}.tier is {spec.tier_of(variable)}, which [tiers] lacks")
    for name in spec.margins:
        if name not in spec.variables:
            raise InputError(f"margins names {name!r}; {suggestion(name, spec.variables)}")
        if spec.variables[name].role not in ("nominal", "ordinal"):
            raise InputError(
                f"margins.{name} needs a nominal or ordinal variable, but its role is "
                f"{spec.variables[name].role}; derive bands from a number with source and breaks"
            )
    weights = [variable.name for variable in spec.variables.values() if variable.role == "weight"]
    if len(weights) > 1:
        raise InputError(f'only one variable can have role = "weight", got {listing(weights)}')


def _variable(name: str, entry: Any) -> Variable:
    where = f"variables.{name}"
    _table(where, entry, _READERS)
    variable = Variable(name, **{k: _READERS[k](f"{where}.{k}", v) for k, v in entry.items()})
    if len({folded(level) for level in variable.levels}) < len(variable.levels):
        raise InputError(f"{where}.levels names a level twice")
    if variable.year is not None and not variable.breaks:
        raise InputError(f"{where}.year needs breaks")
    if variable.role == "multiple" and not variable.separator:
        raise InputError(f'{where} needs the mark between its options, such as separator = ";"')
    if variable.separator:
        return replace(variable, role=variable.role or "multiple")
    if variable.option and not variable.source:
        raise InputError(f"{where}.option needs the question as its source")
    if variable.option:
        return replace(variable, role=variable.role or "nominal", levels=TICKS)
    if not variable.breaks:
        return variable
    if not variable.source or variable.role == "numeric":
        raise InputError(f"{where}.breaks need a source, and make an ordinal or nominal variable")
    levels = variable.levels or _band_labels(variable.breaks)
    if len(levels) != len(variable.breaks) + 1:
        raise InputError(
            f"{where} has {len(variable.breaks)} breaks, so it needs {len(variable.breaks) + 1} "
            f"levels, got {len(levels)}; each break is where a band after the first begins"
        )
    return replace(variable, role=variable.role or "ordinal", levels=levels)


def _band_labels(breaks: tuple[float, ...]) -> tuple[str, ...]:
    edges = [label_of(edge) for edge in breaks]
    inner = [f"{low} to under {high}" for low, high in itertools.pairwise(edges)]
    return (f"Under {edges[0]}", *inner, f"{edges[-1]} or more")


def _table(where: str, value: Any, keys: Collection[str] | None = None) -> Mapping[Any, Any]:
    if not isinstance(value, Mapping):
        raise InputError(f"{where} must be a table of keys and values, got {value!r}")
    for key in value:
        if keys is not None and key not in keys:
            raise InputError(f"{where} has the unknown key {key!r}; {suggestion(str(key), keys)}")
    return value


def _text(where: str, value: Any) -> str:
    if not isinstance(value, str) or not value.strip():
        raise InputError(f"{where} must be text in quotation marks, got {value!r}")
    return value


def _names(given: Mapping[Any, Any]) -> dict[int, str]:
    if odd := [key for key in given if not str(key).isdecimal()]:
        raise InputError(f"each key of names must be a segment's number from 0, got {odd[0]!r}")
    names = {int(key): label_of(_text(f"names.{key}", name)) for key, name in given.items()}
    if len(set(names.values())) < len(names):
        raise InputError("names gives two segments the same name")
    return names


def _flag(where: str, value: Any) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"{where} must be true or false, got {value!r}")
    return value


def _labels(where: str, value: Any) -> tuple[str, ...]:
    if not isinstance(value, list | tuple):
        raise InputError(f"{where} must be a list of labels, got {value!r}")
    return tuple(label_of(label) for label in value)


def _rising(where: str, value: Any) -> tuple[float, ...]:
    if not (
        isinstance(value, list | tuple)
        and all(isinstance(number, Real) and not math.isnan(number) for number in value)
        and all(low < high for low, high in itertools.pairwise(value))
    ):
        raise InputError(f"{where} must be a list of rising numbers, got {value!r}")
    return tuple(np.asarray(value).tolist())


def _interval(where: str, value: Any) -> tuple[float, float]:
    if len(ends := _rising(where, value)) != 2:
        raise InputError(f"{where} must be [lowest, highest], got {value!r}")
    # JSON has no infinity, so an open end becomes a number that no answer reaches.
    return max(ends[0], -1e300), min(ends[1], 1e300)


_READERS: dict[str, Callable[[str, Any], Any]] = {
    "role": lambda where, value: one_of(where, value, ROLES),
    "cluster": _flag,
    "tier": whole,
    "weight": positive,
    "levels": _labels,
    "aliases": lambda where, value: {
        label_of(alias): label_of(label) for alias, label in _table(where, value).items()
    },
    "missing": _labels,
    "blank": lambda _, value: label_of(value),
    "range": _interval,
    "outside": lambda where, value: one_of(where, value, ("reject", "missing")),
    "cap": _interval,
    "required": _flag,
    "source": lambda _, value: str(value),
    "breaks": _rising,
    "year": whole,
    "separator": lambda _, value: str(value),
    "option": lambda _, value: label_of(value),
}
