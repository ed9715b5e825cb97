from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure

import pykit as pk
from pykit.report.figures import to_png
from tests.support import r_functions

JUDGE = r_functions(Path(__file__).with_name("rake_judge.R"))
ENGINES = ("native", pytest.param("r", marks=pytest.mark.r))
SAMPLE = pd.DataFrame({"sex": list("mmmffff"), "age": [1, 1, 2, 1, 2, 2, 2]})
SEX = {"m": 0.6, "f": 0.4}


def synthetic(seed, total=1, rows=150):
    """Related answers, targets that some weighting of them meets, and design weights."""
    generator = np.random.default_rng(seed)
    common = generator.normal(size=rows)
    frame = pd.DataFrame(
        {
            name: pd.qcut(common + generator.normal(size=rows), levels, list("abcde"[:levels]))
            for name, levels in (("x", 2), ("y", 3), ("z", 5))
        }
    )
    hidden = pd.Series(generator.lognormal(common / 2, 0.5))
    margins = {name: hidden.groupby(frame[name]).sum() * total / hidden.sum() for name in frame}
    return frame, margins, generator.uniform(1, 3, rows)


@pytest.mark.r
@pytest.mark.filterwarnings("ignore:raking did not meet")
@pytest.mark.parametrize("tied", [False, True])
def test_many_samples_get_rs_weights(tied):
    jobs, found = [], []
    for seed in range(60):  # each total with each way to stop
        frame, margins, design = synthetic(seed, total=(1, 150, 9000)[seed % 3])
        design = np.ones(len(frame)) if tied else design
        stop = {"max_iter": (10, 2, 20, 1, 10)[seed % 5], "epsilon": (1, 1e-3, 3, 1e-5)[seed % 4]}
        targets = {name: margin.to_numpy() for name, margin in margins.items()}
        jobs.append({"frame": frame, "targets": targets, "design": design, **stop})
        found.append(pk.rake(frame, margins, weights=design, units="counts", **stop).weights)
    np.testing.assert_allclose(found, JUDGE.call("rake_all", jobs=jobs), rtol=1e-12)


@pytest.mark.r
@pytest.mark.filterwarnings("ignore:raking did not meet")
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"trim": (0.3, 3)},
        {"trim": (None, 1.3), "max_iter": 20},
        {"units": "counts", "max_iter": 10, "epsilon": 1},
        {"epsilon": 500},
    ],
)
@pytest.mark.parametrize("missing", [False, True])
def test_engines_agree(options, missing):
    frame, margins, design = synthetic(1)
    design[:3] = 0
    if missing:
        frame.loc[::9, "y"] = None
    pk.crosscheck(pk.rake, frame, margins, weights=design, **options).assert_agrees()


@given(st.integers(0, 10**6))
def test_by_default_margins_are_met_by_a_product_of_factors(seed):
    frame, margins, design = synthetic(seed)
    raked = pk.rake(frame, margins, weights=design)
    weights = pd.Series(raked.weights)
    assert weights.mean() == pytest.approx(1) and raked.converged
    for name, targets in margins.items():
        assert weights.groupby(frame[name]).sum().tolist() == pytest.approx(targets * 150, rel=1e-9)
    # Design weights are kept: each is only multiplied by a factor for each of its answers.
    indicators, logs = pd.get_dummies(frame).to_numpy(float), np.log(raked.weights / design)
    assert indicators @ np.linalg.lstsq(indicators, logs)[0] == pytest.approx(logs, abs=1e-9)
    assert raked.effective_size == pytest.approx(weights.sum() ** 2 / (weights**2).sum())


@pytest.mark.parametrize("engine", ENGINES)
def test_shares_percentages_and_counts(engine):
    def weights(male, female, **options):
        return pk.rake(SAMPLE, {"sex": {"m": male, "f": female}}, engine=engine, **options).weights

    expected = np.array([1.4] * 3 + [0.7] * 4)
    assert weights(0.6, 0.4) == pytest.approx(expected)
    assert weights(60, 40) == pytest.approx(expected)
    assert weights(60.06, 40.04) == pytest.approx(expected)  # 100.1% is rounding
    assert weights(4200, 2800) == pytest.approx(1000 * expected)
    assert weights(60, 40, units="counts").sum() == pytest.approx(100)
    assert pk.rake(SAMPLE[:1], {"sex": {"m": 7}}, engine=engine).weights.tolist() == [7]
    assert weights(1, 0) == pytest.approx([7 / 3] * 3 + [0] * 4)


def test_r_stops_short_where_the_default_does_not():
    frame, margins, _ = synthetic(0)
    with pytest.warns(pk.PykitWarning, match="before it stopped"):
        early = pk.rake(frame, margins, units="counts", max_iter=10, epsilon=1)
    assert (
        not early.converged
        and early.largest_gap > 1e-3 > 1e-11 > pk.rake(frame, margins).largest_gap
    )


def test_trimming_keeps_its_bounds_and_the_margins_where_it_can():
    frame, margins, design = synthetic(1)
    free = pk.rake(frame, margins, weights=design)
    upper = 0.8 * free.weights.max()
    trimmed = pk.rake(frame, margins, weights=design, trim=(0.4, upper))
    assert trimmed.converged and (trimmed.weights.min(), trimmed.weights.max()) == (0.4, upper)
    with pytest.warns(pk.PykitWarning, match="within the bounds of trim"):
        tight = pk.rake(frame, margins, trim=(0.9, 1.1))
    assert (tight.weights.min(), tight.weights.max()) == (0.9, 1.1)
    assert tight.weights.mean() == pytest.approx(1)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_row_with_no_answer_is_kept_and_counted(engine):
    raked = pk.rake(pd.DataFrame({"sex": ["m", "f", "f", None]}), {"sex": SEX}, engine=engine)
    assert raked.weights == pytest.approx([1.8, 0.6, 0.6, 1])
    assert raked.unanswered == {"sex": 1} and "no answer: sex 1" in repr(raked)


def test_joint_margins_spellings_and_a_column_of_weights():
    cells = {("M", "1"): 10, ("M", "2"): 20, ("F ", "1"): 30, ("F ", "2"): 40, ("x", "1"): 0}
    frame = SAMPLE.assign(design=[1, 3, 1, 1, 1, 1, 2], age=SAMPLE["age"] * 1.0)
    raked = pk.rake(frame, {("sex", "age"): cells}, weights="design", units="counts")
    assert raked.weights == pytest.approx([2.5, 7.5, 20, 30, 10, 10, 20])
    assert raked.margins["rows"].tolist() == [2, 1, 1, 3, 0]


@pytest.mark.parametrize("engine", ENGINES)
def test_labels_stay_text(engine):
    labels = ['"); stop("', "<script>", "$x$", "None", "NA", "上海"]
    frame = pd.DataFrame({"a ~ `b`": [*labels, "NA"]})
    raked = pk.rake(frame, {"a ~ `b`": dict.fromkeys(labels, 1 / 6)}, engine=engine)
    assert raked.margins["category"].tolist() == labels and not raked.unanswered
    assert "<script>" not in raked._repr_html_() and to_png(raked.plot()[0].figure)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("margins", "options", "named"),
    [
        ({"sex": {"m": 0.5, "f": 0.4, "other": 0.1}}, {}, "target for 'other', but no row"),
        ({"sex": {"m": 50, "f": 39.9}}, {}, "'sex' sum to 89.9%"),
        ({"sex": SEX, "age": {1: 0.5, 2: 0.399}}, {}, "'age' sum to 89.9%"),
        ({"sex": {"m": 600, "f": 400}, "age": {1: 500, 2: 399}}, {}, "'age' sum to 899"),
        ({"sex": {"m": 1}}, {}, "no target for 'f'"),
        ({"sex": {"m": 1.5, "f": -0.5}}, {}, r"margins\['sex'\]\['f'\]"),
        ({"gender": SEX}, {}, "names 'gender'"),
        ({}, {}, "margins must map"),
        ({"sex": SEX, "twin": {"m": 0.5, "f": 0.5}}, {}, "cannot all be met.*sex = "),
        ({"sex": SEX}, {"weights": [-1] * 7}, "weights must not be negative"),
        ({"sex": SEX}, {"weights": [0, 0, 0, 1, 1, 1, 1]}, "target for 'm'"),
        ({"sex": SEX}, {"trim": (2, 5)}, "trim must be"),
    ],
)
def test_bad_input_is_named(margins, options, named, engine):
    with pytest.raises(pk.InputError, match=named):
        pk.rake(SAMPLE.assign(twin=SAMPLE["sex"]), margins, engine=engine, **options)


def test_whole_percentages_that_fall_short_are_not_taken_for_a_population():
    sample = pd.DataFrame({"sex": ["m", "f"] * 100})
    with pytest.raises(pk.InputError, match=r"90\.0%"):
        pk.rake(sample, {"sex": {"m": 60, "f": 30}})
    assert pk.rake(sample.head(10), {"sex": {"m": 60, "f": 30}}).weights.sum() == pytest.approx(90)


def test_the_plot_divides_one_axes_between_its_panels():
    raked = pk.rake(pd.DataFrame({"sex": list("mmf")}), {"sex": {"m": 0.5, "f": 0.5}})
    figure = Figure()
    shares, spread = raked.plot(ax=figure.subplots())
    assert figure.axes == [shares, spread] and shares.has_data() and spread.has_data()
