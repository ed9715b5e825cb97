"""Delimited files: ordinary variation gives the clean table, and doubt names its flag."""

import bz2
import csv
import gzip
import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pykit.core.errors import InputError, PykitWarning
from pykit.io.formats import delimited
from pykit.io.tables import read_batches, read_header, read_table
from pykit.io.text import read_text
from pykit.io.values import to_numbers

CLEAN = (
    "id,city,lon,n\n1,Köln,6.9603,12\n2,Zürich,8.5417,\n3,Bern,-7.4474,1500\n4,Genève,6.1432,7\n"
)
EXPECTED = pd.DataFrame(
    {
        "id": [1, 2, 3, 4],
        "city": ["Köln", "Zürich", "Bern", "Genève"],
        "lon": [6.9603, 8.5417, -7.4474, 6.1432],
        "n": [12, np.nan, 1500, 7],
    }
)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def saved(tmp_path):
    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK_CHARACTERS", 16)


VARIATIONS = {
    "clean": CLEAN,
    "semicolons and decimal commas": EUROPEAN,
    "points between thousands": EUROPEAN.replace("1500", "1.500"),
    "spaces between thousands": EUROPEAN.replace("1500", "1\u00a0500"),
    "commas between thousands": CLEAN.replace("1500", '"1,500"'),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces round cells": CLEAN.replace(",", " , "),
    "spaces before quotes": CLEAN.replace(",", ", ").replace("Bern", '"Bern"'),
    "windows lines": CLEAN.replace("\n", "\r\n"),
    "mac lines": CLEAN.replace("\n", "\r"),
    "doubled returns": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.strip(),
    "blank rows": CLEAN.replace("\n2", "\n\n  \n,,,\n2") + ",,,\n\n",
    "delimiters at the ends": CLEAN.replace("\n", ",\n"),
    "short row": CLEAN.replace("8.5417,", "8.5417"),
    "title": "Trips in August\n\n" + CLEAN,
    "padded title": "Trips,,,\n,,,\n" + CLEAN,
    "details": "Exported:,2024-01-01,by me,\nRows,4,all\nSource,here,there\n" + CLEAN,
    "padded title with commas": "Trips, August, 2024,\n,,,\n" + CLEAN,
    "spaces": CLEAN.replace("17,", "17,NA").replace(",", " "),
    "repeated header": CLEAN.replace("\n3", "\nid,city,lon,n\n3"),
    "comment": "# one, two, three\n" + CLEAN,
    "separator line": "sep=;\n" + EUROPEAN,
    "typographic minus": CLEAN.replace("-", "−"),
    "full-width digits": CLEAN.replace("12", "１２"),
    "currency": CLEAN.replace("1500", "£1500"),
    "separate accents": CLEAN.replace("ö", "o\u0308"),
    "padding with NUL": CLEAN.replace("Bern", "Bern\0"),
    **{
        word: CLEAN.replace("17,", f"17,{word}") for word in ("NA", "n/a", "NULL", "None", "-", ".")
    },
    **{
        encoding: CLEAN.encode(encoding)
        for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
    },
}


@pytest.mark.filterwarnings("ignore:.*is read as missing, not as an answer")
@pytest.mark.parametrize("variation", VARIATIONS)
def test_variation_gives_the_clean_table(saved, variation):
    pd.testing.assert_frame_equal(read_table(saved(VARIATIONS[variation])), EXPECTED)


def labelled_rows(labels, rows):
    lines = (f"{row},121.4{row},{labels[row % len(labels)]}\n" for row in range(rows))
    return "id,lon,label\n" + "".join(lines)


@pytest.mark.parametrize(
    ("encoding", "labels"),
    [
        ("utf-8", ["男", "女"]),
        ("utf-16", ["男", "女"]),
        ("gbk", ["静安区", "黄浦区"]),
        ("big5", ["非常滿意", "不滿意"]),
        ("cp1252", ["Männlich", "Weiblich"]),
        ("gbk", ["男", "女"]),
        ("cp1252", ["Orléans", "Nîmes", "Paris"]),
        ("cp1252", ["Don’t know", "18–24"]),
        ("cp1250", ["Łódź", "Kraków", "Gdańsk"]),
        ("cp1251", ["Москва", "Казань"]),
        ("shift_jis", ["東京", "大阪"]),
    ],
)
def test_a_few_labels_among_many_digits(saved, encoding, labels):
    frame = read_table(saved(labelled_rows(labels, 500).encode(encoding)))
    assert frame["label"].unique().tolist() == labels
    once = labelled_rows(["plain"], 500) + "".join(f"0,1.5,{label}\n" for label in labels)
    assert read_table(saved(once.encode(encoding)))["label"][500:].tolist() == labels


@pytest.mark.parametrize(
    ("encoding", "labels"),
    [("cp1251", ["м", "ж"]), ("cp1252", ["Sí", "No", "España"])],
)
def test_an_encoding_in_doubt_must_be_named(saved, encoding, labels):
    path = saved(labelled_rows(labels, 500).encode(encoding))
    with pytest.raises(InputError, match="--encoding"):
        read_table(path)
    assert read_table(path, encoding=encoding)["label"].unique().tolist() == labels


def test_accents_in_utf8_are_not_taken_for_chinese(saved):
    assert read_text(saved("x\r\nRuë Müdâ-Duçbülé\r\nCafé\r\n")) == "x\nRuë Müdâ-Duçbülé\nCafé\n"


def test_another_encoding_beyond_the_sample_names_the_flag(saved, monkeypatch):
    monkeypatch.setattr(delimited, "_SAMPLED_BYTES", 64)
    path = saved(("a,b\n" + "1,x\n" * 50 + "2,Café\n").encode("cp1252"))
    with pytest.raises(InputError, match="--encoding"):
        read_table(path)
    assert read_table(path, encoding="cp1252")["b"].iloc[-1] == "Café"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be", "gb18030"])
def test_the_sample_ends_between_characters(saved, monkeypatch, encoding):
    path = saved(("区,数\n" + "上海静安,1\n" * 50).encode(encoding))
    for size in range(100, 108):
        monkeypatch.setattr(delimited, "_SAMPLED_BYTES", size)
        assert read_table(path)["区"].tolist() == ["上海静安"] * 50


@pytest.mark.parametrize(
    ("name", "pack"), [("t.csv.gz", gzip.compress), ("t.CSV.BZ2", bz2.compress)]
)
def test_compressed(saved, name, pack):
    pd.testing.assert_frame_equal(read_table(saved(pack(CLEAN.encode()), name)), EXPECTED)
    with pytest.raises(InputError, match="cannot read"):
        read_table(saved(pack(CLEAN.encode())[:-9], name))


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def test_a_zip_of_parts_is_one_table_in_order(saved):
    members = {
        "trips_10.csv": "B,a\n6,5\n",
        "trips_2.csv": "a,b\n1,2\n3,4\n",
        "__MACOSX/._trips_2.csv": "\0\5\26\7",
        "README.txt": "About these trips",
    }
    assert read_table(saved(zipped(members), "t.zip")).to_dict("list") == {
        "a": [1, 3, 5],
        "b": [2, 4, 6],
    }


def test_a_zip_of_different_tables_needs_a_choice(saved):
    path = saved(zipped({"trips.csv": CLEAN, "stations.csv": "id,name\n1,x\n"}), "t.zip")
    with pytest.raises(InputError, match=r"stations\.csv.*--sheet"):
        read_table(path)
    pd.testing.assert_frame_equal(read_table(path, sheet="trips.csv"), EXPECTED)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("id,city,lon,n\n,,deg,count\n" + CLEAN.partition("\n")[2], "under the header"),
        (CLEAN + "Total,,14.1978,1519\n", "total"),
    ],
)
def test_units_and_totals_are_left_out_and_named(saved, content, said):
    with pytest.warns(PykitWarning, match=said):
        pd.testing.assert_frame_equal(read_table(saved(content)), EXPECTED)


PEOPLE = "id,income,age\n1,100,30\n2,250,41\n3,175,52\n4,90,28\n"


@pytest.mark.parametrize(
    "ending",
    [
        *("Total,615,151", "Total,615,151\nMean,153.8,38", "Yhteensä,615,151", ",615,"),
        *("Sum,615,37.75", "Average,153.75,37.75\nMax,250,52\nSource: our survey,,"),
    ],
)
def test_summary_rows_are_known_by_their_values(saved, ending):
    path = saved(PEOPLE + ending)
    for read in (read_table, lambda path: next(read_batches(path))):
        with pytest.warns(PykitWarning, match="left out"):
            pd.testing.assert_frame_equal(read(path), pd.read_csv(io.StringIO(PEOPLE)))


@pytest.mark.parametrize(
    "ending", ["Overall mean,16.5,1.5", "Total (all),165,15\nAverage score,16.5,1.5", ",165,"]
)
def test_summary_rows_below_named_rows(saved, ending):
    people = "name,x,y\n" + "".join(f"p{n},{3 * n},{n % 4}\n" for n in range(1, 11))
    with pytest.warns(PykitWarning, match="left out"):
        assert read_table(saved(people + ending))["x"].tolist() == list(range(3, 31, 3))


@pytest.mark.parametrize("labels", ["Age,Gender,Income", "What is your age?,Sex,Pay"])
def test_a_row_of_labels_under_the_codes_is_no_respondent(saved, labels):
    with pytest.warns(PykitWarning, match="under the header"):
        frame = read_table(saved(f"Q1,Q2,Q3\n{labels}\n30,M,10\n40,F,20\n50,M,15\n45,F,12\n"))
    assert frame["Q1"].tolist() == [30, 40, 50, 45]


@pytest.mark.parametrize("first", [("Respondent ID", ""), ("Age", "Response")])
def test_surveymonkey_options_may_be_numbers(saved, first):
    rows = "11,2019,\n12,,2020\n13,2019,2020\n"
    frame = read_table(saved("{},Years?,\n{},2019,2020\n".format(*first) + rows))
    assert list(frame) == [first[0], "Years? - 2019", "Years? - 2020"] and len(frame) == 3


def test_a_total_that_does_not_add_up_or_is_not_last_stays(saved):
    with pytest.warns(PykitWarning, match="Total.*is kept"):
        assert len(read_table(saved(PEOPLE + "Total,80,33\n"))) == 5
    assert len(read_table(saved(PEOPLE + "Total,615,151\n5,1,1\n"))) == 6
    stations = read_table(saved("brand,lon,lat\nAvia,4.1,50.1\nQ8,4.3,50.3\nTotal,4.2,50.2\n"))
    assert stations["brand"].tolist() == ["Avia", "Q8", "Total"]


@pytest.mark.parametrize(
    "content",
    [
        "name,age\nAnn,10\nBob,30\nCy,20\nMax,30\n",
        "quality,age,visits\nPoor,30,2\nAverage,50,4\nGood,40,3\nAverage,40,3\n",
        "quality,age,visits\nPoor,30,2\nGood,50,4\nGood,40,3\nAverage,61,3\n",
        "id,score\n1,2\n2,4\n3,3\n3b,3\n",
        "source,age\nTV,30\nRadio,50\nPress,40\nSocial media,40\n",
        "view,score\nA,1\nSA,2\nD,3\nSD,1\n",
    ],
)
def test_a_last_respondent_whose_answer_names_a_statistic_stays(saved, content):
    pd.testing.assert_frame_equal(read_table(saved(content)), pd.read_csv(io.StringIO(content)))


@pytest.mark.parametrize("title", ["", "Our survey\n"])
@pytest.mark.parametrize("plain", ["Response", ""])
@pytest.mark.parametrize("options", [2, 9])
def test_surveymonkey_names_are_question_and_option(saved, options, plain, title):
    names = [f"Brand {letter}" for letter in "ABCDEFGHI"[:options]]
    lines = [f"Respondent ID,Age,Which?{',' * (options - 1)}", f",{plain},{','.join(names)}"]
    lines += [f"{100 + row},{30 + row},{','.join(names)}" for row in range(6)]
    frame = read_table(saved(title + "\n".join(lines)))
    assert list(frame) == ["Respondent ID", "Age", *(f"Which? - {name}" for name in names)]
    assert frame["Age"].tolist() == list(range(30, 36))


@pytest.mark.parametrize(
    "extra",
    [
        'Response ID,Colour\n"{""ImportId"":""_recordId""}","{""ImportId"":""QID1""}"',
        'Code,Colour\n"{""ImportId"":""_recordId""}","{""ImportId"":""QID1""}"',
        "Response ID,Colour",
        "submitdate,q1",
    ],
)
def test_the_extra_header_rows_of_qualtrics_and_limesurvey(saved, extra):
    with pytest.warns(PykitWarning, match="under the header"):
        frame = read_table(saved(f"key,Q1\n{extra}\nR_1,red\nR_2,blue\nR_3,red\n"))
    assert frame.to_dict("list") == {"key": ["R_1", "R_2", "R_3"], "Q1": ["red", "blue", "red"]}


@pytest.mark.parametrize("between", ["", "3,fine,7\n"])
def test_two_stray_quotes_do_not_join_rows(saved, between):
    with pytest.raises(InputError, match="quotation mark in row 2"):
        read_table(saved(f'id,note,n\n1,ok,4\n2,"so so,5\n{between}4,a 27" screen,2\n5,x,3\n'))
    assert len(read_table(saved('id,note,n\n1,ok,4\n2,"red, big\nold, slow",5\n'))) == 2


@pytest.mark.parametrize("answer", ["NA", "refused"])
def test_a_first_row_without_numbers_and_a_brand_called_total_are_data(saved, answer):
    frame = read_table(
        saved(f"brand,2020,2021\nBP,{answer},{answer}\nTotal,1,2\nEsso,3,4\nTotal,5,1\n")
    )
    assert frame["brand"].tolist() == ["BP", "Total", "Esso", "Total"]


@pytest.mark.parametrize("line", ["9,Basel, Stadt,7.5886,3", "9,7.5886,3", "Source: a survey"])
@pytest.mark.parametrize("blocks_of", [16, 1 << 20])
def test_a_broken_line_keeps_its_row_and_is_named(saved, monkeypatch, line, blocks_of):
    monkeypatch.setattr(delimited, "_BLOCK_CHARACTERS", blocks_of)
    with pytest.warns(PykitWarning, match="row 3 do not line up"):
        frame = read_table(saved(CLEAN.replace("\n3,", f"\n\n{line}\n3,")))
    assert frame.iloc[2].isna().all()
    assert frame["lon"].drop(2).tolist() == EXPECTED["lon"].tolist()


@pytest.mark.parametrize("old", ["Zürich", "12"])
def test_an_open_quote_does_not_swallow_rows(saved, old):
    with pytest.raises(InputError, match=r"quotation mark in row [12]"):
        read_table(saved(CLEAN.replace(old, f'"{old}')))


def test_line_ends_in_a_quoted_cell_survive_the_blocks(saved, small_blocks):
    note = "first line\nsecond line that is long\n\nthird"
    frame = read_table(saved("id,note,n\n" + f'1,"{note}",2\n' * 5))
    assert frame["note"].tolist() == [note] * 5


def test_headers_are_unique_and_r_row_numbers_get_one(saved):
    assert read_header(saved("a, a ,,a (2)\n1,2,3,4\n")) == ["a", "a (3)", "column 3", "a (2)"]
    frame = read_table(saved('"x"\t"y"\n"1"\t5\t6\n"2"\t7\t8\n'))
    assert frame.to_dict("list") == {"column 1": [1, 2], "x": [5, 7], "y": [6, 8]}


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("", "is empty"),
        ("1,Male,34\n2,Female,41\n3,Male,28\n", "no header.*--skip"),
        ("121.4512,31.2211\n121.4613,31.2312\n", "no header.*--skip"),
        ("a,b\nx,1.5,2\ny,2.5,3\n", "names 2 columns.*--skip"),
        ("a;b\n1.234;x\n5.678;y\n", "1.234 in column 'a'.*--decimal"),
        ('a,b\n"1,234",x\n"5,678",y\n', "1,234 in column 'a'.*--decimal"),
        (bytes(range(256)) * 9, "no known format"),
    ],
    ids=range(7),
)
def test_doubt_is_an_error_that_names_the_cause(saved, content, said):
    with pytest.raises(InputError, match=said):
        read_table(saved(content))


def test_flags_settle_doubt(saved):
    path = saved("x;y\nnote;here\na;b\n1.234;x\n5.678;y\n")
    assert read_table(path, skip=2, decimal=".")["a"].tolist() == [1.234, 5.678]
    assert read_table(path, skip=2, decimal="comma")["a"].tolist() == [1234, 5678]
    for bad in ({"skip": -1}, {"skip": 99}, {"decimal": ";"}, {"encoding": "klingon"}):
        with pytest.raises(InputError, match=f"--{next(iter(bad))}"):
            read_table(path, **bad)


def test_missing_files_and_folders(tmp_path):
    with pytest.raises(InputError, match="there is no file"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="is a folder"):
        read_table(tmp_path)


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("a,b\n", 0),
        ("a,b\n1,2", 1),
        ("a\n1\n2\n", 2),
        ("city\nNew York\nBern\n", 2),
        ("a,b\na,b\nb,a\n", 2),
    ],
)
def test_tiny_tables(saved, content, rows):
    assert len(read_table(saved(content))) == rows
    assert [len(batch) for batch in read_batches(saved(content))] == [rows]


def test_batches_keep_to_what_earlier_ones_settled(saved, small_blocks):
    rows = ["007;1,5;None", "008;2,25;Some", "12;1.234;None", "13;oops;None", "14;3,5;"]
    path = saved("id;x;kind\n" + "\n".join(rows))
    parts = list(read_batches(path, columns=["X", "id"], rows=2))
    assert len(parts) > 1 and all(list(part) == ["x", "id"] for part in parts)
    assert pd.concat(parts)["id"].tolist() == ["007", "008", "12", "13", "14"]
    numbers = np.concatenate([to_numbers(part["x"]) for part in parts])
    np.testing.assert_array_equal(numbers, [1.5, 2.25, 1234, np.nan, 3.5])


labels = st.text("xy ,;\"'\t|", max_size=6).map(lambda text: f"a{text}z")
decimals = st.floats(allow_nan=False, allow_infinity=False)


@given(
    st.lists(st.tuples(labels, decimals, st.integers(-(2**63), 2**63 - 1)), min_size=1),
    st.sampled_from(",;\t"),
)
def test_what_the_csv_module_writes_comes_back(tmp_path_factory, rows, delimiter):
    path = tmp_path_factory.mktemp("round") / "t.csv"
    with path.open("w", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([("label", "x", "n"), *rows])
    assert list(read_table(path, decimal=".").itertuples(index=False, name=None)) == rows


def test_published_files_need_no_flags(real_data):
    divvy = read_table(real_data / "trips/202102-divvy-tripdata.zip")
    assert (len(divvy), divvy["end_lat"].isna().sum()) == (49_622, 214)
    for name in (
        "shanghai/trips_12792.csv",
        "surveys/automobile_customers.csv",
        "trips/JC-202101-citibike-tripdata.csv",
    ):
        theirs = pd.read_csv(real_data / name)
        pd.testing.assert_frame_equal(read_table(real_data / name), theirs)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_late_oddity_in_a_long_clean_file_is_noticed(saved, monkeypatch, end, encoding):
    monkeypatch.setattr(delimited, "_BLOCK_CHARACTERS", 1_500_000)
    lines = [f"{row},{row % 7}.5,plain" for row in range(1, 150_000)]
    lines[91_234], lines[141_234] = "007,NA,\u00a0padded ", f'8, 2.5,"two{end}lines"'
    table = read_table(saved(end.join(["id,x,note", *lines]).encode(encoding)))
    assert len(table) == len(lines) and table["x"].isna().sum() == 1
    assert table.loc[91_234, ["id", "note"]].tolist() == ["007", "padded"]
    assert table.loc[141_234].tolist() == ["8", 2.5, "two\nlines"]
