"""plotnine's plots, by the data that each layer draws and nothing of how it looks.

Positions are taken after statistics, scales and stacking, but without jitter. Colours, shapes and
sizes count as the values that they stand for. r_scripts/bridge/plot_estimates.R does the same.
"""

from __future__ import annotations

import copy
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from pykit.core.result import Quantity
from pykit.parity.values import labels

PARTS = (
    *("aes", "geom", "stat", "annotate", "position", "scale", "facet", "coord", "labs", "guides"),
    *("theme", "element_base", "element_blank"),
)
_MARKS = {
    "boxplot": "box",
    "ribbon": "band",
    "rect": "rectangle",
    "raster": "rectangle",
    "errorbar": "range",
    "linerange": "range",
    "dotplot": "dots",
    **dict.fromkeys(("pointrange", "crossbar"), "centred range"),
    **{name: name for name in ("violin", "smooth", "step", "path", "polygon", "point", "text")},
    **{name: name for name in ("segment", "hline", "vline", "abline", "rug", "blank")},
}
_POSITIONS = {
    "box": "x ymin lower middle upper ymax outliers",
    "violin": "x y violinwidth",
    "smooth": "x y ymin ymax",
    "band": "x ymin ymax",
    "rectangle": "xmin xmax ymin ymax",
    "segment": "x y xend yend",
    "hline": "yintercept",
    "vline": "xintercept",
    "abline": "intercept slope",
    "range": "x ymin ymax",
    "centred range": "x y ymin ymax",
    "dots": "x y stackpos",
}
_ORIENTED = ("box", "violin", "smooth", "band", "range", "centred range")
_IN_ORDER = ("path", "polygon")
_JOINED = (*_IN_ORDER, "violin", "smooth", "band", "step")
_STYLES = ("color", "fill", "shape", "linetype", "alpha", "size")


def plot(given: Any) -> dict[str, Any]:
    try:
        with warnings.catch_warnings(action="ignore"):
            built = _built(given)
    except Exception as error:
        # A plot that is still to be added to may be one that R cannot draw either.
        return {"layers": [f"{type(error).__name__}: {error}"], "drawable": False}
    kinds: list[str] = []
    found: dict[str, Any] = {"layers": kinds, "drawable": True}
    for number, layer in enumerate(built.layers, 1):
        kind, columns = _marks(layer)
        kinds.append(kind)
        for name, values in columns.items():
            found[f"layer {number} {name}"] = Quantity(values, "surface")
    layout = built.layout
    panels = layout.layout.sort_values("PANEL")
    variables = [
        name for part in ("vars", "rows", "cols") for name in getattr(built.facet, part, ())
    ]
    places = zip(*(_texts(panels[name]) for name in ("ROW", "COL", *variables)), strict=True)
    turned = {"coord_flip": "flipped", "coord_polar": "polar"}
    return found | {
        "panels": [" ".join(place) for place in places],
        "x levels": " | ".join(_levels(layout.panel_scales_x)),
        "y levels": " | ".join(_levels(layout.panel_scales_y)),
        "coordinates": turned.get(type(built.coordinates).__name__, "plain"),
        "title": given.labels.title,
    }


def page(arranged: Iterable[Any]) -> dict[str, Any]:
    """Several plots on one page."""
    plots = [plot(one) for one in _flattened(arranged)]
    parts = {f"plot {n} {name}": x for n, one in enumerate(plots, 1) for name, x in one.items()}
    return {"plots": len(plots), **parts}


def part(_: Any) -> dict[str, str]:
    """A theme, a layer, a scale and the like are judged in the plots that they are added to."""
    return {"kind": "part of a plot"}


def _flattened(arranged: Iterable[Any]) -> Iterator[Any]:
    for item in arranged:
        if isinstance(item, Iterable):
            yield from _flattened(item)
        elif type(item).__name__ != "plot_spacer":
            yield item


def _built(given: Any) -> Any:
    import plotnine as p9
    from plotnine.scales.scales import Scales

    built = copy.deepcopy(given)
    built.scales = built.scales.position_scales()
    built.scales.non_position_scales = Scales
    for layer in built.layers:
        if isinstance(layer.position, p9.position_jitterdodge):
            layer.position = p9.position_dodge(layer.position.params["dodge_width"])
        elif isinstance(layer.position, p9.position_jitter):
            layer.position = p9.position_identity()
    built._build()
    return built


def _marks(layer: Any) -> tuple[str, dict[str, np.ndarray]]:
    kinds = [kind.__name__.removeprefix("geom_") for kind in type(layer.geom).__mro__]
    mark = next((_MARKS[kind] for kind in kinds if kind in _MARKS), kinds[0])
    sideways = mark in _ORIENTED and getattr(layer, "sideways", False)
    data = layer.upright() if sideways else layer.data
    if data.empty:
        return "nothing", {}
    if mark == "box":
        data = data.assign(outliers=[np.sum(values) for values in data["outliers"]])
    if mark == "band":
        edges = data["ymin"], data["ymax"]
        data = data.assign(ymin=np.minimum(*edges), ymax=np.maximum(*edges))
    places = [name for name in _POSITIONS.get(mark, "x y").split() if name in data]
    data = data.dropna(subset=places[:2] if mark == "smooth" else places)
    if data.empty:
        return "nothing", {}
    columns = {"panel": data["PANEL"].to_numpy(float)}
    if mark in _JOINED:
        columns["group"] = data["group"].rank(method="dense").to_numpy()
    columns |= {name: data[name].to_numpy(float) for name in places}
    mapped = {*layer.mapping, *layer.stat.DEFAULT_AES} - layer.geom.aes_params.keys()
    styles = [name for name in _STYLES if name in mapped and name in data]
    if mark not in ("point", "text"):
        styles = [name for name in styles if name != "size"]
    for name in styles + ["label"] * (mark == "text"):
        numeric = data[name].dtype.kind in "iuf"
        values = data[name].to_numpy(float) if numeric else _texts(data[name])
        columns[name.replace("color", "colour")] = values
    keys = [_sorting_key(values) for values in columns.values()]
    rows = np.lexsort((keys[:2] if mark in _IN_ORDER else keys)[::-1])
    kind = f"{'sideways ' * sideways}{mark}: {' '.join(list(columns)[1:])}"
    return kind, {name: values[rows] for name, values in columns.items()}


def _sorting_key(values: np.ndarray) -> np.ndarray:
    """Numbers that differ only by rounding are tied. No round number lies on a step's edge."""
    if values.dtype.kind != "f":
        return values
    return np.floor(
        values / np.abs(values[np.isfinite(values)]).max(initial=1e-300) * 1e7 + 1 / np.pi
    )


def _texts(values: Any) -> np.ndarray:
    codes, distinct = pd.factorize(pd.Series(values))
    return np.array([*labels(distinct), "NA"], str)[codes]


def _levels(scales: Any) -> Iterator[str]:
    for scale in scales:
        if hasattr(scale, "drop") and (scale.limits or not scale._range.is_empty()):
            yield from _texts(list(scale.final_limits))
