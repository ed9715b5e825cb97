"""Names, the workbook, links and print-outs."""

import re
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from click.testing import CliRunner

import pykit as pk
from pykit.cli import app
from pykit.workflows.segment.outputs.names import short_questions
from tests.workflows.segment.surveys import QUICK, independent, planted

NAMES = {"0": "=SUM(A1:A2)", "2": "<r>Savers</r>"}


@pytest.fixture(scope="module")
def handed(tmp_path_factory):
    survey, group = planted()
    random = np.random.default_rng(1)
    survey = survey.assign(
        income=random.normal(100 + 30 * (group == 1), 10),
        link=random.choice(["@home", "+1+1"], 300),
        w=random.uniform(1, 3, 300),
        who=np.arange(300) + 10**17 + 1,
    )
    spec = {"variables": {n: {"cluster": False} for n in ("income", "link")}, "names": NAMES}
    result = pk.segment(survey, spec=spec, weight="w", id="who", k=3, **QUICK)
    return survey, group, result, result.save(tmp_path_factory.mktemp("handed"))


def block(sheet, question):
    rows = list(sheet.iter_rows(values_only=True))
    rows = [*rows[[row[0] for row in rows].index(question) :], (None,)]
    return rows[: next(at for at, row in enumerate(rows) if at > 4 and not any(row))]


def test_the_workbook_has_figures_bases_intervals_and_letters(handed):
    survey, group, result, folder = handed
    book = openpyxl.load_workbook(folder / "segments.xlsx")
    assert [cell.value for cell in book["Segments"][1]][1:] == ["All", *result.names.values()]
    _, base, _, mean, letters = block(book["Segments"], "income")[:5]
    assert base == ("Base", 300, *np.bincount(result.labels))
    design = pk.survey_design(survey.assign(segment=result.labels), weights="w")
    theirs = pk.survey_mean(design, "income", by="segment")
    assert mean[1:] == pytest.approx(
        [np.average(survey["income"], weights=survey["w"]), *theirs.estimates]
    )
    rich = result.labels[np.argmax(group == 1)]
    others = " ".join("ABC".replace("ABC"[rich], ""))
    assert list(letters[2:]) == [others if at == rich else None for at in range(3)]
    low = block(book["Intervals"], "income")[4][2:]
    assert (theirs.estimates - low) / theirs.std_errors == pytest.approx([1.98] * 3, abs=0.03)
    assert block(book["Segments"], "age")[0][1] == "Made the segments"
    assert not result.contrasts.query("variable == 'age'")["higher_than"].any()


def test_text_and_long_ids_stay_text_in_the_workbook(handed):
    survey, _, result, folder = handed
    book = openpyxl.load_workbook(folder / "segments.xlsx")
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert {cell.data_type for cell in cells} == {"n", "s"}
    assert {"@home", "+1+1", *NAMES.values()} <= {cell.value for cell in cells}
    head, *rows = book["Respondents"].iter_rows(values_only=True)
    assert head == ("row", "id", "segment", "weight", "name")
    assert [row[1:3] for row in rows] == list(
        zip(map(str, survey["who"]), result.labels, strict=True)
    )


def test_letters_are_rare_where_segments_do_not_differ():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(600, 200))).add_prefix("q")
    spec = {"variables": {name: {"role": "numeric", "cluster": False} for name in noise}}
    result = pk.segment(independent(600).join(noise), spec=spec, k=6, **QUICK)
    lettered = result.contrasts.query("higher_than != ''")["variable"].nunique()
    assert 0 < lettered <= 16  # about 10 are due; without a correction, about 70


def test_names_reach_the_tables_the_model_and_a_new_wave(handed):
    survey, _, result, folder = handed
    assert [result.names[0], result.names[2]] == list(NAMES.values())
    for table in (result.segments, result.portraits, result.contrasts, result.to_frame()):
        assert table["name"].tolist() == table["segment"].map(result.names).tolist()
    wave = pk.assign(folder, survey, spec={"names": {"1": "Others"}})
    assert wave.shares["name"].tolist() == [NAMES["0"], "Others", NAMES["2"]]
    assert wave.to_frame()["name"][np.argmax(wave.labels == 1)] == "Others"


def test_default_names_are_short_traits():
    survey, group = planted()
    result = pk.segment(survey[["age", "colour"]], k=3, **QUICK)
    assert result.names[result.labels[np.argmax(group == 2)]] == "Blue, high age"
    names = pk.segment(independent(), k=20, **QUICK).names.values()
    assert len(set(names)) == 20 and max(map(len, names)) <= 45


def test_a_model_without_names_numbers_its_segments():
    folder = Path(__file__).with_name("release_0_1_0")
    shares = pk.assign(folder / "kmeans.json", folder / "synthetic.csv").shares
    assert shares["name"].tolist() == ["Segment 0", "Segment 1", "Segment 2"]
    assert (shares["change_low"] < 0).all() and (shares["change_high"] > 0).all()


def test_each_report_links_to_all_of_its_files(handed, tmp_path):
    survey, _, _, folder = handed
    for own in (folder, pk.assign(folder, survey).save(tmp_path)):
        links = re.findall(r'<a href="([\w.]+)">', (own / "report.html").read_text())
        assert {*links, "report.html"} == {file.name for file in own.glob("[!.]*")}


def test_long_questions_are_short_in_print_and_whole_in_files(tmp_path):
    stem = "Thinking about the last twelve months, how would you describe your own "
    planted()[0].add_prefix(stem).to_csv(tmp_path / "survey.csv", index=False)
    arguments = [
        "segment",
        str(tmp_path / "survey.csv"),
        "--out",
        str(tmp_path / "out"),
        "--k",
        "3",
    ]
    arguments += ["--permutations", "0", "--bootstraps", "0"]
    printed = CliRunner().invoke(app, arguments, catch_exceptions=False).stdout
    assert stem not in printed and "…spend" in printed
    assert f"{stem}spend" in (tmp_path / "out/variables.csv").read_text()
    alike = [f"{start} {'x' * 50} {end}" for start in ("a" * 30, "b" * 30) for end in "12"]
    assert len(set(short_questions(alike).values())) == 4
