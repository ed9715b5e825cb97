"""What a reader should know about a segmentation, in plain words."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from pykit.report.words import counted
from pykit.survey.design.design import SurveyDesign
from pykit.workflows.segment.codebook.spec import listing
from pykit.workflows.segment.fitting.choice import LEAST_SHARE
from pykit.workflows.segment.fitting.evidence import STABLE, without_gap
from pykit.workflows.segment.fitting.latent_classes import BANDS, LONGEST_SCALE
from pykit.workflows.segment.fitting.short_form import SHORT_FORM_ROWS
from pykit.workflows.segment.fitting.solution import Solution
from pykit.workflows.segment.model import HOLDS_ANSWERS
from pykit.workflows.segment.outputs.tables import Tables

# Kaufman and Rousseeuw's reading of a mean silhouette.
_DISTINCT, _WEAK = 0.5, 0.25
_DOMINANT_SHARE = 0.5
_FOLLOWED = 0.95
_MISSED_MARGIN = 0.005
_SAMPLED_STEPS = {
    "fit": "the fit",
    "silhouette": "the silhouettes",
    "chance": "the comparison with chance",
    "stability": "stability",
}


class Finding(NamedTuple):
    tone: str  # good, info, warning or bad
    text: str


def findings(result: Tables) -> list[Finding]:
    first = result._first
    layer = " in the first layer" if result.settings["layered"] else ""
    return [
        *(
            Finding("warning", f"{name} is in doubt and took no part: {doubt}.")
            for name, doubt in result.doubts.items()
        ),
        _chance(first, "The first-layer segments" if layer else "These segments"),
        Finding("info", f"k = {first.k}{layer}, because {first.reason}."),
        *_stability(result),
        *_dominance(result),
        *_categories(result),
        *_short_form(result),
        *design_findings(result._adjustment.design),
        *_cautions(result),
    ]


def rejections(rejected: pd.DataFrame) -> Iterator[Finding]:
    if len(rejected):
        commonest = rejected["reason"].value_counts().index[0]
        most = "" if rejected["reason"].nunique() == 1 else ", most often"
        yield Finding("warning", f"{counted(len(rejected), 'row')} rejected{most}: {commonest}.")


def design_findings(design: SurveyDesign) -> Iterator[Finding]:
    stage, df = design.stages[0], design.degrees_of_freedom()
    parts = [f"{len(stage.sampled):,} strata"] * (len(stage.sampled) > 1)
    parts += [f"{stage.sampled.sum():,} clusters"] * (not stage.is_of_rows)
    if not parts:
        return
    if df < 1:
        yield Finding("warning", "There are no intervals or tests: no stratum has two clusters.")
        return
    parts += ["the raking"] * design.is_calibrated
    text = f"Intervals and tests allow for {joined(parts)} ({df:,} degrees of freedom)."
    yield Finding("info", text)
    if lonely := (stage.sampled == 1).sum():
        yield Finding(
            "warning",
            f"{lonely:,} of the strata have only one cluster. Each is measured against the mean "
            "of all, which tends to widen the intervals.",
        )


def _chance(first: Solution, subject: str) -> Finding:
    score = first.score
    if first.beats_chance is None:
        why = (
            "one variable makes them, so there is nothing to shuffle it against"
            if first.clusterer.options.permutations
            else "no permutations were asked for"
        )
        return Finding("info", f"{subject} were not compared with chance: {why}.")
    if "bic" in score:
        figures = f"BIC {score['bic']:,.1f}, against {score['chance_bic']:,.1f} for one class"
        if first.beats_chance:
            return Finding(
                "good",
                f"{subject} are better than chance ({figures}): the answers go together, though "
                "one smooth trait could also make them do so.",
            )
        return Finding("bad", f"{subject} are no better than chance ({figures}).")
    figures = (
        f"silhouette {score['tested']:.3f}, against {score['chance']:.3f} with the answers shuffled"
    )
    if "chance" in first.sampled:
        figures += f", on a sample of {first.sampled['chance']:,} rows"
    if not first.beats_chance and score["silhouette"] > _DISTINCT and not score["linked"]:
        return Finding(
            "warning",
            f"{subject} are no better than chance ({figures}). They are well separated, but only "
            "by gaps within single variables, not by how the answers go together.",
        )
    if not first.beats_chance:
        text = (
            f"{subject} are no better than chance ({figures}). They cut the sample into "
            "parts, but they are not evidence of distinct groups."
        )
        if score["linked"]:
            text += (
                " The answers do go together, so the portraits show real tendencies: the segments "
                f"explain {score['explained']:.1%} of the variance, and shuffled ones "
                f"{score['chance_explained']:.1%}."
            )
        if better := first.scores.loc[first.scores["beats_chance"], "k"].tolist():
            text += f" Those at k = {joined(better)} beat chance, but with a tiny segment."
        return Finding("bad", text)
    if score["silhouette"] > _WEAK and (
        pair := without_gap(
            first.clusterer, first.sample.take(first.measured), first.labels[first.measured]
        )
    ):
        tone = "warning"
        reading = f"But no gap parts segments {joined(pair)}: they may be slices of one continuum."
    elif score["silhouette"] > _DISTINCT:
        tone, reading = "good", "They are well separated."
    elif score["silhouette"] > _WEAK:
        tone, reading = "good", "They overlap at the edges."
    else:
        tone = "warning"
        reading = "But they overlap heavily: read them as tendencies, not as separate types."
    return Finding(tone, f"{subject} are better than chance ({figures}). {reading}")


def _categories(result: Tables) -> Iterator[Finding]:
    """What latent classes did with variables that are not separate categorical answers."""
    if result.settings["method"] != "lca":
        return
    answers, used, banded = result._cleaned.answers, set(), {}
    for rule in (layer.rule for layer in (result._first, *result._splits) if layer and layer.rule):
        used |= set(rule.coding.names)
        for part, cuts in zip(rule.coding.parts, rule.cuts, strict=True):
            if part.variable.role == "numeric" and len(cuts) < BANDS:
                banded[part.variable.name] = answers[part.variable.name].nunique() > LONGEST_SCALE
    if names := [name for name in banded if banded[name]]:
        text = f"Latent classes take categories, so these are cut into up to {BANDS} bands"
        yield Finding("info", f"{text}: {listing(names)}.")
    if names := [v.name for v in result.spec.clustering if v.name not in used]:
        yield Finding("info", f"The classes leave out what restates a question: {listing(names)}.")


def _short_form(result: Tables) -> Iterator[Finding]:
    if form := result.short_form:
        sampled = (result.weights > 0).sum() > SHORT_FORM_ROWS
        how = "cross-validated" + f" on a sample of {SHORT_FORM_ROWS:,} rows" * bool(sampled)
        yield Finding(
            "info",
            f"A short form of {counted(len(form.questions), 'question')} puts {form.accuracy:.0%} "
            f"of respondents in their segment ({how}; the largest segment alone has "
            f"{result.segments['share'].max():.0%}): {joined(form.questions)}.",
        )


def _stability(result: Tables) -> Iterator[Finding]:
    jaccard = result.segments.set_index("segment")["stability"].dropna()
    if jaccard.empty:
        return
    if shaky := jaccard.index[jaccard < STABLE].tolist():
        which = f"Segment {shaky[0]} does" if len(shaky) == 1 else f"Segments {joined(shaky)} do"
        yield Finding(
            "warning",
            f"{which} not reliably come back when the survey is resampled (stability under "
            f"{STABLE}), so another sample could well give others.",
        )
    else:
        lowest = f"lowest stability {jaccard.min():.2f}"
        text = f"Every segment comes back when the survey is resampled ({lowest})."
        if result.beats_chance is False:
            yield Finding("info", f"{text} That makes the cut repeatable, not the groups distinct.")
        else:
            yield Finding("good", text)


def _dominance(result: Tables) -> Iterator[Finding]:
    first = result._first
    families = [part.variable.family for part in first.clusterer.coding.parts]
    shares = first.distance_shares.groupby(families).sum()
    name, share = shares.idxmax(), shares.max()
    if len(shares) > 2 and share > _DOMINANT_SHARE:
        subject = f"{name}, with its derivatives," if families.count(name) > 1 else name
        cure = " The default coding balances the variables." * (
            first.clusterer.coding.kind == "paper"
        )
        yield Finding(
            "warning",
            f"One variable makes these segments: {subject} carries {share:.0%} of the distance, "
            f"so they are little more than its bands.{cure}",
        )
        return
    own = result.variables.set_index("variable")["association"][first.distance_shares.index]
    close = own.groupby(families).max().loc[lambda strength: strength >= _FOLLOWED]
    # With more segments than a variable has levels, Cramér's V is 1 if they merely nest in it.
    if len(shares) > 2 and len(close) == 1 and result.k <= _most_levels(result, close.index[0]):
        yield Finding(
            "info",
            f"The segments follow {close.index[0]} almost exactly (association "
            f"{close.iloc[0]:.2f}), so they say little more than that one question does.",
        )


def _most_levels(result: Tables, family: str) -> int:
    """A number counts as having two."""
    return max(2, *(len(v.levels) for v in result.spec.clustering if v.family == family))


def _cautions(result: Tables) -> Iterator[Finding]:
    first, layers = result._first, result.layers
    if layers is not None and (shaky := layers["parent"][layers["stability"] < STABLE].tolist()):
        which = f"segment{'s' * (len(shaky) > 1)} {joined(shaky)}"
        yield Finding("warning", f"Resampling does not reliably give first-layer {which}.")
    if layers is not None and len(
        idle := layers.loc[layers["beats_chance"].eq(False).fillna(False), "parent"]
    ):
        which = f"first-layer segment{'s' * (len(idle) > 1)} {joined(idle.tolist())}"
        yield Finding("warning", f"The parts of {which} are no better than chance.")
    if (smallest := first.score["smallest_share"]) < LEAST_SHARE:
        yield Finding("warning", f"The smallest segment is only {smallest:.1%} of the sample.")
    if (noise := first.score.get("noise_share", 0)) > 0:
        yield Finding("info", f"{noise:.1%} of the sample is noise, in no segment.")
    if first.agreement < 1:
        yield Finding(
            "info",
            f"A tree has no centres, so a new wave is placed by the nearest segment's middle; "
            f"that puts {first.agreement:.0%} of these rows in their own segment.",
        )
    misses = (result.margins["after"] - result.margins["target"]).abs()
    if result.spec.trim and misses.max() > _MISSED_MARGIN:
        miss = result.margins.loc[misses.idxmax()]
        yield Finding(
            "warning",
            f"The trimmed weights miss the margins: {miss['variable']} {miss['category']} reaches "
            f"{miss['after']:.1%} for a target of {miss['target']:.1%}.",
        )
    yield from rejections(result.rejected)
    if first.rule and first.rule.holds_answers(result.settings["method"]):
        yield Finding("warning", f"model.json {HOLDS_ANSWERS}.")
    if result.sampled.keys() - {"chance"}:
        steps = [f"{_SAMPLED_STEPS[step]} ({rows:,} rows)" for step, rows in result.sampled.items()]
        yield Finding("info", f"Sampled: {joined(steps)}. Sizes and portraits use every row.")


def joined(items: list[int] | list[str]) -> str:
    *others, last = map(str, items)
    return f"{', '.join(others)} and {last}" if others else last
