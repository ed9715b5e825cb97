"""statsmodels' fits, as R's lm, glm, lme and lmer report them."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from pykit.parity.findings import Estimate

# An error of e in a deviance or a likelihood is one of about the root of e in an estimate.
GLM_TOLERANCE = 1e-3
GLM_REASON = "glm stops as the deviance settles to 1e-8, with errors from the step before"
MIXED_TOLERANCE = 5e-3
MIXED_REASON = "each optimiser stops at another point of a likelihood that is flat near its peak"


def least_squares(fit: Any) -> dict[str, Any]:
    found = {
        **_terms(fit.params, fit.bse, fit.tvalues, fit.pvalues),
        "fitted": np.asarray(fit.fittedvalues),
        "residual_df": fit.df_resid,
        "sigma": np.sqrt(fit.scale),
        "log_likelihood": fit.llf,
    }
    if fit.df_model:
        found["r_squared"] = Estimate(fit.rsquared, scale=1e-3)
        found["adjusted_r_squared"] = Estimate(fit.rsquared_adj, scale=1e-3)
        found["f_statistic"] = fit.fvalue
    return found


def generalised(fit: Any) -> dict[str, Any]:
    return {
        **_likelihood_terms(fit),
        "fitted": Estimate(np.asarray(fit.mu), tolerance=GLM_TOLERANCE, reason=GLM_REASON),
        "residual_df": fit.df_resid,
        "deviance": _at_the_optimum(fit.deviance),
        "null_deviance": _at_the_optimum(fit.null_deviance) if fit.k_constant else None,
    }


def discrete(fit: Any) -> dict[str, Any]:
    return {
        **_likelihood_terms(fit),
        "fitted": Estimate(np.asarray(fit.predict()), tolerance=GLM_TOLERANCE, reason=GLM_REASON),
        "residual_df": fit.df_resid,
        "log_likelihood": _at_the_optimum(fit.llf),
    }


def mixed(fit: Any) -> dict[str, Any]:
    loose: dict[str, Any] = {"tolerance": MIXED_TOLERANCE, "reason": MIXED_REASON}
    # `bse_fe` allows for the variances being estimated, and R's do not.
    errors = _errors_given_the_variances(fit)
    variances = np.concatenate([np.diag(np.atleast_2d(fit.cov_re)), fit.vcomp])
    return {
        "coefficients": Estimate(fit.fe_params, scale=errors, **loose),
        "std_errors": Estimate(errors, **loose),
        "sigma": Estimate(np.sqrt(fit.scale), **loose),
        "random_variances": Estimate(variances, scale=fit.scale, **loose),
        "log_likelihood": Estimate(fit.llf, tolerance=1e-6, reason=MIXED_REASON),
    }


def _errors_given_the_variances(fit: Any) -> Any:
    model, information = fit.model, 0.0
    for group, fixed in enumerate(model.exog_li):
        designs = [model.exog_re_li[group]] if model.k_re else []
        blocks = [np.atleast_2d(fit.cov_re)] if model.k_re else []
        for variance, matrices in zip(fit.vcomp, model.exog_vc.mats, strict=True):
            designs.append(matrices[group])
            blocks.append(variance * np.eye(matrices[group].shape[1]))
        information += _information(fixed, designs, blocks, fit.scale)
    errors = np.sqrt(np.diag(np.linalg.inv(information)))
    named = isinstance(fit.fe_params, pd.Series)
    return pd.Series(errors, fit.fe_params.index) if named else errors


def _information(fixed: Any, designs: list[Any], blocks: list[Any], scale: float) -> np.ndarray:
    """X'V⁻¹X for V = scale I + Z G Z', by Woodbury's identity so that V is never formed."""
    from scipy import linalg, sparse

    Z = np.hstack([z.toarray() if sparse.issparse(z) else z for z in designs])
    G, crossed = linalg.block_diag(*blocks), Z.T @ fixed
    shrunk = np.linalg.solve(scale * np.eye(len(G)) + G @ Z.T @ Z, G @ crossed)
    return (fixed.T @ fixed - crossed.T @ shrunk) / scale


def _likelihood_terms(fit: Any) -> dict[str, Any]:
    columns = (fit.params, fit.bse, fit.tvalues, fit.pvalues)
    return _terms(*columns, tolerance=GLM_TOLERANCE, reason=GLM_REASON)


def _at_the_optimum(value: float) -> Estimate:
    return Estimate(value, tolerance=1e-7, reason=GLM_REASON, scale=0.1)


def _terms(*columns: Any, **how: Any) -> dict[str, Any]:
    """An estimate near zero is judged against its standard error."""
    estimates, errors, statistics, p_values = (_sum_contrasts_numbered(x) for x in columns)
    return {
        "coefficients": Estimate(estimates, scale=errors, **how),
        "std_errors": Estimate(errors, scale=0.0, **how),
        "statistics": Estimate(statistics, scale=1.0, **how),
        "p_values": Estimate(p_values, p_value=True, **how),
    }


def _sum_contrasts_numbered(column: Any) -> Any:
    """R numbers the columns of sum and Helmert contrasts, where statsmodels names their levels."""
    if not isinstance(column, pd.Series):
        return column
    seen: dict[tuple[str, str], int] = {}
    counts: Counter[str] = Counter()

    def number(found: re.Match[str]) -> str:
        factor, level = found.groups()
        if (factor, level) not in seen:
            counts[factor] += 1
            seen[factor, level] = counts[factor]
        return f"{factor}[{seen[factor, level]}]"

    return column.rename(lambda name: re.sub(r"([^:]+)\[[SH]\.([^\]]*)\]", number, str(name)))
