from docs.make_r_table import PAGE, page


def test_the_manuals_table_is_up_to_date():
    assert PAGE.read_text(encoding="utf-8") == page(), "run python docs/make_r_table.py"
