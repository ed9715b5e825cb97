"""A synthetic survey of car buyers, drawn from Table 1 of Chen, Liu and Wan (2023)."""

from __future__ import annotations

import numpy as np
import pandas as pd

from pykit.core.arguments import whole

SURVEY_YEAR = 2023

# Percentages as printed: education sums to 100.1 and residence to 89.9.
TABLE_1: dict[str, dict[str, float]] = {
    "region": {
        "Northeast": 5,
        "North China": 16,
        "East China": 22,
        "South China": 21,
        "Central China": 18,
        "Northwest": 4,
        "Southwest": 14,
    },
    "city_tier": {"Tier 1": 17, "Tier 2": 43, "Tier 3": 18, "Tier 4": 14, "Tier 5": 8},
    "education": {
        "High school or below": 4.7,
        "College": 38.4,
        "Bachelor": 54.9,
        "Master or above": 2.1,
    },
    "marriage": {"Married": 82.9, "Unmarried": 17.1},
    "income": {
        "Under 50,000": 1,
        "50,000 to 100,000": 5,
        "100,000 to 150,000": 14,
        "150,000 to 200,000": 23,
        "200,000 to 300,000": 31,
        "300,000 to 500,000": 21,
        "500,000 to 1,000,000": 5,
    },
    "sex": {"Male": 80.5, "Female": 19.5},
    "age_band": {
        "18 to 25": 9,
        "26 to 30": 22,
        "31 to 35": 34,
        "36 to 40": 22,
        "41 to 45": 10,
        "46 to 50": 2,
        "51 or over": 1,
    },
    "purchase": {"First": 65, "Additional": 16.5, "Replacement": 18.5},
    "fuel": {"Petrol or hybrid": 55, "Electric": 30, "Plug-in hybrid": 10, "Range extender": 5},
    "body": {"Sedan": 48.5, "SUV": 45, "MPV": 6.5},
    "residence": {"Native": 63.7, "Moved for study or work": 19.6, "From elsewhere": 6.6},
}
_ORDERED = ("city_tier", "education", "income", "age_band")
_LATER_COLUMNS = ("purchase", "fuel", "body", "residence")
_BAND_EDGES = (18, 26, 31, 36, 41, 46, 51, 61)

# The table gives margins only. These chances by age band are assumptions; the first row
# averages to the table's 82.9%.
_MARRIED = (0.22, 0.72, 0.925, 0.975, 0.99, 0.99, 0.99)
_PARENT_IF_MARRIED = (0.35, 0.62, 0.88, 0.95, 0.97, 0.97, 0.97)

# Invented, as the paper asks nothing of the kind: what four kinds of buyer think important, as
# mean ratings from 1 to 5 by parents, early adopters, savers and status seekers.
NEEDS = {
    "need for space": (4.4, 2.4, 2.9, 3.1),
    "safety concern": (4.6, 3.0, 3.1, 3.6),
    "price concern": (3.5, 2.7, 4.6, 1.7),
    "fuel-cost concern": (3.7, 3.6, 4.5, 1.8),
    "love of technology": (2.5, 4.6, 1.8, 3.5),
    "climate concern": (3.2, 4.3, 2.1, 2.0),
    "love of speed": (1.9, 3.9, 2.0, 4.2),
    "brand pride": (2.6, 2.3, 1.7, 4.6),
    "need for comfort": (4.1, 2.7, 2.2, 4.3),
    "resale concern": (2.7, 1.9, 4.1, 3.3),
}
_RATING_SPREAD = 0.8


def synthetic_survey(
    rows: int = 25_010, *, seed: int = 1, full: bool = False, needs: bool = False
) -> pd.DataFrame:
    """Draw a synthetic survey of car buyers with the margins of the paper's Table 1.

    Marriage, children, age band and generation follow age. All else is independent, so
    without `needs` the life stages are the only real structure.

    Parameters
    ----------
    rows : int
        The paper clusters 25,010.
    seed : int
    full : bool
        Add Table 1's other columns (purchase, fuel, body and residence) to the ten
        first-tier indicators.
    needs : bool
        Add ten invented ratings of what matters in a car, from 1 to 5. They come from four kinds
        of buyer, which lean on children, age, city and income, and which no one answer gives away.

    Returns
    -------
    DataFrame
        A row for each respondent, with ``attrs["synthetic"]`` set so that reports say so.

    References
    ----------
    Chen, Liu and Wan (2023), Academic Journal of Science and Technology 8(3), 74-80.

    Examples
    --------
    >>> import pykit as pk
    >>> pk.synthetic_survey(500).shape
    (500, 11)
    """
    rows = whole("rows", rows)
    random = np.random.default_rng(whole("seed", seed, minimum=0))

    def draw(name: str) -> pd.Categorical:
        shares = np.array(list(TABLE_1[name].values()), dtype=float)
        return _labelled(name, random.choice(len(shares), size=rows, p=shares / shares.sum()))

    band = draw("age_band").codes
    age = random.integers(np.take(_BAND_EDGES, band), np.take(_BAND_EDGES, band + 1))
    married = random.random(rows) < np.take(_MARRIED, band)
    parent = married & (random.random(rows) < np.take(_PARENT_IF_MARRIED, band))
    survey = pd.DataFrame(
        {
            "respondent_id": np.arange(1, rows + 1),
            "region": draw("region"),
            "city_tier": draw("city_tier"),
            "education": draw("education"),
            "marriage": _labelled("marriage", np.where(married, 0, 1)),
            "income": draw("income"),
            "sex": draw("sex"),
            "children": pd.Categorical.from_codes(parent.astype(int), ["No", "Yes"]),
            "age": age,
            "age_band": _labelled("age_band", band),
            "generation": _generations(age),
            **{name: draw(name) for name in _LATER_COLUMNS if full},
        }
    )
    if needs:
        survey = survey.assign(**_ratings(survey, random))
    survey.attrs["synthetic"] = True
    return survey


def _ratings(survey: pd.DataFrame, random: np.random.Generator) -> dict[str, np.ndarray]:
    wealth, youth = survey["income"].cat.codes - 3.7, (33 - survey["age"]) / 7
    leanings = np.column_stack(
        [
            2.5 * (survey["children"] == "Yes") - 1.5,
            0.8 * youth - 0.5 * survey["city_tier"].cat.codes + 0.4,
            -0.8 * wealth - 0.2,
            wealth - 0.8,
        ]
    )
    kinds = (leanings + random.gumbel(size=leanings.shape)).argmax(axis=1)
    return {
        need: random.normal(np.take(means, kinds), _RATING_SPREAD).round().clip(1, 5).astype(int)
        for need, means in NEEDS.items()
    }


def _labelled(name: str, codes: np.ndarray) -> pd.Categorical:
    return pd.Categorical.from_codes(codes, list(TABLE_1[name]), ordered=name in _ORDERED)


def _generations(age: np.ndarray) -> pd.Categorical:
    """Five-year birth cohorts, the earliest first, as in the paper's Table 3."""
    starts = range(1960, 2001, 5)
    codes = np.digitize(SURVEY_YEAR - age, starts[1:])
    return pd.Categorical.from_codes(codes, [f"Post-{year}" for year in starts], ordered=True)
