"""Placing a new wave of a survey in saved segments."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pykit.core.arguments import read_only, whole
from pykit.core.errors import InputError
from pykit.core.options import option
from pykit.core.result import Printable
from pykit.report.words import counted
from pykit.survey.design.design import SurveyDesign
from pykit.workflows.engines import Engines
from pykit.workflows.saving import Record, paths_among, save_run
from pykit.workflows.segment.codebook.cleaning import UNREADABLE, UNSEEN, Cleaned, clean
from pykit.workflows.segment.codebook.doubts import possible_codes
from pykit.workflows.segment.codebook.spec import Spec, header_for
from pykit.workflows.segment.codebook.spec_file import read_spec
from pykit.workflows.segment.codebook.survey_table import (
    Survey,
    is_synthetic,
    read_survey,
    source_name,
)
from pykit.workflows.segment.fitting.adjustment import adjust
from pykit.workflows.segment.fitting.design import drawn_as, means_by, wilson, with_design
from pykit.workflows.segment.model import SHORT_FORM, Model, model_file, read_model, shares_of
from pykit.workflows.segment.outputs.findings import Finding, design_findings, joined, rejections
from pykit.workflows.segment.outputs.names import in_short, renamed, short_questions
from pykit.workflows.segment.outputs.report import assignment_page, file_names
from pykit.workflows.segment.outputs.tables import ShortForm, respondents
from pykit.workflows.segment.result import Segmentation

# A wave is far from the first if more than this share of a number's answers, in at least this many
# rows, lie outside the first wave's span.
_FAR_SHARE, _FAR_ROWS = 0.25, 5


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Assignment(Printable):
    """A new wave's segments, and how their shares moved.

    Attributes
    ----------
    labels, rows : (n,) int
        Each usable row's segment, and its number in the input from 1.
    shares : DataFrame
        For each segment: its share before and after, the change with a 95% interval, and both
        waves' unweighted shares.
    cleaning, rejected : DataFrame
    """

    source: str
    synthetic: bool
    method: str
    labels: np.ndarray
    rows: np.ndarray
    shares: pd.DataFrame
    cleaning: pd.DataFrame
    rejected: pd.DataFrame
    weighted: bool
    notes: tuple[Finding, ...]
    _cleaned: Cleaned
    _inputs: Sequence[Path]
    _engines: Engines

    @property
    def unseen(self) -> pd.DataFrame:
        """The categories that the model has not seen, and what was done with them."""
        found = self.cleaning[self.cleaning["step"] == UNSEEN]
        return found.drop(columns="step").reset_index(drop=True)

    def findings(self) -> list[Finding]:
        moved = self.shares[(self.shares["change_low"] > 0) | (self.shares["change_high"] < 0)]
        moves = [
            f"segment {row['segment']}{_called(row)} "
            f"{'grew' if row['change'] > 0 else 'shrank'} "
            f"from {row['before']:.1%} to {row['after']:.1%}"
            for row in moved.to_dict("records")
        ]
        text = "No segment's share moved by more than sampling error."
        if self.shares["change_low"].isna().all():
            text = "The changes have no intervals, so they may be sampling error."
        found = [Finding("info", f"Beyond sampling error, {joined(moves)}." if moves else text)]
        faults = {UNSEEN: "has an unseen category", UNREADABLE: "is not a number"}
        found += [
            Finding("warning", f"{name} {faults[step]} in {counted(rows, 'row')}, {detail}.")
            for step, name, rows, detail in self.cleaning.itertuples(index=False)
            if step in faults
        ]
        if self.method == "hclust":
            rough = "A tree has no centres, so rows go to the nearest segment's middle."
            found.append(Finding("info", f"{rough} The earlier shares are by the same rule."))
        if self.method == SHORT_FORM:
            text = "Rows are placed by the short form. The earlier shares are by the same rule."
            found.append(Finding("info", text))
        return [*found, *self.notes, *rejections(self.rejected)]

    def headline(self) -> str:
        title = (
            f"{len(self.labels):,} respondents from {self.source}, in {len(self.shares)} segments"
        )
        short = short_questions(self._cleaned.spec.variables)
        return "\n".join([title, *(in_short(finding.text, short) for finding in self.findings())])

    def to_frame(self) -> pd.DataFrame:
        return respondents(self._cleaned, self.labels, self.shares["name"].to_dict())

    def summary(self) -> pd.DataFrame:
        return self.shares[["segment", "name", "rows"]].assign(
            before=self.shares["before"].map("{:.1%}".format),
            after=self.shares["after"].map("{:.1%}".format),
            change=self.shares["change"].map(lambda change: f"{100 * change:+z.1f} points"),
        )

    def plot(self, *, ax: Any = None) -> Any:
        """Each segment's share, before and after."""
        from pykit.workflows.segment.outputs.figures import movement

        return movement(self.shares, ax)

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Write segments.csv, shares.csv, the cleaning tables, summary.json and report.html."""
        record = Record(
            command="assign",
            sources=[self.source],
            inputs=self._inputs,
            rows=len(self.labels),
            rejected=Counter(self.rejected["reason"]),
            findings=[finding.text for finding in self.findings()],
            settings={"method": self.method},
            engines=self._engines,
            synthetic=self.synthetic,
        )
        tables = {"segments": self.to_frame()}
        tables |= {name: getattr(self, name) for name in ("shares", "cleaning", "rejected")}
        summary = {name: getattr(self, name).to_dict("records") for name in ("shares", "unseen")}
        return save_run(
            folder,
            record,
            page=assignment_page(self, self.findings(), record, file_names(tables)),
            summary={"k": len(self.shares), **summary},
            tables=tables,
        )


def assign(
    model: str | os.PathLike[str] | Segmentation | ShortForm,
    survey: Survey,
    *,
    spec: str | os.PathLike[str] | Mapping[str, Any] | None = None,
    weight: str | None = None,
    strata: str | None = None,
    psu: str | None = None,
    id: str | None = None,
    year: int | None = None,
    encoding: str | None = None,
    skip: int | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
) -> Assignment:
    """Place each respondent of a new wave in the nearest saved segment.

    The wave is cleaned, weighted and coded as the first one was. The cost is in proportion to
    the rows.

    Parameters
    ----------
    model : path, Segmentation or ShortForm
        A model.json or its folder, a short_form.json, what `segment` returned, or its `short_form`.
    survey : path or DataFrame
    spec : path or mapping, optional
        A spec whose `missing`, `aliases` and `range` settle what is new in this wave. A new code
        such as 99, or answers far from the first wave's, raise `InputError` until it does.
        Its `design` and `names` count too.
    weight, strata, psu, id : str, optional
        As for `segment`. By default the columns that the first wave used.
    year : int, optional
        When this wave was asked, if the spec derives years of birth from ages. By default
        the first wave's year.
    encoding, skip, sheet, decimal : optional
        As for `read_table`.

    Returns
    -------
    Assignment
        With `labels`, `shares`, `unseen`, `plot()` and `save(folder)`.

    Notes
    -----
    An unseen category is reported, and counts with the rare answers if there were any, or else as
    no answer. A number is far from the first wave's if over a quarter of its answers lie outside
    that span. The waves count as independent samples, and one that lacks the clusters gets no
    intervals. A tree has no centres, so both waves are placed by its segments' means or medoids.

    `save` writes segments.csv, shares.csv, cleaning.csv, rejected.csv, summary.json and
    report.html.

    References
    ----------
    Newcombe (1998), Interval estimation for the difference between independent proportions,
    Statistics in Medicine 17, 873-890.

    Examples
    --------
    >>> import pykit as pk
    >>> first = pk.segment(pk.synthetic_survey(600), k=3)
    >>> later = pk.assign(first, pk.synthetic_survey(400, seed=2))
    >>> int(later.shares["rows"].sum())
    400
    """
    if not isinstance(model, Segmentation | ShortForm | str | os.PathLike):
        raise InputError(f"model must be a path or a Segmentation, got {type(model).__name__}")
    if isinstance(model, Segmentation | ShortForm):
        saved, file = model.model, None
    else:
        saved, file = read_model(model), model_file(model)
    if saved.rule is None:
        raise InputError(
            f"{saved.method} segments have no centres by which to place new rows; "
            f"segment with {option('method', 'kmeans')} or kmedoids to track a new wave"
        )
    table = read_survey(survey, encoding=encoding, skip=skip, sheet=sheet, decimal=decimal)
    given = read_spec(spec)
    own, dating = _dated(_amended(saved.spec, given), year)
    named = {"weight": weight, "strata": strata, "psu": psu, "id": id}
    named = {part: name or given.design.get(part) for part, name in named.items()}
    absent = {p: n for p, n in own.design.items() if not named[p] and not header_for(table, n)}
    own = replace(own, design={p: n for p, n in own.design.items() if p not in absent})
    own, lacking = _without_absent_weighting(with_design(own, table, named), table)
    cleaned, engines = clean(table, own, fixed_levels=True), Engines("native", ["rake"])
    _refuse_doubts(saved, cleaned)
    labels = saved.place(cleaned.answers)
    design, weighted, weighting = _weighted(saved, cleaned, lacking, engines)
    return Assignment(
        source=source_name(survey),
        synthetic=is_synthetic(survey) or saved.synthetic,
        method=saved.method,
        labels=read_only(labels),
        rows=read_only(cleaned.answers.index.to_numpy() + 1),
        shares=_movement(saved, labels, design, weighted, "psu" not in absent).assign(
            name=list(renamed(saved.segments["name"].to_dict(), given).values())
        ),
        cleaning=cleaned.steps,
        rejected=cleaned.rejected,
        weighted=weighted,
        notes=(*dating, *_unanswered(cleaned), *weighting, *_of_design(design, absent)),
        _cleaned=cleaned,
        _inputs=paths_among(survey, file),
        _engines=engines,
    )


def _called(row: Mapping[Any, Any]) -> str:
    return "" if row["name"] == f"Segment {row['segment']}" else f" ({row['name']})"


def _without_absent_weighting(spec: Spec, table: pd.DataFrame) -> tuple[Spec, list[str]]:
    """`spec` less the columns that only weight the rows and that this wave lacks; and those."""
    needed = {v.question for v in spec.measured if v.cluster or v.required}
    weighting = [v for v in spec.variables.values() if v.role == "weight" or v.name in spec.margins]
    unneeded = [v.question for v in weighting if v.question not in needed]
    lacking = [name for name in unneeded if not header_for(table, name)]
    kept = [v for v in spec.variables.values() if v.question not in lacking]
    return spec.with_variables(kept), lacking


def _dated(spec: Spec, year: int | None) -> tuple[Spec, list[Finding]]:
    """`spec` with its years of birth reckoned from this wave's year."""
    dated = [variable for variable in spec.measured if variable.year is not None]
    if year is None:
        advice = f"if this wave is from another year, give it as {option('year')}"
        return spec, [
            Finding("warning", f"{v.name} takes ages as of {v.year}; {advice}.") for v in dated
        ]
    year = whole("year", year)
    return spec.with_variables(
        [replace(v, year=year) if v in dated else v for v in spec.variables.values()]
    ), []


def _amended(spec: Spec, given: Spec) -> Spec:
    """The model's spec, with what `given` says of this wave's codes, spellings and ranges."""
    variables = dict(spec.variables)
    for name in given.variables.keys() & variables.keys():
        old, new = variables[name], given.variables[name]
        limits = new if new.range else old
        variables[name] = replace(
            old,
            missing=(*old.missing, *new.missing),
            aliases={**old.aliases, **new.aliases},
            range=limits.range,
            outside=limits.outside,
        )
    return spec.with_variables(variables.values())


def _refuse_doubts(saved: Model, cleaned: Cleaned) -> None:
    """Stop at numbers that may not mean what the first wave's did. No centre fits without them."""
    doubts, ends = {}, dict[str, list[float]]()
    # A second-layer rule has seen only its own part of the first wave.
    for part in (p for rule in (saved.rule, *saved.splits) if rule for p in rule.coding.parts):
        ends.setdefault(part.variable.name, []).extend(part.span)
    for name, seen in ends.items():
        variable, low, high = cleaned.spec.variables[name], min(seen), max(seen)
        numbers = cleaned.answers[variable.name].dropna().to_numpy()
        if variable.role != "numeric" or variable.range or not len(numbers):
            continue
        codes = possible_codes(np.append(numbers, [low, high]))
        outside = (numbers < low) | (numbers > high)
        if fresh := [code for code in codes if not low <= float(code) <= high]:
            question = f"{joined(fresh)} may mean no answer"
            cure = (f"missing = [{', '.join(fresh)}]", "if so")
        elif outside.sum() >= _FAR_ROWS and outside.mean() > _FAR_SHARE:
            question = f"{outside.mean():.0%} of its answers lie outside that (their median is "
            question += f"{np.median(numbers[outside]):g}), as if in another unit or misread"
            cure = ("else", f"mend the file's unit or give {option('decimal')}")
        else:
            continue
        real = (
            f"range = [{min(low, numbers.min()):.15g}, {max(high, numbers.max()):.15g}]",
            "if they are real",
        )
        reason = f"{variable.name} ran from {low:g} to {high:g} in the first wave, and {question}"
        doubts[variable.name] = replace(variable, reason=reason, readings=(real, cure)).doubt
    if doubts:
        raise InputError(f"{'. '.join(doubts.values())}. Give that spec as {option('spec')}")


def _unanswered(cleaned: Cleaned) -> list[Finding]:
    names = [v.name for v in cleaned.spec.clustering if cleaned.answers[v.name].isna().all()]
    text = "has no usable answer to {}, so the shares may move for that reason alone."
    return [Finding("warning", "This wave " + text.format(joined(names)))] if names else []


def _weighted(
    saved: Model, cleaned: Cleaned, lacking: list[str], engines: Engines
) -> tuple[SurveyDesign, bool, list[Finding]]:
    """The wave's design, weighted as the first wave's was; whether it is; and what to say."""
    try:
        if lacking:
            raise InputError(f"it has no column {lacking[0]!r}")
        adjustment = adjust(cleaned, engines)
    except InputError as error:
        text = f"Both waves' shares are unweighted: this one cannot be weighted, as {error}."
        plain = drawn_as(cleaned, cleaned.answers, np.ones(len(cleaned.answers)))
        return plain, False, [Finding("warning", text)]
    if adjustment.weights is None:
        return adjustment.design, False, []
    text = "Both waves' shares are weighted"
    if cleaned.spec.margins:
        text += (
            f" to the same margins of {joined(list(cleaned.spec.margins))}, so a shift in those "
            "shows only in the unweighted shares"
        )
    elif not any(variable.role == "weight" for variable in saved.spec.variables.values()):
        text = "This wave's shares are weighted, and the first wave's were not"
    return adjustment.design, True, [Finding("info", f"{text}.")]


def _of_design(design: SurveyDesign, absent: Mapping[str, str]) -> list[Finding]:
    return [
        *design_findings(design),
        *(
            Finding("warning", f"This wave has no column {name!r}; name its own as {option(part)}.")
            for part, name in absent.items()
            if part != "weight"
        ),
    ]


def _movement(
    saved: Model, labels: np.ndarray, design: SurveyDesign, weighted: bool, is_known: bool
) -> pd.DataFrame:
    """Newcombe's interval joins the waves' own. There is none unless the design `is_known`."""
    old = saved.segments
    new = shares_of(labels, design.weights, len(old))
    unweighted, sizes = old["rows"] / old["rows"].sum(), old["effective_rows"]
    before, after = old["share"] if weighted else unweighted, new["share"]
    if not weighted and saved.spec.margins:  # what raking gained is lost with the weights
        sizes = sizes.clip(upper=old["rows"].sum())
    old_low, old_high = wilson(before.to_numpy(), sizes.to_numpy(), saved.df)
    low, high = np.squeeze(means_by(design, labels.astype(float), len(old)).limits(), axis=2)
    change, known = after - before, 1 if is_known else np.nan
    return new[["segment", "rows"]].assign(
        before=before,
        after=after,
        change=change,
        change_low=change - known * np.hypot(after - low, old_high - before),
        change_high=change + known * np.hypot(high - after, before - old_low),
        unweighted_before=unweighted,
        unweighted_after=new["rows"] / len(labels),
        description=old["description"],
    )
