"""The judge of plots passes a port that draws R's data, and fails one that does not."""

import ast
import contextlib

import pytest
from matplotlib import pyplot

from pykit.bridge.values import read_value
from pykit.migration.prove.drawing.judge import judge_drawing
from pykit.migration.prove.judge.watching import Watcher
from pykit.migration.record.runner import record
from pykit.migration.record.surroundings import take_surroundings

pytestmark = pytest.mark.r

OPENING = """x = np.array([1.0, 2, 4, 8]); y = np.array([3.0, 5, 9, 7]); g = [1, 1, 2, 2]
z = np.array([[1.0, 2, 7], [3, 5, 9], [4, 8, 6]]); base.plot(x, y)"""
R_OPENING = """{ x <- c(1, 2, 4, 8); y <- c(3, 5, 9, 7); g <- c(1, 1, 2, 2)
z <- rbind(c(1, 2, 7), c(3, 5, 9), c(4, 8, 6)); plot(x, y) }"""
# For each statement: a port that is right, however it is styled, and then ports that are wrong.
CASES = {
    "lines(x, y)": [
        "plt.plot(x[::-1], y[::-1], 'r--')",
        "pass",
        "plt.plot(x, y + 1e-4)",
        "plt.plot(x[[0, 2, 1, 3]], y[[0, 2, 1, 3]])",
        "plt.plot(x, y, 'o')",
        "plt.plot(x, y, color='none')",
        "plt.plot(x, y); plt.plot(y, x)",
    ],
    "abline(1, 2)": ["plt.axline((1, 3), (2, 5))", "base.abline(2, 1)", "plt.axhline(1)"],
    "abline(h = 4)": ["plt.axhline(4)", "plt.axvline(4)"],
    "text(x, y, letters[1:4])": [
        "base.annotate(x, y, list('abcd'), side='left')",
        "base.annotate(x, y, list('bacd'))",
    ],
    "legend('top', c('a', 'b'), pch = 1)": [
        "base.legend(['a', 'b'], 'lower left')",
        "base.legend(['b', 'a'])",
    ],
    "title('A')": ["plt.title('A')", "plt.title('B')", "pass"],
    "nothing <- 1": ["pass", "plt.plot(x, y)"],
    "plot(x, y, col = g, main = 'A')": [
        "plt.figure(); plt.scatter(x, y, c=g); plt.title('A')",
        "base.plot(x, y, title='A')",
        "base.plot(x, y, color=[1, 2, 2, 1], title='A')",
        "base.plot(x, y, color=g)",
        "base.plot(y, x, color=g, title='A')",
        "base.plot(x[:3], y[:3], color=g, title='A')",
    ],
    "plot(x, y, pch = g, log = 'y', xlim = c(0, 3))": [
        "base.plot(x, y, symbol=[5, 5, 17, 17], yscale='log', xlim=[0, 3])",
        "base.plot(x, y, yscale='log', xlim=[0, 3])",
        "base.plot(x, y, symbol=g, xlim=[0, 3])",
        "base.plot(x, y, symbol=g, yscale='log')",
    ],
    "hist(x)": [
        "plt.figure(); plt.bar([1, 3, 5, 7], [2, 1, 0, 1], 2)",
        "plt.figure(); plt.hist(x)",
        "base.hist(x, right=False)",
        "base.hist(x, density=True)",
    ],
    "barplot(c(a = 1, b = 2))": [
        "base.barplot([1, 2], labels=['a', 'b'])",
        "base.barplot([1, 2], labels=['b', 'a'])",
        "base.barplot([2, 1], labels=['a', 'b'])",
    ],
    "boxplot(c(x, 30))": ["base.boxplot(np.r_[x, 30])", "base.boxplot(np.r_[x, 30], whis=0)"],
    "pie(x)": ["base.pie(x, clockwise=True)", "base.pie(y)"],
    "mosaicplot(z)": ["base.mosaicplot(z)", "base.mosaicplot(z.T)"],
    "image(z)": ["base.image(z, color=['red', 'blue'])", "base.image(z.T)", "base.image(0 * z)"],
    "contour(z)": ["base.contour(z)", "base.contour(z.T)", "base.contour(z, count=3)"],
    "persp(z)": ["base.persp(z, theta=90)", "base.persp(z.T)"],
    "corrplot::corrplot(cor(z))": [
        "base.corrplot(np.corrcoef(z.T), 'color')",
        "base.corrplot(np.corrcoef(z))",
        "base.corrplot(np.corrcoef(z.T), part='upper')",
    ],
    "for (i in 1:2) plot(x * i, y)": [
        "base.plot(x, y); base.plot(2 * x, y)",
        "base.plot(2 * x, y); base.plot(x, y)",
        "base.plot(x, y)",
    ],
    "{ png('a.png'); plot(x, y); dev.off() }": [
        "base.open_device('a.png'); base.plot(x, y); base.close_device()",
        "base.open_device('a.png'); base.close_device()",
    ],
    "{ plot(0); for (i in 1:2100) points(i, i) }": [
        "base.plot(0); base.points(np.arange(1, 2101))",
        "base.plot(0); base.points(np.arange(2, 2102))",
    ],
    "plot(hclust(dist(z)))": [None, "base.plot(x, y)", "base.new_panel()"],
}


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drawing").resolve()
    (work := folder / "work").mkdir()
    code = "\n".join([R_OPENING, *CASES])
    files, watched = take_surroundings(code, [], work, folder / "before")
    how = {"args": [], "rscript": None, "timeout": 120, "workdir": work, "watched": watched}
    recording = record(work / "plots.R", code, folder / "recording", **how)
    assert not recording.failure
    numbers = [one.effects.marks for one in recording.statements[1:]]
    marks = [number and read_value(recording.path(number)) for number in numbers]
    with contextlib.chdir(work):
        yield files, dict(zip(CASES, marks, strict=True))


def started(files):
    watcher = Watcher(files, "analysis.py", importing=True)
    assert not watcher.run(ast.parse(OPENING).body).error
    return watcher


def differences(watcher, port, marks):
    seen = watcher.run(ast.parse(port).body)
    assert not seen.error
    return [f.note for f in judge_drawing(seen.drawn, marks) if f.verdict == "different"]


@pytest.mark.parametrize("statement", CASES)
def test_only_the_right_port_passes(recorded, statement):
    files, marks = recorded
    right, *wrong = CASES[statement]
    if right:
        assert not differences(started(files), right, marks[statement])
    for port in wrong:
        assert differences(started(files), port, marks[statement]), port


def test_what_is_drawn_aside_or_by_a_failure_leaves_no_trace(recorded):
    files, marks = recorded
    watcher = started(files)
    page = pyplot.gcf()
    with watcher.aside():
        exec("plt.plot(y, x); base.panels(2, 2); base.hist(x); plt.title('B')", watcher.namespace)
    assert pyplot.get_fignums() == [page.number]
    assert not page.gca().lines and not page.gca().get_title()
    assert watcher.run(ast.parse("plt.plot(y, x); 1 / 0").body).error
    assert not differences(watcher, "plt.plot(x, y)", marks["lines(x, y)"])
    assert not differences(watcher, "base.hist(x)", marks["hist(x)"])
    assert pyplot.gca().get_gridspec().get_geometry() == (1, 1)


def test_pages_are_not_kept_open_or_saved(recorded, tmp_path):
    watcher = started(recorded[0])
    with contextlib.chdir(tmp_path):
        seen = watcher.run(ast.parse("for i in range(12): base.plot(x, y)").body)
    assert len(seen.drawn.panels) == 12 and len(pyplot.get_fignums()) == 1
    assert not list(tmp_path.iterdir())
    assert watcher.easel.save_picture(seen.drawn, tmp_path / "last.png")
    assert (tmp_path / "last.png").read_bytes().startswith(b"\x89PNG")
