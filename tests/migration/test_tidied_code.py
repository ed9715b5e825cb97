from pykit.migration.write.analysis import tidied


def test_comparisons_that_share_a_side_are_chained():
    assert tidied("t = 1\nprint(0 <= t and t <= 1)\n") == "t = 1\nprint(0 <= t <= 1)\n"


def test_a_handler_of_every_error_is_excused():
    code = "try:\n    print(1)\nexcept Exception:\n    pass\n"
    assert tidied(code) == f"# ruff: noqa: BLE001, S110\n{code}"
