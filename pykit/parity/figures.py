"""Pictures of a crosscheck."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from pykit.report.figures import new_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from pykit.parity.crosscheck import Crosscheck

_ROUNDING = 1e-17


def draw(check: Crosscheck) -> Figure:
    ours = check.results[check.baseline].quantities()
    pairs = [
        (engine, np.asarray(ours[name].values), np.asarray(theirs.values))
        for engine, result in check.results.items()
        if engine != check.baseline
        for name, theirs in result.quantities().items()
        if theirs.kind == "surface" and np.shape(theirs.values) == np.shape(ours[name].values)
    ]
    figure = _surfaces(check.baseline, pairs) if pairs else _errors(check)
    figure.suptitle(check.headline().splitlines()[0])
    return figure


def _surfaces(baseline: str, pairs: list[tuple[str, np.ndarray, np.ndarray]]) -> Figure:
    figure = new_figure(12, 3.6 * len(pairs))
    for row, (engine, ours, theirs) in zip(
        figure.subplots(len(pairs), 3, squeeze=False), pairs, strict=True
    ):
        peak = np.nanmax(np.abs(theirs), initial=0) or 1.0
        gap = (ours - theirs) / peak
        reach = np.nanmax(np.abs(gap), initial=0) or _ROUNDING
        panels = [
            (baseline, ours, "viridis", 0, peak),
            (engine, theirs, "viridis", 0, peak),
            (f"({baseline} − {engine}) / peak", gap, "RdBu_r", -reach, reach),
        ]
        for axes, (title, values, colours, low, high) in zip(row, panels, strict=True):
            image = axes.imshow(values, origin="lower", cmap=colours, vmin=low, vmax=high)
            axes.set(title=title, xlabel="column", ylabel="row")
            figure.colorbar(image, ax=axes, shrink=0.8)
    return figure


def _errors(check: Crosscheck) -> Figure:
    table = check.table[::-1]
    figure = new_figure(8, 1.6 + 0.35 * len(table))
    axes = figure.subplots()
    names = table["quantity"] + " (" + table["engine"] + "): " + table["verdict"]
    colours = np.where(table["verdict"] == "different", "tab:red", "tab:blue")
    axes.scatter(table["error"].clip(_ROUNDING, 10), names, c=colours, label="error")
    limits = table["tolerance"].where(table["tolerance"] > 0)
    axes.scatter(limits, names, marker="|", s=200, c="black", label="tolerance")
    axes.set(xscale="log", xlim=(_ROUNDING / 3, 30), xlabel="relative error (none is at far left)")
    axes.margins(y=0.2)
    figure.legend(loc="outside lower center", ncols=2)
    return figure
