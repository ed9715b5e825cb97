import pytest

from pykit.migration.prove.judge.texts import judge_text


@pytest.mark.parametrize(
    ("ours", "theirs", "verdict"),
    [
        ("mean 2.5\n", "mean 2.5 \n", "identical"),
        ("0.333333333333333", "0.333333333333334", "close"),
        ("1.1e-17", "0", "close"),
        ("1.0", "1", "different"),
        ("2.51", "2.52", "different"),
        ("a  b", "a b", "different"),
        ("a\nb", "a", "different"),
        ("", "1", "different"),
        ("nan", "NA", "different"),
    ],
)
def test_text_is_the_same_but_for_the_last_digits_of_long_numbers(ours, theirs, verdict):
    assert judge_text("output", ours, theirs).verdict == verdict
