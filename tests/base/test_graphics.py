import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from PIL import Image

import pykit as pk
from pykit import base
from pykit.base.graphics import book
from pykit.bridge.session.pages import figure_folder
from pykit.core.errors import InputError


@pytest.fixture(autouse=True)
def fresh_book(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(book, "current", book.Book())
    pyplot.switch_backend("agg")
    pyplot.close("all")


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def test_without_a_display_each_page_is_saved_and_closed(tmp_path):
    base.panels(1, 2)
    for _ in range(3):
        base.plot([1, 2])
        assert len(pyplot.get_fignums()) == 1
    base.show_figures()
    assert names_in(figure_folder()) == ["python-001.png", "python-002.png"]
    assert not pyplot.get_fignums()


def test_with_a_display_the_pages_are_shown_at_the_end(tmp_path, monkeypatch):
    shown = []
    monkeypatch.setattr(book, "has_windows", lambda: True)
    monkeypatch.setattr(pyplot, "show", lambda: shown.extend(pyplot.get_fignums()))
    base.plot([1, 2])
    base.plot([2, 1])
    assert not shown
    base.show_figures()
    assert len(shown) == 2 and not names_in(tmp_path)


def test_files_get_their_pages_and_the_screen_keeps_its_own(tmp_path):
    base.plot([1, 2])
    screen = pyplot.gca()
    for name in ("all.pdf", "page%02d.png"):
        base.open_device(name, 300, 200, units="px")
        base.plot([1, 2])
        base.plot([2, 1])
        base.close_device()
    assert pyplot.gca() is screen
    assert names_in(tmp_path) == ["all.pdf", "page01.png", "page02.png"]
    assert b"/Count 2" in (tmp_path / "all.pdf").read_bytes()
    with Image.open(tmp_path / "page02.png") as picture:
        assert picture.size == (300, 200)


def test_dollars_stay_text():
    awkward = r"$\nosuchcommand^$"
    base.barplot([1, 2], labels=[awkward, "b"], title=awkward)
    base.legend([awkward])
    pyplot.text(1, 1, awkward)
    base.show_figures()  # which would fail on this as mathtext


def test_additions_do_not_move_the_limits():
    base.plot([1990, 2000], [1, 2])
    limits = pyplot.axis()
    base.abline(0, 1)
    base.axis("bottom", [0, 1995])
    pyplot.plot([0, 1], [5, 6])
    assert pyplot.axis() == limits == pytest.approx((1989.6, 2000.4, 0.96, 2.04))


def test_a_value_that_misses_a_break_by_rounding_lies_on_it():
    assert base.histogram([0, 0.1 + 0.2, 0.6], [0, 0.3, 0.6])["counts"].tolist() == [2, 1]


def test_colours():
    assert base.colors(["Light Blue", "gray50", "#F00", 10, np.nan]) == [
        *("lightblue", "#7F7F7F", "#FF0000", "#DF536B", "none")
    ]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: base.plot([1, 2], [1]), "x has 2 values"),
        (lambda: base.plot([1], color="rde"), "'rde' is not"),
        (lambda: base.hist([1, 5], [0, 2]), "do not span"),
        (lambda: base.pie([1, -1]), "negative"),
        (lambda: base.open_device("no/a.png"), "folder does not exist"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.r
def test_breaks_counts_hinges_and_smooths_are_those_of_r():
    rng = np.random.default_rng(1)
    samples = []
    for _ in range(150):
        size = 10.0 ** rng.integers(-4, 6)
        draws = rng.gamma(2, size=rng.integers(2, 60)).round(rng.integers(0, 3))
        samples.append(size * (draws + rng.choice([0, -2, 1000])))
    found = pk.r.run(
        """lapply(samples, function(x) list(
          hist(x, plot = FALSE)[1:2], hist(x, 30, right = FALSE, plot = FALSE)[1:2],
          hist(x, "FD", plot = FALSE)[1:2], list(pretty(x), boxplot.stats(x)$stats),
          lowess(x, sin(seq_along(x)))))""",
        samples=base.as_r(samples, "list"),
    )
    for x, theirs in zip(samples, found, strict=True):
        ours = [base.histogram(x), base.histogram(x, 30, right=False), base.histogram(x, "fd")]
        ours.append([base.pretty(x), base.boxplot_stats(x)["stats"]])
        ours.append(base.lowess(x, np.sin(np.arange(len(x)) + 1)))
        for mine, yours in zip(ours, theirs, strict=True):
            for key in yours if isinstance(yours, dict) else range(2):
                np.testing.assert_allclose(mine[key], yours[key], rtol=1e-9, atol=1e-11)


@pytest.mark.parametrize(("count", "rotation"), [(3, 0), (20, 90), (200, 90)])
def test_the_names_of_bars_do_not_overlap(count, rotation):
    base.barplot(np.ones(count), labels=[f"2024-{at:03d}" for at in range(count)])
    pyplot.gcf().draw_without_rendering()
    shown = pyplot.gca().get_xticklabels()
    assert len(shown) >= min(count, 20) and shown[0].get_rotation() == rotation
    boxes = [name.get_window_extent().padded(-1) for name in shown]
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)


def test_an_empty_name_takes_a_legends_title_away():
    from matplotlib.text import Text
    from plotnine import aes, geom_point, scale_color_discrete

    data = pd.DataFrame({"x": [1, 2], "kind": ["a", "b"]})
    plot = base.ggplot(data, aes("x", "x", color="kind")) + geom_point()
    figure = (plot + scale_color_discrete(name="")).draw()
    written = {text.get_text() for text in figure.findobj(Text)}
    assert "a" in written and "kind" not in written


def test_a_dendrogram_marks_no_negative_height():
    rows = pd.DataFrame({"x": [1.0, 2, 4, 8]}, index=[name * 20 for name in "abcd"])
    base.plot_tree(pk.hclust(pk.distance(rows)))
    assert pyplot.ylim()[0] < 0 and pyplot.gca().get_yticks().min() == 0
