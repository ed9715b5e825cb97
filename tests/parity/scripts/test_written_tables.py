import pytest

import pykit as pk
from pykit.parity.scripts.written_tables import read_written


@pytest.mark.parametrize(
    ("suffix", "r", "python", "same"),
    [
        (".csv", '"","a","b"\n"2",1,TRUE\n"5",NA,FALSE\n', ",a,b\n1,1.0,True\n4,,False\n", True),
        (".csv", '"","a"\n"u",1\n"v",2\n', ",a\nv,2\nu,1\n", True),
        (".csv", '"","a"\n"u",1\n"v",2\n', ",a\nu,2\nv,1\n", False),
        (".csv", '"a";"b"\n1,5;"x, y"\n', "a;b\n1,50;x, y\n", True),
        (".csv", '"id"\n"007"\n', "id\n7\n", False),
        (".csv", '"id"\n9007199254740993\n', "id\n9007199254740992\n", False),
        (".csv", "t,x\n2020-01-01T00:00:00Z,1e+05\n", "t,x\n2020-01-01,100000\n", True),
        (".csv", "g,n\na,1\nb,2\nTotal,3\n", "g,n\na,1\nb,2\n", False),
        (".csv", '"a","b"\n', "a,b\n", True),
        (".txt", '"a" "b"\n"1" 0.5 "x y"\n', 'a b\n0.5 "x y"\n', True),
        (".txt", "0.333333333333333\n2\n", "0.3333333333333333\n2.0\n", True),
        (".tsv", "0.333333333333333\tu\n2\tv\n", "0.3333333333333333\tu\n2.0\tv\n", True),
        (".tsv", "1\t2\n3\t4\n", "2\t1\n4\t3\n", False),
    ],
)
def test_spelling_does_not_count_but_every_cell_does(tmp_path, suffix, r, python, same):
    tables = []
    for name, text in (("python", python), ("r", r)):
        (tmp_path / f"{name}{suffix}").write_text(text)
        tables.append(read_written(tmp_path / f"{name}{suffix}"))
    assert pk.compare({"table": tables[0]}, {"table": tables[1]}).ok == same


def test_prose_is_not_a_table(tmp_path):
    (tmp_path / "log.txt").write_text("Call:\nlm(formula = y ~ x)\n\nThe residuals are small\n")
    with pytest.raises(pk.InputError, match="not a table"):
        read_written(tmp_path / "log.txt")
