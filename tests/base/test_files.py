import gzip
import warnings

import numpy as np
import pandas as pd
import pytest

import pykit as pk
from pykit import base
from pykit.core.errors import InputError, PykitWarning

NUMBERS = ["1", "-2", "3.5", "1e3", " 4", "5 ", "", "NA", "Inf", ".5", "+7", "007", "3000000000"]
WORDS = ["a", "b c", '"q,r"', '"say ""no"""', "None", "", "NA", " x ", "it's", "é", '"two\nlines"']
POOLS = [
    NUMBERS[:4],
    NUMBERS,
    WORDS,
    ["T", "FALSE", "", "NA"],
    ["true", "False"],
    ["2020-01-31", ""],
]
HEADS = ["a", "a", "", "b c", "1st", '"q"', "if", "été", "x_y", " pad "]


def random_table(seed, sep, ragged=False):
    rng = np.random.default_rng(seed)
    pools = [POOLS[at] for at in rng.integers(len(POOLS), size=rng.integers(2, 6))]
    rows = [[rng.choice(pool) for pool in pools] for _ in range(rng.integers(1, 9))]
    if ragged:
        rows = [row[: rng.integers(1, 9)] for row in rows]
    header = ["id", *rng.choice(HEADS, len(pools) - 1)]
    end = rng.choice(["\n", "\r\n"])
    return "".join(sep.join(row) + end for row in [header, *rows])


def assert_same(ours, code, **values):
    theirs = pk.r.run(f"suppressWarnings(suppressMessages({code}))", **values)
    found = pk.compare({"read": ours}, {"read": theirs}, same_order=True)
    assert found.ok, f"{found.headline()}\n{ours}\n{theirs}"


@pytest.mark.r
@pytest.mark.parametrize(
    ("code", "read", "sep", "ragged"),
    [
        ("read.csv(f)", base.read_csv, ",", True),
        (
            "read.csv(f, strip.white = TRUE)",
            lambda f: base.read_csv(f, strip_white=True),
            ",",
            False,
        ),
        ("read.delim(f)", base.read_delim, "\t", False),
        ("readr::read_csv(f)", base.read_tidy, ",", False),
        ("data.table::fread(f, header = TRUE)", lambda f: base.fread(f, header=True), ",", False),
    ],
)
def test_random_files_are_read_as_r_reads_them(tmp_path, code, read, sep, ragged):
    path = tmp_path / "table.txt"
    for seed in range(15):
        text = random_table(seed, sep, ragged and seed % 2)
        path.write_bytes((text if "read." in code else text.replace("\r", "")).encode())
        with warnings.catch_warnings(action="ignore", category=PykitWarning):
            assert_same(read(path), code, f=str(path))


@pytest.mark.r
@pytest.mark.parametrize(
    ("function", "text"),
    [
        ("read.csv", '\ufeff"a",b\n1,2\n'),
        ("read.csv", 'a,b\nx"y,z"w,1\n"back\\",0x1A\n'),
        ("read.csv", "a,b\n1,2\n \n,\n3\n1,2\n1,2\n1,2,3\n1,2,\n"),
        ("read.csv", "a,b\nr1,1,2\nr2,3,4"),
        ("read.csv", "a\n1\n\n \n2\n"),
        ("read.csv2", "a;b\n1,5;1.5\n"),
        ("read.table", '"a" "b"\n"1" 2.5 "x y"\n"2" NA "z"\n'),
        ("read.table", "  1\t2  3 \n\n4 5   6\n"),
        ("read.table", "# note\n\"x\\\"y\" it's # more\n'a b' d#e\n"),
        ("read.table", '1 "a"\n2  "b"\n'),
    ],
)
def test_odd_files(tmp_path, function, text):
    (path := tmp_path / "table.txt").write_text(text)
    assert_same(getattr(base, function.replace(".", "_"))(path), f"{function}(f)", f=str(path))


@pytest.mark.r
def test_guessed_types(tmp_path):
    (path := tmp_path / "table.csv").write_text(
        'money,clock,stamp,zip\n"1,200",10:30,2020-01-02 03:04:05,01234\n3,9:05:01,2020-01-03,99\n'
    )
    assert_same(base.read_tidy(path), "readr::read_csv(f)", f=str(path))
    for text in ("1;2,5\n3;4\n", "a b\n1  2\n", "x\t2020\nu\t1\n", "a,b\nr1,1,2\n"):
        path.write_text(text)
        assert_same(base.fread(path), "data.table::fread(f)", f=str(path))


@pytest.mark.r
@pytest.mark.parametrize(
    ("kind", "code", "factors"),
    [
        ("sav", "haven::read_sav(f)", False),
        ("dta", "haven::read_dta(f)", False),
        ("sav", "foreign::read.spss(f, to.data.frame = TRUE)", True),
        ("dta", "foreign::read.dta(f)", True),
    ],
)
def test_labelled_files(tmp_path, kind, code, factors):
    path = str(tmp_path / f"table.{kind}")
    write = "haven::write_sav" if kind == "sav" else "foreign::write.dta"
    table = 'data.frame(x = c(1.5, NA, 3), g = factor(c("b", NA, "a")), s = c("é", "long", "no"))'
    pk.r.run(
        f"invisible({write}({table.replace('é', 'e') if kind == 'dta' else table}, f))", f=path
    )
    assert_same(base.read_labelled(path, kind, factors=factors), code, f=path)


@pytest.mark.r
def test_saved_values_cross_both_ways(tmp_path):
    path = str(tmp_path / "value.rds")
    value = """list(m = matrix(1:4, 2), v = c(a = 1, b = NA), t = data.frame(
      day = as.Date("2020-01-01") + 0:1, g = factor(c("é", NA)),
      ok = c(NA, TRUE), row.names = c("p", "q")))"""
    pk.r.run(f"saveRDS({value}, f)", f=path)
    assert_same(read := base.read_rds(path), value)
    base.save_rds(read, path)
    assert pk.r.run(f"isTRUE(all.equal(readRDS(f), {value}))", f=path)
    pk.r.run("saveRDS(function(x) x, f)", f=path)
    with pytest.raises(InputError, match="only R can read"):
        base.read_rds(path)


def test_compressed_and_foreign_text(tmp_path):
    (path := tmp_path / "table.csv.gz").write_bytes(gzip.compress("a,b\né,1\n".encode("latin1")))
    assert base.read_csv(path, encoding="latin1")["a"].tolist() == ["é"]
    with pd.option_context("mode.string_storage", "auto"):
        with pytest.warns(PykitWarning, match="not all utf-8"):
            table = base.read_csv(path)
        assert table["b"].tolist() == base.table(table["a"]).tolist() == [1]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "no lines"),
        ("1 2\n3\n", {"header": False}, "row 2 has 1 fields, not 2"),
        ("a b\nr 1 2\nr 3 4\n", {}, "row names must be .* different"),
        ("x 1\n", {"col_classes": "numeric"}, "should be numeric"),
        ("x 1\n", {"row_names": "id"}, "no column 'id'"),
    ],
)
def test_bad_tables_are_refused(text, options, message):
    with pytest.raises(InputError, match=message):
        base.read_table(text=text + "y 2\n" * ("row_names" in options), **options)


def test_cells_that_do_not_fit_their_type_are_reported(tmp_path):
    (path := tmp_path / "table.csv").write_text("a,b\n1,2\nmany,3\n")
    with pytest.warns(PykitWarning, match="1 cells of 'a', such as 'many'"):
        assert base.read_tidy(path, col_types="dd")["a"].isna().tolist() == [False, True]


def test_text_in_a_workbook_is_no_formula(tmp_path):
    base.write_excel(pd.DataFrame({"=a": ["=1+1", "#N/A"]}), tmp_path / "book.xlsx")
    assert base.read_excel(tmp_path / "book.xlsx").to_dict("list") == {"=a": ["=1+1", "#N/A"]}


@pytest.mark.r
@pytest.mark.parametrize("name", ["shape/nc.shp", "gpkg/nc.gpkg"])
def test_shapes(name):
    path = pk.r.run("system.file(name, package = 'sf')", name=name)
    assert_same(base.read_features(path), "sf::st_read(f, quiet = TRUE)", f=path)


@pytest.mark.r
def test_numbers_are_written_as_r_writes_them(tmp_path):
    rng = np.random.default_rng(1)
    sizes = 10.0 ** rng.integers(-8, 18, 200)
    table = pd.DataFrame({"a": rng.normal(size=200).round(2) * sizes, "b": sizes})
    base.write_csv(table, ours := tmp_path / "ours.csv")
    pk.r.run("write.csv(table, f)", table=table, f=str(theirs := tmp_path / "theirs.csv"))
    assert ours.read_text().split() == theirs.read_text().split()


def test_bytes_that_are_not_utf8_are_written_back_and_change_no_setting(tmp_path):
    (path := tmp_path / "in.csv").write_bytes(b"a\ncaf\xe9\n")
    storage = pd.get_option("mode.string_storage")
    with pytest.warns(UserWarning, match="not all utf-8"):
        table = base.read_csv(path)
    base.write_lines(table["a"] + "s", tmp_path / "out.txt")
    assert (tmp_path / "out.txt").read_bytes() == b"caf\xe9s\n"
    assert pd.get_option("mode.string_storage") == storage
