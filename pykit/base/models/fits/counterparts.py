"""A fit as statsmodels' own result. That takes a second to import, so fits ask for it late."""

from __future__ import annotations

import warnings
from typing import Any

from statsmodels.genmod import families
from statsmodels.genmod.generalized_linear_model import GLM, GLMResults
from statsmodels.regression import linear_model

from pykit.base.models.fits.families import FAMILIES


def linear_results(fit: Any) -> linear_model.OLSResults:
    design, solution, inverse = fit.design, fit.solution, fit.solution.inverse_r
    X = design.matrix[:, solution.kept]
    if "(weights)" in design.frame:
        model = linear_model.WLS(fit.y, X, design.weights, hasconst=False)
    else:
        model = linear_model.OLS(fit.y, X, hasconst=False)
    model.k_constant = model.data.k_constant = int(design.terms.intercept)
    model.data.xnames = [design.names[at] for at in solution.kept]
    model.rank, model.pinv_wexog = fit.rank, inverse @ solution.q.T
    model.df_model, model.df_resid = fit.df_model, fit.df_resid
    model.normalized_cov_params = inverse @ inverse.T
    return linear_model.OLSResults(model, solution.coefficients, model.normalized_cov_params)


def generalised_results(fit: Any) -> GLMResults:
    design, solution, inverse = fit.design, fit.solution, fit.solution.inverse_r
    link = getattr(families.links, fit.link.in_statsmodels)()
    family = getattr(families, FAMILIES[fit.family_name].in_statsmodels)(link, check_link=False)
    X = design.matrix[:, solution.kept]
    with warnings.catch_warnings(action="ignore"):
        model = GLM(fit.y, X, family, offset=design.offset, var_weights=fit.prior_weights)
    model.data.xnames = [design.names[at] for at in solution.kept]
    model.scaletype, model.mu, model.scale = None, fit.fittedvalues.to_numpy(), fit.scale
    estimates = solution.coefficients, inverse @ inverse.T, fit.scale
    return GLMResults(model, *estimates, use_t=fit.has_scale)
