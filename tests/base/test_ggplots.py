import numpy as np
import pandas as pd
import plotnine as p9
import pytest
from matplotlib.colors import to_hex
from matplotlib.text import Text
from plotnine import aes

from pykit import base
from pykit.core.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore::plotnine.exceptions.PlotnineWarning")

D = pd.DataFrame({"x": [1, 2, 3, 4, np.nan], "g": ["b", None, "A", "b", "A"]}, [9, 7, 5, 3, 1])


def texts(figure):
    return {text.get_text(): text for text in figure.findobj(Text)}


def test_missing_values_are_drawn_under_labels_that_leave_them_out():
    plot = (
        base.ggplot(D, aes("g", "np.log(x)", color="g", shape="g", linetype="g"))
        + p9.geom_point()
        + p9.geom_line()
        + p9.scale_x_discrete(labels=["one", "two"])
        + p9.scale_color_manual(values=["red", "blue"])
        + p9.labs(title="$5 to $6")
    )
    found = texts(plot.draw())
    assert {"one", "two", "NA", "log(x)"} <= found.keys()
    assert not found["$5 to $6"].get_parse_math()


def test_a_pie_is_a_whole_circle():
    pie = base.ggplot(D, aes([""], fill="g")) + p9.geom_bar() + base.coord_polar("y")
    paths = [path for drawn in pie.draw().axes[0].collections for path in drawn.get_paths()]
    corners = np.concatenate([path.vertices for path in paths])
    assert len(paths) == 3
    assert np.ptp(corners, axis=0) == pytest.approx([2, 2], abs=0.01)


def test_the_name_of_a_missing_column_is_not_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(KeyError):
        base.ggplot(D, aes(base.column("open('made', 'w')"))).draw()
    assert not list(tmp_path.iterdir())


def test_values_of_another_length_are_refused():
    with pytest.raises(InputError, match="one value or 5"):
        base.ggplot(D, aes("x", [1, 2])).draw()


def test_a_plot_keeps_its_data_as_they_were():
    data = D.copy()
    plot = base.ggplot(data)
    data["x"] = 0
    assert plot.data.equals(D)


def test_pairs_show_the_correlation_of_complete_rows(tmp_path, monkeypatch):
    from pykit.base.graphics import book

    monkeypatch.setattr(book, "current", book.Book(reader=(pages := []).append))
    base.ggpairs(D.assign(y=[2, 1, 4, 3, 9])).show()
    base.close_devices()
    assert "Corr: 0.600" in texts(pages[-1])


@pytest.mark.parametrize(
    "layer", [p9.geom_tile(aes(y="x", fill="x")), p9.geom_bar(aes(fill=p9.after_stat("x")))]
)
def test_numbers_are_filled_from_dark_to_light_blue(layer):
    figure = (base.ggplot(pd.DataFrame({"x": [1.0, 2.0]}), aes("x")) + layer).draw()
    fills = figure.axes[0].collections[0].get_facecolor()
    assert [to_hex(fill) for fill in fills] == ["#132b43", "#56b1f7"]
