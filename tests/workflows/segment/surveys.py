"""Small surveys with known structure."""

import numpy as np
import pandas as pd

QUICK = {"permutations": 0, "bootstraps": 0}


def independent(rows=300, seed=0):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "age": random.integers(18, 70, rows),
            "spend": random.lognormal(3, 0.4, rows).round(2),
            "rating": random.integers(1, 6, rows),
            "colour": random.choice(["red", "green", "blue"], rows),
            "sex": random.choice(["Male", "Female"], rows, p=[0.7, 0.3]),
            "usage": random.choice(["Low", "Average", "High"], rows),
        }
    )


def planted(rows=300, seed=0, shares=(0.5, 0.3, 0.2)):
    """Three groups, and the group of each row."""
    random = np.random.default_rng(seed)
    group = random.choice(3, rows, p=shares)

    def mostly(labels):
        return np.array(labels)[np.where(random.random(rows) < 0.95, group, (group + 1) % 3)]

    survey = pd.DataFrame(
        {
            "age": random.normal(np.take([25, 45, 65], group), 3).round(),
            "spend": random.normal(np.take([80, 20, 50], group), 5).round(2),
            "rating": random.normal(np.take([2, 9, 5], group), 0.7).round(1),
            "colour": mostly(["red", "green", "blue"]),
            "usage": mostly(["High", "Low", "Average"]),
        }
    )
    return survey, group


def with_gaps(survey, share=0.08, seed=0):
    return survey.mask(np.random.default_rng(seed).random(survey.shape) < share)


def classes(rows=400, seed=0):
    """Six categorical answers from three latent classes; the same with gaps; and the classes."""
    random = np.random.RandomState(seed)  # its stream is frozen, as recorded figures need
    group = random.choice(3, rows, p=(0.5, 0.3, 0.2))
    answers = {}
    for at, levels in enumerate((2, 3, 4, 3, 3, 4)):
        usual = (group + at) % levels
        codes = np.where(random.rand(rows) < 0.7, usual, random.randint(levels, size=rows))
        answers[f"q{at}"] = np.take(["ant", "bee", "cod", "doe"], codes)
    survey = pd.DataFrame(answers)
    return survey, survey.mask(random.rand(rows, 6) < 0.1), group
