"""The tables of a segmentation, which the findings, figures and report are made from."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pykit.core.arguments import read_only
from pykit.core.errors import InputError
from pykit.survey.design.design import SurveyDesign
from pykit.workflows.checks import Checks
from pykit.workflows.engines import Engines
from pykit.workflows.segment.codebook.cleaning import Cleaned
from pykit.workflows.segment.codebook.spec import Spec, Variable
from pykit.workflows.segment.fitting.adjustment import Adjustment
from pykit.workflows.segment.fitting.design import Means, means_by
from pykit.workflows.segment.fitting.short_form import asking_only, select
from pykit.workflows.segment.fitting.solution import Solution
from pykit.workflows.segment.model import NOISE, SHORT_FORM, Model, needed_part, shares_of
from pykit.workflows.segment.outputs.estimates import Estimates, estimate, estimates_table, p_value
from pykit.workflows.segment.outputs.names import segment_names
from pykit.workflows.segment.outputs.portraits import Profile, descriptions, portrait_table

_KEYS = ["segment", "variable", "answer"]
_USES = {"weight": "weight", "multiple": "by its options", None: "in doubt"}


@dataclass(frozen=True, eq=False)
class ShortForm:
    """The few `questions` that best recover the segments. `assign` takes it as a model.

    `accuracy` is the weighted share of held-out respondents that they place rightly. `steps` has
    it for each length tried.
    """

    questions: list[str]
    accuracy: float
    steps: pd.DataFrame = field(repr=False)
    model: Model = field(repr=False)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Tables:
    source: str
    synthetic: bool
    settings: Mapping[str, Any]
    checks: Checks
    comparison: pd.DataFrame | None
    _inputs: Sequence[Path]
    _engines: Engines
    _cleaned: Cleaned
    _adjustment: Adjustment
    _first: Solution
    _splits: tuple[Solution | None, ...]

    @property
    def engines(self) -> dict[str, str]:
        return self._engines.used

    @property
    def versions(self) -> dict[str, str]:
        return self._engines.versions

    @property
    def doubts(self) -> dict[str, str]:
        return {v.name: v.doubt for v in self.spec.variables.values() if v.readings}

    @property
    def k(self) -> int:
        """The number of segments; if layered, of the final ones."""
        return sum(self._parts)

    @cached_property
    def labels(self) -> np.ndarray:
        parents, firsts = self._first.labels, np.cumsum([0, *self._parts])
        labels = np.where(parents == NOISE, NOISE, firsts[parents])
        for parent, split in enumerate(self._splits):
            if split:
                inner = np.where(split.labels == NOISE, NOISE, firsts[parent] + split.labels)
                labels[parents == parent] = inner
        return read_only(labels)

    @property
    def rows(self) -> np.ndarray:
        return self._cleaned.answers.index.to_numpy() + 1

    @property
    def weights(self) -> np.ndarray:
        """With a mean of 1 or, after resampling, the number of times that the row was drawn."""
        return self._first.sample.counts.copy()

    @property
    def spec(self) -> Spec:
        return self._cleaned.spec

    @property
    def reason(self) -> str:
        """Why this number of (first-layer) segments was chosen."""
        return self._first.reason

    @property
    def beats_chance(self) -> bool | None:
        """Whether the segments are better separated than shuffled answers'. None if untested."""
        return self._first.beats_chance

    @property
    def sampled(self) -> dict[str, int]:
        """The steps that used a sample of the rows, with its size."""
        layers = [*filter(None, self._splits), self._first]
        return {step: rows for layer in layers for step, rows in layer.sampled.items()}

    @property
    def ok(self) -> bool:
        """False if a crosscheck found that engines differ."""
        return self.checks.ok

    @property
    def scores(self) -> pd.DataFrame:
        """A row for each k: silhouette, sse, and the comparison with chance."""
        sampled = self._first.sampled
        return self._first.scores.assign(
            silhouette_sampled="silhouette" in sampled, chance_sampled="chance" in sampled
        )

    @cached_property
    def names(self) -> dict[int, str]:
        """Each segment's name: the spec's, or one made from its traits."""
        names = segment_names(self.spec, self._profile.contrasts, self.k)
        return {segment: names[segment] for segment in self._order.tolist()}

    @cached_property
    def segments(self) -> pd.DataFrame:
        """A row for each segment: its size with a 95% interval, its quality and its name."""
        table = shares_of(self.labels, self.weights, self.k)
        pieces = []
        for parent, split in enumerate(self._splits):
            layer = split or self._first
            own = _quality(layer) if split else _quality(layer).iloc[[parent]]
            pieces.append(own.assign(parent=parent))
        quality = pd.concat(pieces, ignore_index=True).astype({"parent": "Int64"})
        table = table.join(
            quality if self.settings["layered"] else quality.drop(columns="parent"), on="segment"
        )
        words = {**descriptions(self.spec, self._profile.contrasts), NOISE: "in no dense group"}
        shares = self._shares(self.labels, self._design)
        low, high = shares.limits()
        return self._named(
            table.assign(
                description=[words.get(s, "like the whole") for s in table["segment"]],
                se=np.sqrt(shares.variances[:, 0]),
                low=low[:, 0],
                high=high[:, 0],
            )
        )

    @cached_property
    def portraits(self) -> pd.DataFrame:
        """Each segment's typical answer to each variable. `portrait()` lays it out as a table."""
        table = self._profile.portraits
        keys = table[_KEYS].assign(answer=table["answer"].mask(table["role"] == "numeric", ""))
        limits = keys.merge(self._intervals, how="left", on=_KEYS)[["se", "low", "high"]]
        return self._named(table.join(limits))

    @cached_property
    def contrasts(self) -> pd.DataFrame:
        """Each segment's shares and means against the whole, with effect sizes and intervals."""
        return self._named(self._profile.contrasts.merge(self._intervals, how="left", on=_KEYS))

    @cached_property
    def variables(self) -> pd.DataFrame:
        """A row for each column: its role and why, its share of the distance, its association."""
        shares = [layer.distance_shares for layer in (self._first, *self._splits) if layer]
        table = pd.DataFrame(
            {
                "variable": v.name,
                "role": v.role or "unsettled",
                "use": _use(v),
                "tier": self.spec.tier_of(v) if v.clusters else None,
                "source": v.source,
                "reason": v.reason,
            }
            for v in self.spec.variables.values()
        ).astype({"tier": "Int64"})
        # A second-layer variable's share is its mean over the segments that were divided.
        inner = sum(each.reindex(table["variable"]).fillna(0) for each in shares[1:])
        mean = shares[0].add(inner / (len(shares) - 1), fill_value=0) if shares[1:] else shares[0]
        table["distance_share"] = table["variable"].map(mean).where(table["use"] == "cluster")
        table = table.merge(self._profile.associations, how="left", on="variable")
        if self._adjustment.weights is not None or self.spec.design.keys() & {"strata", "psu"}:
            answers, places = self._cleaned.answers, self._places(self.labels)
            p_values = {
                name: p_value(one, answers[name].to_numpy(), self._design, places)
                for one in self._estimates
                if one.higher is not None and (name := one.variable.name)
            }
            table["p_value"] = table["variable"].map(p_values).astype(float)
        return table

    @property
    def cleaning(self) -> pd.DataFrame:
        return self._cleaned.steps

    @property
    def rejected(self) -> pd.DataFrame:
        return self._cleaned.rejected

    @property
    def margins(self) -> pd.DataFrame:
        """Each level's target share, and its share before and after adjustment."""
        return self._adjustment.margins

    @property
    def layers(self) -> pd.DataFrame | None:
        """How each first-layer segment was divided, if the run was layered."""
        if not self.settings["layered"]:
            return None
        table = shares_of(self._first.labels, self.weights, self._first.k)
        table = table[table["segment"] != NOISE].rename(columns={"segment": "parent"})
        return table.assign(
            stability=self._first.stability,
            parts=self._parts,
            silhouette=[s.score["silhouette"] if s else np.nan for s in self._splits],
            beats_chance=pd.array([s and s.beats_chance for s in self._splits], "boolean"),
        )

    @cached_property
    def model(self) -> Model:
        """What `assign` needs, as model.json holds it."""
        model = Model(
            spec=needed_part(self.spec),
            method=self.settings["method"],
            rule=self._first.rule,
            splits=tuple(split.rule if split else None for split in self._splits),
            segments=self.segments,
            df=self._adjustment.design.degrees_of_freedom(),
            synthetic=self.synthetic,
        )
        # A tree's rule is not its cut, and a later wave can only be compared like for like.
        labels = model.place(self._cleaned.answers) if model.method == "hclust" else self.labels
        return replace(model, segments=self._baseline(labels))

    @cached_property
    def short_form(self) -> ShortForm | None:
        """None if it was not asked for, under DBSCAN, or with one question or under ten rows."""
        length, answers, whole = self.settings["short_form"], self._cleaned.answers, self.model
        if length == 0 or whole.rule is None:
            return None
        seed = self.settings["seed"]
        found = select(self.spec, answers, self.labels, self.weights, self.k, length, seed)
        if found is None:
            return None
        rule, steps = found.rule, found.steps
        spec = needed_part(asking_only(self.spec, rule.coding))
        splits = (None,) * len(rule.centres)
        model = replace(whole, spec=spec, method=SHORT_FORM, rule=rule, splits=splits)
        return ShortForm(
            steps["question"][: found.length].tolist(),
            float(steps["accuracy"][found.length - 1]),
            steps.assign(in_form=steps.index < found.length),
            replace(model, segments=self._baseline(model.place(answers))),
        )

    def labels_for(self, k: int) -> np.ndarray:
        """The (first-layer) segments at another k that was tried."""
        if k not in self._first.labellings:
            tried = ", ".join(map(str, self._first.labellings))
            raise InputError(f"k must be one of those tried, {tried}; got {k!r}")
        return self._first.labellings[k].copy()

    def portraits_for(self, k: int) -> pd.DataFrame:
        """`portraits`, without intervals or names, at another k that was tried."""
        if k not in self._other_portraits:
            found = Profile(self.spec, self._cleaned.answers, self.weights, self.labels_for(k))
            self._other_portraits[k] = found.portraits
        return self._other_portraits[k]

    def portrait(self, k: int | None = None) -> pd.DataFrame:
        """A variable a row and a segment a column, like the paper's Tables 4 to 6."""
        if k is None:
            return portrait_table(self._profile.portraits, self.names)
        return portrait_table(self.portraits_for(k), {})

    def _named(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(name=table["segment"].map(self.names))

    def _places(self, labels: np.ndarray) -> np.ndarray:
        """Each row's position in `segments`."""
        return np.where(labels == NOISE, self.k, labels)

    def _shares(self, labels: np.ndarray, design: SurveyDesign) -> Means:
        return means_by(design, self._places(labels).astype(float), len(self._order))

    def _baseline(self, labels: np.ndarray) -> pd.DataFrame:
        """The shares that a later wave is set against."""
        design = self._adjustment.design
        sizes = self._shares(labels, design).share_sizes[:, 0]
        table = shares_of(labels, design.weights, self.k).assign(effective_rows=sizes)
        return table.join(self.segments[["name", "description"]])

    @cached_property
    def _order(self) -> np.ndarray:
        return shares_of(self.labels, self.weights, self.k)["segment"].to_numpy()

    @cached_property
    def _design(self) -> SurveyDesign:
        """With the weights that the tables use, which after resampling are the draws."""
        return replace(self._adjustment.design, weights=self.weights / self.weights.mean())

    @cached_property
    def _estimates(self) -> list[Estimates]:
        places, count = self._places(self.labels), len(self._order)
        return estimate(self.spec, self._cleaned.answers, self._design, places, count)

    @cached_property
    def _intervals(self) -> pd.DataFrame:
        return estimates_table(self._estimates, self._order)

    @property
    def _parts(self) -> list[int]:
        return [split.k if split else 1 for split in self._splits]

    @cached_property
    def _profile(self) -> Profile:
        return Profile(self.spec, self._cleaned.answers, self.weights, self.labels)

    @cached_property
    def _other_portraits(self) -> dict[int, pd.DataFrame]:
        return {}


def respondents(
    cleaned: Cleaned, labels: np.ndarray, names: Mapping[int, str], **more: np.ndarray
) -> pd.DataFrame:
    """segments.csv, the one table that holds the respondents' ids."""
    ids = {"id": cleaned.design["id"]} if "id" in cleaned.design else {}
    rows = cleaned.answers.index.to_numpy() + 1
    table = pd.DataFrame({"row": rows, **ids, "segment": labels, **more})
    return table.assign(name=table["segment"].astype("category").map(names))


def _use(variable: Variable) -> str:
    if variable.measured:
        return "cluster" if variable.cluster else "describe"
    return _USES.get(variable.role, "left out")


def _quality(layer: Solution) -> pd.DataFrame:
    labels, weights = layer.labels[layer.measured] - NOISE, layer.measured_weights
    totals = np.bincount(labels, weights * layer.widths[layer.k], layer.k + 1)[1:]
    sizes = pd.Series(np.bincount(labels, weights, layer.k + 1)[1:])
    return pd.DataFrame({"stability": layer.stability, "silhouette": totals / sizes})
