"""Users' text stays text in CSV, figures and pages."""

import csv
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pykit.core.errors import InputError
from pykit.report import figures, pages
from pykit.report.writers import write_csv, write_json

LABELS = ["<script>alert(1)</script>", "</script><b>x</b>", "=1+1", "$x$", '"); stop("', "静安区"]
TEMPLATE = """{% extends "base.html" %}{% import "macros.html" as ui %}
{% block title %}{{ labels[1] }}{% endblock %}
{% block content %}{{ ui.tiles([(labels[0], 12792)]) }}
{% call ui.section(labels[4]) %}{{ table(frame) }}
{% for figure in charts %}{{ chart(figure) }}{% endfor %}{% endcall %}
{{ ui.provenance({"label": labels}, {"R": "4.5"}) }}{% endblock %}"""


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("dtype", ["str", "category", object])
def test_formulas_are_defused_and_numbers_are_not(tmp_path, dtype):
    risky, safe = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1"], ["-1.5", "a=b", 'say "x", y']
    frame = pd.DataFrame({"=name": pd.Series(risky + safe, dtype=dtype), "x": -2.5})
    write_csv(frame, tmp_path / "t.csv")
    header, *rows = rows_of(tmp_path / "t.csv")
    assert header == ["'=name", "x"]
    assert rows == [[text, "-2.5"] for text in ["'" + text for text in risky] + safe]


def test_only_text_beyond_ascii_brings_a_byte_order_mark(tmp_path):
    frames = [pd.DataFrame({"a": [text]}) for text in ("x", "静安区")]
    write_csv(frames[0], tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_bytes().startswith(b"a\n")
    write_csv(iter(frames), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_bytes().startswith(b"\xef\xbb\xbfa\n")
    assert rows_of(tmp_path / "t.csv") == [["a"], ["x"], ["静安区"]]
    assert [file.name for file in tmp_path.iterdir()] == ["t.csv"]


def test_values_come_back_exactly_and_in_order(tmp_path):
    size = 120_001
    frame = pd.DataFrame(
        {
            "row": np.arange(size) + 2**60,
            "x": np.r_[np.nan, np.random.default_rng(1).normal(size=size - 1)],
            "period": pd.date_range("2020-08-01", periods=size, freq="s"),
        }
    )
    write_csv([frame[:0], frame], tmp_path / "t.csv")
    back = pd.read_csv(tmp_path / "t.csv", parse_dates=["period"])
    pd.testing.assert_frame_equal(back, frame, check_exact=True)


def test_json_is_strict(tmp_path):
    data = {np.int64(1): np.array([1.5, np.nan]), "at": pd.Timestamp("2020-08-01"), "区": Path("a")}
    write_json(data, tmp_path / "t.json")
    expected = {"1": [1.5, None], "at": "2020-08-01T00:00:00", "区": "a"}
    assert json.loads((tmp_path / "t.json").read_bytes()) == expected


@pytest.mark.parametrize("ending", figures.FORMATS)
def test_figures_draw_dollars_as_text_and_keep_logarithmic_ticks(tmp_path, ending):
    broken = r"$\nonsense{$"  # which raises if it is read as mathematics
    figure = figures.new_figure(4, 3)
    axes = figure.subplots()
    axes.bar(["a", broken], [1, 1000], label=broken)
    axes.set(title=broken, yscale="log")
    axes.legend()
    figures.save_figure(figure, tmp_path / f"f.{ending}")
    assert all(label.get_parse_math() for label in axes.get_yticklabels())
    assert (tmp_path / f"f.{ending}").stat().st_size > 1000
    with pytest.raises(InputError, match=r"\.png, \.svg or \.pdf"):
        figures.save_figure(figure, tmp_path / "f.doc")


def report(tmp_path, charts):
    (tmp_path / "page.html").write_text(TEMPLATE)
    frame = pd.DataFrame({LABELS[0]: LABELS, "n": 1234.5})
    return pages.render_page(tmp_path / "page.html", labels=LABELS, frame=frame, charts=charts)


def test_plotly_comes_only_with_a_chart_and_only_once(tmp_path):
    none, one, two = (len(report(tmp_path, [{"data": []}] * count)) for count in range(3))
    assert none < 20_000 and one > 1_000_000 and two - one < 20_000


@pytest.mark.browser
def test_labels_stay_text_in_a_browser(tmp_path, open_page):
    bars = {"data": [{"type": "bar", "x": list(map(pages.plain, LABELS)), "y": np.ones(6)}]}
    (tmp_path / "report.html").write_text(report(tmp_path, [bars]), encoding="utf-8")
    page = open_page(tmp_path / "report.html")
    page.wait_for_selector(".xtick")
    assert page.title() == LABELS[1]
    assert page.locator("tbody td:first-child").all_text_contents() == LABELS
    assert page.locator(".xtick").all_text_contents() == LABELS
    assert page.locator("nav a").all_text_contents() == [LABELS[4], "Settings and versions"]


def test_a_long_table_says_that_it_is_cut():
    assert "The first 2 of 5 rows" in pages.table(pd.DataFrame({"a": range(5)}), most_rows=2)
