import numpy as np
import pytest

import pykit as pk
from pykit import base

AXES = {
    "eigen(cov(x))$vectors": lambda x: base.eigen(base.cov(x))["vectors"],
    "eigen(cov(scale(x)))$vectors": lambda x: base.eigen(base.cov(base.scale(x)))["vectors"],
    "eigen(crossprod(x))$vectors": lambda x: base.eigen(base.crossprod(x))["vectors"],
    "svd(x)$v": lambda x: base.svd(x)["v"],
    "prcomp(x, scale. = TRUE)$rotation": lambda x: base.prcomp(x, scale=True).rotation,
    "cmdscale(dist(x))": lambda x: base.cmdscale(pk.distance(x)),
}


@pytest.mark.r
@pytest.mark.parametrize("code", AXES)
def test_axes_point_as_in_r(code):
    rng = np.random.default_rng(1)
    for columns in rng.integers(2, 13, 25):
        x = (rng.normal(5, 1, (30, columns)) @ rng.normal(size=(columns, columns))).round(2)
        theirs = np.asarray(pk.r.run(f"axes <- unname({code})", x=x))
        assert (np.sum(np.asarray(AXES[code](x)) * theirs, axis=0) > 0).all()
