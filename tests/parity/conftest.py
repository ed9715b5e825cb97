import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="module", params=[1, 2])
def d(request):
    """Synthetic and unbalanced, with names that each formula language must quote."""
    rng, n = np.random.default_rng(request.param), 90
    frame = pd.DataFrame(
        {
            "x": rng.normal(size=n),
            "a.b": rng.uniform(1, 9, n),
            "g": rng.choice(["lo", "mid", "top"], n, p=[0.5, 0.3, 0.2]),
            "h": rng.choice(["u", "v"], n, p=[0.65, 0.35]),
            "dose": rng.choice([0.5, 1, 2], n),
            "flag": rng.random(n) < 0.4,
            "site": rng.integers(0, 10, n),
            "w": rng.uniform(0.5, 2, n),
        }
    )
    signal = frame["x"] + (frame["g"] == "mid") + 0.5 * (frame["h"] == "v")
    by_site = rng.normal(size=(2, 10))[:, frame["site"]]
    return frame.assign(
        y=signal + by_site[0] + by_site[1] * frame["x"] + rng.normal(size=n),
        hit=(rng.random(n) < 1 / (1 + np.exp(0.5 - signal))).astype(int),
        count=rng.poisson(np.exp(0.4 * signal)),
    )
