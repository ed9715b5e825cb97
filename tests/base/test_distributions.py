import itertools

import numpy as np
import pytest

import pykit as pk
from pykit import base

POINTS = np.array([-np.inf, -3.5, -1, 0, 1e-9, 0.3, 1, 2, 2.5, 7, 40, 300, np.nan])
SHARES = np.array([0, 1e-12, 0.025, 0.3, 0.5, 0.9, 1 - 1e-9, 1, 1.5, np.nan])
PARAMETERS = {
    **dict.fromkeys(("dnorm", "pnorm", "qnorm"), ((0, 1), (-2, 30))),
    **dict.fromkeys(("pt", "qt", "pchisq", "qchisq", "dexp"), ((1,), (4.5,), (900,))),
    **dict.fromkeys(("pf", "dgamma", "dbeta"), ((1, 1), (0.5, 7), (30, 2.5))),
    "dbinom": ((0, 0.5), (7, 1), (7, 0), (1000, 0.3)),
    "dpois": ((0,), (2.5,), (280,)),
}


@pytest.mark.r
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", PARAMETERS)
def test_tails_and_edges_are_rs(name):
    at = SHARES if name[0] == "q" else POINTS
    for parameters, flag in itertools.product(PARAMETERS[name], (False, True)):
        ours = {"log": flag} if name[0] == "d" else {"upper": flag}
        theirs = {"log": flag} if name[0] == "d" else {"lower_tail": not flag}
        expected = pk.r.call(name, at, *parameters, **theirs)
        function = getattr(base, name)
        singly = [function(x, *parameters, **ours) for x in at.tolist()]
        for found in (function(at, *parameters, **ours), singly):
            np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-15 * (name[0] != "p"))
