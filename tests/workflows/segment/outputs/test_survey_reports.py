import csv

import numpy as np
import pytest

import pykit as pk
from pykit.report.figures import figure_of, to_png
from tests.workflows.segment.surveys import QUICK, planted

HOSTILE = ["<script>alert(1)</script>", "=1+1", '$x$"); stop("', "华东"]


@pytest.fixture(scope="module")
def hostile():
    survey, _ = planted()
    survey["colour"] = survey["colour"].map(
        dict(zip(["red", "green", "blue"], HOSTILE, strict=False))
    )
    return survey.rename(
        columns={"colour": "<img src=x onerror=alert(2)>", "age": HOSTILE[3], "spend": "$y$ \\frac"}
    )


@pytest.mark.browser
def test_the_report_draws_offline_and_labels_stay_text(hostile, open_page, tmp_path):
    margins = {"usage": {"Low": 0.3, "Average": 0.3, "High": 0.4}}
    result = pk.segment(hostile, spec={"margins": margins}, k="2-4", compare=True, bootstraps=3)
    result.save(tmp_path / "first")
    page = open_page(tmp_path / "first/report.html")
    text = page.inner_text("main")
    assert all(label in text for label in [*HOSTILE, "better than chance", "Methods side by side"])
    # Shares, associations, two scatters, silhouette, elbow, gap, and a silhouette plot a k.
    assert page.locator(".chart .plot-container").count() == 7 + 3
    assert "<img src=x onerror=alert(2)>" in page.locator(".ytick").all_text_contents()

    pk.assign(tmp_path / "first", hostile.replace("High", "<b>new</b>")).save(tmp_path / "second")
    page = open_page(tmp_path / "second/report.html")
    assert "'<b>new</b>'" in page.inner_text("main")
    assert page.locator(".bars .point").count() == 6


def test_labels_stay_text_in_files_and_figures(hostile, tmp_path):
    result = pk.segment(hostile, k=3, **QUICK)
    result.save(tmp_path)
    with (tmp_path / "portraits.csv").open(encoding="utf-8-sig") as file:
        assert "'=1+1" in [row["answer"] for row in csv.DictReader(file)]
    assert "<script>alert" not in result._repr_html_()
    again = pk.segment(hostile, spec=tmp_path / "spec.toml", k=3, **QUICK)
    assert np.array_equal(again.labels, result.labels)
    for plot in (result.plot, pk.assign(tmp_path, hostile).plot):
        assert to_png(figure_of(plot, 11, 7), dpi=40).startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "options",
    [
        {"layered": True, "spec": {"variables": {"purchase": {"tier": 2}, "fuel": {"tier": 2}}}},
        {"method": "dbscan"},
    ],
)
def test_synthetic_data_is_called_synthetic(options, tmp_path):
    survey = pk.synthetic_survey(400, full="layered" in options)
    pk.segment(survey, k="2-3", permutations=5, bootstraps=2, **options).save(tmp_path)
    assert "Synthetic data" in (tmp_path / "report.html").read_text()
