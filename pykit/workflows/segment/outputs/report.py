"""Filling the two reports."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pykit.cluster.palette import colour
from pykit.report.pages import render_page
from pykit.survey.raking.rake import effective_size
from pykit.workflows.saving import Record
from pykit.workflows.segment.fitting.choice import LEAST_SHARE, NEAR_TIE
from pykit.workflows.segment.fitting.evidence import STABLE, stability_word
from pykit.workflows.segment.fitting.short_form import FOLDS
from pykit.workflows.segment.outputs import charts, views
from pykit.workflows.segment.outputs.findings import Finding, findings
from pykit.workflows.segment.outputs.portraits import format_mean, heading, traits
from pykit.workflows.segment.outputs.tables import Tables

_TEMPLATES = Path(__file__).with_name("templates")
_TRAITS_A_CARD = 5
_MOST_BARS = 20
_DRAWN_KS = 12
_SCORES = ["k", "eps", "silhouette", "sse", "smallest_share", "noise_share", "tested", "chance"]
_SCORES += ["explained", "chance_explained", "log_likelihood", "bic", "beats_chance", "gap"]


def segmentation_page(result: Tables, record: Record, files: list[str]) -> str:
    first, scores = result._first, result.scores
    used = result.variables[result.variables["use"] == "cluster"]
    drawn_ks = sorted({*scores["k"].head(_DRAWN_KS), first.k})
    raw, reduced = views.raw_scatter(result), views.reduced_scatter(result)
    return render_page(
        _TEMPLATES / "segment.html",
        result=result,
        record=record,
        findings=findings(result),
        files=files,
        first=first,
        effective_rows=effective_size(result.weights),
        weighted=result._adjustment.weights is not None,
        stable=STABLE,
        cards=_cards(result),
        portrait=_portrait(result),
        other_portraits={
            k: result.portrait(k) for k in drawn_ks if k != first.k or result.layers is not None
        },
        scores=_headed(scores.filter(_SCORES).dropna(axis=1, how="all")),
        silhouette_chart=charts.silhouette_by_k(scores, first.k),
        elbow_chart=charts.elbow_chart(scores, first.k),
        gap_chart=None if first.gap is None else charts.gap_chart(first.gap, first.k),
        least_share=LEAST_SHARE,
        near_tie=NEAR_TIE,
        folds=FOLDS,
        silhouette_plots=[charts.silhouette_plot(first, k) for k in drawn_ks],
        raw=charts.scatter_chart(raw),
        reduced=charts.scatter_chart(reduced),
        shown_rows=len(reduced.labels),
        shares=_largest(used, "distance_share", "Share of the distance", ".1%"),
        associations=_largest(used, "association", "Association with the segments", ".2f"),
        p_value=lambda p: "< 0.001" if p < 0.001 else f"{p:.3f}",
        hidden_bars=max(0, len(used) - _MOST_BARS),
        described=_headed(
            result.variables.query("use == 'describe'")[
                ["variable", "association", "p_value", "reason"]
            ]
        ),
        headed=_headed,
    )


def assignment_page(result: Any, found: list[Finding], record: Record, files: list[str]) -> str:
    shares = result.shares
    names = [heading(segment, shares["name"].to_dict()) for segment in shares["segment"]]
    series = {"Before": shares["before"], "After": shares["after"]}
    table = result.summary()
    interval = zip(100 * shares["change_low"], 100 * shares["change_high"], strict=True)
    table["95% interval"] = [_span(low, high, "{:+.1f}".format) for low, high in interval]
    return render_page(
        _TEMPLATES / "assign.html",
        result=result,
        movement=charts.bars(names, series, "Share of the sample", ".1%"),
        shares=_headed(table),
        unweighted=_headed(shares[["segment", "unweighted_before", "unweighted_after"]]),
        record=record,
        findings=found,
        files=files,
        headed=_headed,
    )


def file_names(tables: Mapping[str, object], others: Iterable[str] = ()) -> list[str]:
    """What `save_run` writes beside the page."""
    written = [f"{name}.csv" for name, table in tables.items() if table is not None]
    return [*others, *written, "summary.json"]


def _span(low: float, high: float, show: Callable[[float], str]) -> str:
    return "" if np.isnan(low) else f"{show(low)} to {show(high)}"


def _headed(frame: pd.DataFrame) -> pd.DataFrame:
    special = {"k": "k", "sse": "SSE", "bic": "BIC", "eps": "eps", "p_value": "p-value"}
    special |= {"tested": "Silhouette tested", "chance": "Shuffled"}
    special |= {"explained": "Variance explained", "chance_explained": "Explained if shuffled"}
    return frame.rename(columns=lambda n: special.get(n) or n.replace("_", " ").capitalize())


def _largest(variables: pd.DataFrame, column: str, title: str, form: str) -> charts.Chart:
    sizes = variables.set_index("variable")[column].round(6)
    shown = sizes.sort_values(ascending=False, kind="stable").head(_MOST_BARS)
    return charts.bars(shown.index.tolist(), {title: shown}, title, form)


def _cards(result: Tables) -> list[dict[str, Any]]:
    made = [variable.name for variable in result.spec.clustering]
    contrasts = result.contrasts
    found = traits(result.spec, contrasts[contrasts["variable"].isin(made)], _TRAITS_A_CARD)
    return [
        {
            **row,
            "name": heading(row["segment"], result.names),
            "interval": _span(row["low"], row["high"], "{:.1%}".format),
            "colour": colour(row["segment"]),
            "verdict": stability_word(row["stability"]),
            "traits": [
                _trait(trait)
                for trait in found[found["segment"] == row["segment"]].to_dict("records")
            ],
        }
        for row in result.segments.to_dict("records")
    ]


def _trait(trait: dict[Any, Any]) -> tuple[str, str, str, str]:
    if trait["measure"] == "mean":
        name, show = f"{trait['variable']} (mean)", format_mean
    else:
        name, show = f"{trait['variable']}: {trait['answer']}", "{:.0%}".format
    return name, show(trait["value"]), show(trait["overall"]), f"{trait['effect']:+.1f}"


def _portrait(result: Tables) -> list[dict[str, Any]]:
    """The portrait's rows, each cell shaded by how far its segment is from the whole."""
    strength = result.contrasts.assign(effect=result.contrasts["effect"].abs())
    strength = strength.groupby(["variable", "segment"])["effect"].max()
    table, segments = result.portrait().set_index("variable"), result.segments["segment"]
    headings = [heading(segment, result.names) for segment in segments]
    table = table.reindex(columns=headings, fill_value="no answers")
    spans = {
        (row["variable"], row["segment"]): _span(
            row["low"], row["high"], format_mean if row["role"] == "numeric" else "{:.0%}".format
        )
        for row in result.portraits.to_dict("records")
    }
    shades = ((strength - 0.2).clip(0, 1) * 0.3).round(3).to_dict()
    if len(table) > _MOST_BARS:  # too long to scan, so the telling variables go first
        table = table.loc[strength.groupby("variable").max().sort_values(ascending=False).index]
    return [
        {
            "name": name,
            "made": result.spec.variables[name].clusters,
            "cells": [
                (text, spans.get((name, s), ""), shades.get((name, s), 0))
                for s, text in zip(segments, cells, strict=True)
            ],
        }
        for name, cells in zip(table.index, table.to_numpy(), strict=True)
    ]
