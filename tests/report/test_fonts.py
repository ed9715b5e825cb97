import warnings

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager

from pykit.report import fonts
from pykit.report.figures import new_figure, to_png

# From a private-use plane, so that no real font has it.
CHARACTER = "\U000f1234"


@pytest.fixture
def newly_installed_font(tmp_path, monkeypatch):
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    pen.lineTo((500, 0))
    pen.lineTo((250, 700))
    pen.closePath()
    names, builder = [".notdef", "triangle"], FontBuilder(1000)
    builder.setupGlyphOrder(names)
    builder.setupCharacterMap({ord(CHARACTER): "triangle"})
    builder.setupGlyf(dict.fromkeys(names, pen.glyph()))
    builder.setupHorizontalMetrics(dict.fromkeys(names, (600, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Triangles", "styleName": "Regular"})
    builder.setupOS2()
    builder.setupPost()
    builder.save(file := str(tmp_path / "triangles.ttf"))
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [file])
    monkeypatch.setattr(font_manager.fontManager, "ttflist", [*font_manager.fontManager.ttflist])
    fonts._families.cache_clear()
    yield
    fonts._families.cache_clear()
    fonts._family_with.cache_clear()


def test_any_installed_font_supplies_a_missing_glyph(newly_installed_font):
    figure = new_figure(2, 1)
    needy, plain = figure.text(0, 0, f"District {CHARACTER}"), figure.text(0, 0.5, "Zürich")
    with warnings.catch_warnings(action="error"):
        to_png(figure)
    assert needy.get_fontfamily() == ["sans-serif", "Triangles"]
    assert plain.get_fontfamily() == ["sans-serif"]
