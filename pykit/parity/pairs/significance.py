"""SciPy's test results, as R's htest reports them."""

from __future__ import annotations

from typing import Any

from pykit.parity.findings import Estimate


def significance(result: Any) -> dict[str, Any]:
    kind = type(result).__name__
    if kind == "LinregressResult":
        return _line(result)
    found = {
        "p_value": Estimate(result.pvalue, p_value=True),
        "df": getattr(result, "df", getattr(result, "dof", None)),
        "expected": getattr(result, "expected_freq", None),
    }
    if kind == "ShapiroResult":
        reason = "SciPy and R round the constants of Royston's approximation differently"
        found["p_value"] = Estimate(result.pvalue, p_value=True, tolerance=1e-5, reason=reason)
        found["statistic"] = Estimate(result.statistic, tolerance=1e-7, reason=reason)
    elif hasattr(result, "correlation"):
        found["correlation"] = Estimate(result.statistic, scale=1e-3)
    elif kind == "F_onewayResult":
        found["statistic"] = result.statistic
        # As the rows of R's table: the factor's, then the residual's.
        found["f_statistics"] = [result.statistic, None]
        found["f_p_values"] = Estimate([result.pvalue, None], p_value=True)
    elif kind == "BinomTestResult":
        found["estimate"] = result.statistic
    elif kind == "SignificanceResult":
        # Fisher's test: SciPy gives the sample's odds ratio, and R the conditional estimate.
        found["sample_statistic"] = result.statistic
    elif kind == "WilcoxonResult":
        # R gives the sum of the positive ranks, and SciPy's two-sided test the smaller sum.
        found["smaller_rank_sum"] = result.statistic
    else:
        found["statistic"] = Estimate(result.statistic, scale=1e-3)
    return found


def _line(result: Any) -> dict[str, Any]:
    errors = [result.intercept_stderr, result.stderr]
    return {
        "coefficients": Estimate([result.intercept, result.slope], scale=errors),
        "std_errors": Estimate(errors, scale=0.0),
        "r_squared": Estimate(result.rvalue**2, scale=1e-3),
    }
