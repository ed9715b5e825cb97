"""What a port imports, and the Python name of each R variable."""

from __future__ import annotations

import keyword
import re
import unicodedata

from pykit.migration.translate.code import Code, variable

IMPORTS = {
    "copy": "import copy",
    "io": "import io",
    "math": "import math",
    "os": "import os",
    "sys": "import sys",
    "warnings": "import warnings",
    "Path": "from pathlib import Path",
    "plt": "import matplotlib.pyplot as plt",
    "np": "import numpy as np",
    "pd": "import pandas as pd",
    "sm": "import statsmodels.api as sm",
    "smf": "import statsmodels.formula.api as smf",
    "special": "from scipy import special",
    "stats": "from scipy import stats",
    "pk": "import pykit as pk",
    "base": "from pykit import base",
}
_FROM_PLOTNINE = {
    "": "aes after_stat annotate arrow expand_limits guides labs theme",
    "geom_": "abline area bar bin_2d blank boxplot col count crossbar density dotplot errorbar "
    "freqpoly histogram hline jitter label line linerange path point pointrange polygon qq qq_line "
    "raster rect ribbon rug segment smooth step text tile violin vline",
    "stat_": "bin boxplot count density ecdf ellipse function qq qq_line smooth summary",
    "position_": "dodge dodge2 fill identity jitter jitterdodge nudge stack",
    **dict.fromkeys(("scale_x_", "scale_y_"), "continuous date discrete log10 reverse sqrt"),
    **dict.fromkeys(
        ("scale_color_", "scale_fill_"),
        "brewer cmap cmap_d continuous discrete distiller gradient gradient2 gradientn grey "
        "identity manual",
    ),
    **dict.fromkeys(("scale_shape_", "scale_linetype_"), "discrete identity manual"),
    **dict.fromkeys(("scale_size_", "scale_alpha_"), "continuous discrete identity manual"),
    "facet_": "grid wrap",
    "coord_": "cartesian fixed flip",
    "guide_": "colorbar legend",
    "element_": "blank line rect text",
    "theme_": "538 bw classic dark get gray light linedraw minimal set tufte update void",
}
IMPORTS |= {
    start + end: f"from plotnine import {start}{end}"
    for start, ends in _FROM_PLOTNINE.items()
    for end in ends.split()
}
IMPORTS["label_scientific"] = "from mizani.labels import label_scientific"
# The last lines of a port, each for code in which this pattern is found.
_PLOTS = (
    r"\w*plot(?!_stats)\w*|\w*chart|hist|curve|\w*pairs|pie|image|contour|persp|qqnorm|heatmap"
    r"|bubbles|new_pa\w+"
)
ENDINGS: dict[str, str] = {rf"\bplt\.|\bbase\.({_PLOTS})\(": "base.show_figures()"}
STREAM, DATA = "rng", "DATA"
# The only built-in names that rules may write, so that a script keeps the others for itself.
BUILTINS = (
    *("abs", "all", "any", "bool", "dict", "enumerate", "float", "globals", "int", "isinstance"),
    *("len", "list", "max", "min", "print", "range", "round", "str", "sum", "zip"),
    *("object", "locals", "Exception", "RuntimeError", "UserWarning"),
)

copy, math, os, sys, warnings, Path = map(
    variable, ("copy", "math", "os", "sys", "warnings", "Path")
)
plt, np, pd, sm, smf = map(variable, ("plt", "np", "pd", "sm", "smf"))
special, stats, pk, base = map(variable, ("special", "stats", "pk", "base"))
rng = variable(STREAM)


class _Builtins:
    def __getattr__(self, name: str) -> Code:
        if name not in BUILTINS:
            raise AttributeError(name)
        return variable(name)


py = _Builtins()


class Names:
    """``.`` becomes ``_``, and a name that clashes gets a trailing ``_``."""

    def __init__(self, words: set[str]) -> None:
        self._words = words
        self._given: dict[str, str] = {}

    def __call__(self, name: str) -> str:
        if name not in self._given:
            plain = unicodedata.normalize("NFKC", name)
            spelled = "".join(c if f"_{c}".isidentifier() else "_" for c in plain)
            spelled = re.sub(r"^__+", "_", spelled if spelled.isidentifier() else f"_{spelled}")
            while self._is_taken(spelled) or (spelled != name and spelled in self._words):
                spelled += "_"
            self._given[name] = spelled
        return self._given[name]

    def spare(self, name: str, in_use: set[str]) -> str:
        """A name like `name` that the script does not use."""
        while self._is_taken(name) or name in self._words or name in in_use:
            name += "_"
        return name

    def _is_taken(self, name: str) -> bool:
        reserved = name in (*IMPORTS, *BUILTINS, STREAM, DATA) or keyword.iskeyword(name)
        return reserved or name in self._given.values()
