"""The synthetic survey as the matrix that the paper clusters."""

import numpy as np
import pandas as pd

from pykit.workflows.segment.synthetic import synthetic_survey


def table1_matrix(rows: int = 25_010, seed: int = 1) -> np.ndarray:
    """One-hot nominal variables, integer codes and age in years.

    Without education it has the size that the targets are set for: 18 columns and, of 25,010
    rows, about 10,000 distinct.
    """
    survey = synthetic_survey(rows, seed=seed).drop(columns=["respondent_id", "education"])
    codes = {name: survey[name].cat.codes for name in survey.select_dtypes("category")}
    ordered = {name: code for name, code in codes.items() if survey[name].cat.ordered}
    return np.ascontiguousarray(pd.get_dummies(survey.assign(**ordered)), dtype=float)
