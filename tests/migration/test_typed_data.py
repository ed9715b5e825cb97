import ast

from pykit.migration.write.analysis import tidied
from pykit.migration.write.typed_data import packed


def test_typed_data_fill_their_lines_and_stay_so():
    numbers, words = [-n / 7 for n in range(40)], [f"a, é {n}" for n in range(30)]
    spread = tidied(
        f"def f():\n    x = dict(a={numbers}, b={words})\n    return x\n"
        f"short = {list(range(9))}\ntext = '''[\n" + "1,\n" * 9 + "]'''\n"
    )
    code = packed(spread, 100)
    assert ast.dump(ast.parse(code)) == ast.dump(ast.parse(spread))
    assert spread.count("\n") > 85 > 40 > code.count("\n")
    assert max(map(len, code.split("\n"))) <= 100
    assert tidied(code) == code
