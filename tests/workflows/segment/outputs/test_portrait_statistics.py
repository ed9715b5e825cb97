"""The portraits' tests and effect sizes, against statsmodels and SciPy."""

from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import contingency
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.oneway import anova_oneway
from statsmodels.stats.proportion import proportion_effectsize

import pykit as pk
from pykit.workflows.segment.outputs.estimates import LEVEL, _pass_holm


def test_welch_pearson_cramer_and_cohen():
    survey = pk.synthetic_survey(300, needs=True)
    spec = {"variables": {name: {"cluster": False} for name in survey.columns[1:11]}}
    result = pk.segment(survey, k=4, spec=spec, permutations=0, bootstraps=0)
    found, table = result.variables.set_index("variable"), pd.crosstab(result.labels, survey.region)
    assert found.p_value["age"] == pytest.approx(anova_oneway(survey.age, result.labels).pvalue)
    assert found.p_value["region"] == pytest.approx(contingency.chi2_contingency(table).pvalue)
    assert found.association["region"] == pytest.approx(contingency.association(table))
    shares = result.contrasts.query("measure == 'share'")
    np.testing.assert_allclose(shares.effect, proportion_effectsize(shares.value, shares.overall))


@given(st.lists(st.floats(0, 0.06), min_size=1, max_size=8))
def test_holm(p_values):
    with mock.patch("gc.collect"):  # statsmodels collects on every call, which is slow here
        expected = multipletests(p_values, LEVEL, "holm")[0]
    np.testing.assert_array_equal(_pass_holm(np.array(p_values)), expected)
