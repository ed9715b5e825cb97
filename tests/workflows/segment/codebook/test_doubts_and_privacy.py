import json
import tomllib
import zipfile

import numpy as np
import pandas as pd
import pytest

import pykit as pk
from pykit.workflows.segment.codebook.doubts import possible_codes
from pykit.workflows.segment.codebook.spec_file import spec_text
from tests.workflows.segment.surveys import QUICK, independent

ROWS, SCALE = 300, [1, 2, 3, 4, 5]
RANDOM = np.random.default_rng(0)
STRATUM = RANDOM.integers(3, size=ROWS)


def run(survey, **options):
    return pk.segment(survey, k=3, **QUICK, **options)


def written(folder):
    return "".join(text_of(file) for file in folder.iterdir() if file.is_file())


def text_of(file):
    if file.suffix != ".xlsx":
        return file.read_text()
    with zipfile.ZipFile(file) as book:
        return book.read("xl/sharedStrings.xml").decode()


@pytest.mark.parametrize(
    ("answers", "codes"),
    [
        (SCALE, [8, 9]),
        (SCALE, [-99, -98]),
        (SCALE, [-1, 9, 88, 997]),
        (range(1, 8), [9]),
        (range(11), [77, 88, 99]),
        (range(12), [-3, -2, -1]),
        ([0, 1], [9]),
        (range(18, 80), [99]),
        (range(11), [55, 66]),
        (range(150), [996]),
        (range(60), [97, 98, 99]),
        (range(40), [-11, -10]),
        (range(1950, 2005), [0]),
        (np.arange(18, 35, 0.5), [99.9]),
        (range(10_000, 150_000, 1000), [99999]),
        (range(0, 101, 5), []),
        (range(18, 57), []),
        (range(1, 11), []),
        (range(101), []),
        (range(-3, 4), []),
        (range(-20, 30), []),
        ([-2, -1, 1, 2], []),
        ([7, 8, 9], []),
        ([18, 25, 60, 77, 88], []),
    ],
)
def test_customary_codes_are_noticed_where_they_stand_apart(answers, codes):
    assert possible_codes(np.resize([*answers, *codes], ROWS)) == list(map(str, codes))


@pytest.mark.parametrize(
    "columns",
    [
        {"hours a week": np.resize([-2, -1, 0, 3, 8, 12, 5], ROWS)},
        {"price": np.resize([19, 25, 99], ROWS)},
        {"final_weight": RANDOM.normal(80, 9, ROWS)},
        {"v9": (weights := RANDOM.uniform(0.2, 3, ROWS)) / weights.mean()},
        {"WTINT2YR": RANDOM.uniform(4e3, 9e4, ROWS), "SDMVPSU": STRATUM + 1},
        {"kind": np.take(list("EMH"), STRATUM), "pw": np.take([44.2, 20.4, 15.1], STRATUM)},
        {"school_id": RANDOM.integers(100, 130, ROWS)},
        {"_STSTR": np.resize(range(11, 40), ROWS), "household_no": np.arange(ROWS) // 2 + 100},
        {"years": ["65+"] * 20 + [str(age) for age in RANDOM.integers(18, 65, ROWS - 20)]},
        {"paid": [f"{'$€'[n % 2]}{n % 90}" for n in range(ROWS)]},
        {"ease": RANDOM.choice(["Low", "Medium", "High", "Ask my wife"], ROWS)},
    ],
    ids=lambda columns: next(iter(columns)),
)
def test_a_column_in_doubt_is_named_and_takes_no_part(columns):
    survey = independent().assign(**columns)
    result = run(survey)
    assert list(result.doubts) == list(columns)
    assert all(doubt in result.headline() for doubt in result.doubts.values())
    assert (result.labels == run(independent()).labels).all() and (result.weights == 1).all()
    assert not result.portraits["variable"].isin(columns).any()
    assert run(survey, spec=tomllib.loads(spec_text(result.spec))).doubts == result.doubts


@pytest.mark.parametrize(("line", "mean"), [("missing = [-1]", 5), ('role = "numeric"', 3.5)])
def test_each_line_offered_settles_the_doubt(line, mean):
    survey = independent().assign(hours=np.resize([-1, 0, 4, 11], ROWS))
    text = spec_text(run(survey).spec)
    assert f"\n# {line}" in text
    result = run(survey, spec=tomllib.loads(text.replace(f"\n# {line}", f"\n{line}")))
    assert not result.doubts
    assert result.contrasts.query("variable == 'hours'")["overall"].iloc[0] == pytest.approx(mean)


@pytest.mark.parametrize("method", ["kmeans", "kmedoids"])
def test_nothing_personal_reaches_a_file_whatever_its_column_is_called(method, tmp_path):
    def among(common, *own):
        return [*own, *RANDOM.choice(common, ROWS - len(own))]

    survey = independent().assign(
        q1=among(["fine", "no"], *(f"ask for nurse Zelda {n}" for n in "ABC")),
        q2=[f"zelda{n % 6}@example.org" for n in range(ROWS)],
        q3=among(["bus", "car"], "Zelda", "Zelda"),
        q4=among(["Primary", "College", "Master"], "PhD with Zelda"),
        q5=among([str(n) for n in range(20, 60)], "Zelda knows"),
        q6=[f"Zelda {chr(65 + n % 25)}{'ab'[n % 2]}" for n in range(ROWS)],
        q7=among(["a;b", "a", "b"], "a;Zelda"),
        q8=pd.Categorical(among(["x", "y"], "Zelda")),
        q9=[f"415-555-01{n % 6:02}" for n in range(ROWS)],
        q10=pd.Categorical(among(["none"], "Zelda a", "Zelda b"), ordered=True),
        q11=among([np.nan], 4155550101, 4155550102),
        q12=among([np.nan], *range(4155550101, 4155550170, 10)),
    )
    result = run(survey, method=method, spec={"variables": {"q5": {"role": "numeric"}}})
    assert result.spec.variables["q3"].levels == ("bus", "car", "(rare answers)")
    first = result.save(tmp_path / "first")
    assert (pk.assign(first, survey).labels == result.labels).all()
    survey.loc[9, "colour"] = "Zelda's"
    text = written(first) + written(pk.assign(first, survey).save(tmp_path / "second"))
    assert "zelda" not in text.lower() and "415-555" not in text and "41555501" not in text

    told = "privacy" in json.loads((first / "model.json").read_text())
    assert told == ("real respondents' answers" in result.headline()) == (method == "kmedoids")


def test_a_rare_answer_that_the_spec_names_is_kept():
    survey = independent()
    survey.loc[:1, "colour"] = "mauve"
    spec = {"variables": {"colour": {"role": "nominal", "levels": ["mauve"]}}}
    assert run(survey, spec=spec).spec.variables["colour"].levels == (
        "mauve",
        "blue",
        "green",
        "red",
    )


def test_a_reversed_rating_is_linked_to_its_source():
    rating = np.random.default_rng(1).integers(1, 6, ROWS)
    assert run(independent().assign(a=rating, b=6 - rating)).spec.variables["b"].source == "a"
