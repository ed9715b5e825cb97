"""Logic in three values: TRUE, FALSE and NA."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd


def nullable(x: Any) -> Any:
    """`x` in a pandas type whose comparisons give NA for a missing value, as R's do."""
    if np.ndim(x) == 0:
        return pd.NA if pd.isna(x) else x
    kind = "Float64" if x.dtype.kind in "biuf" else "string"
    return x.astype(kind) if isinstance(x, pd.Series) else pd.array(x, kind)


def is_true(test: Any) -> Any:
    """Plain booleans, with False for NA."""
    return test.fillna(False).astype(bool) if hasattr(test, "fillna") else test
