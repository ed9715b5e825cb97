"""Tables of coefficients and of analysis of variance, whichever language headed their columns."""

from __future__ import annotations

from typing import Any

import pandas as pd

from pykit.parity.findings import Estimate

_COEFFICIENTS = {
    "coefficients": ("Estimate", "Coef.", "coef", "Value"),
    "std_errors": ("Std. Error", "Std.Err.", "std err", "Std.Error"),
    "statistics": ("t value", "z value", "t", "z", "t-value"),
    "p_values": ("Pr(>|t|)", "Pr(>|z|)", "P>|t|", "P>|z|", "p-value"),
}
_TERMS = {
    "sum_sq": ("Sum Sq", "sum_sq"),
    "df": ("Df", "df"),
    "mean_sq": ("Mean Sq", "mean_sq"),
    "f_statistics": ("F value", "F"),
    "f_p_values": ("Pr(>F)", "PR(>F)"),
}
_NESTED_MODELS = {
    "residual_sum_sq": ("RSS", "ssr"),
    "residual_df": ("Res.Df", "df_resid"),
    "sum_sq": ("Sum of Sq", "ss_diff"),
    "f_statistics": ("F",),
    "f_p_values": ("Pr(>F)",),
}


def table(frame: pd.DataFrame) -> dict[str, Any] | None:
    """The columns of a table that has the first two of one of these layouts."""
    for layout in (_COEFFICIENTS, _TERMS, _NESTED_MODELS):
        found = {
            name: frame[heading]
            for name, headings in layout.items()
            for heading in headings
            if heading in frame.columns
        }
        if set(list(layout)[:2]) <= found.keys():
            if layout is _NESTED_MODELS:
                found = {name: column.to_numpy() for name, column in found.items()}
            return {name: Estimate(x, p_value="p_values" in name) for name, x in found.items()}
    return None
