"""Finding installed fonts for the characters that a label's own font lacks."""

from __future__ import annotations

import contextlib
import functools

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text


def add_fallback_fonts(label: Text) -> None:
    own = _characters(font_manager.findfont(label.get_fontproperties()))
    lacking = [c for c in dict.fromkeys(label.get_text()) if ord(c) not in own and not c.isspace()]
    if fallbacks := [family for family in map(_family_with, lacking) if family]:
        label.set_fontfamily(list(dict.fromkeys([*label.get_fontfamily(), *fallbacks])))


@functools.cache
def _family_with(character: str) -> str | None:
    return next(
        (name for name, file in _families().items() if ord(character) in _characters(file)), None
    )


@functools.cache
def _characters(file: str) -> frozenset[int]:
    try:
        return frozenset(FT2Font(str(file)).get_charmap())
    except (OSError, RuntimeError):  # removed or damaged since matplotlib listed it
        return frozenset()


@functools.cache
def _families() -> dict[str, str]:
    """Each family's plainest file, with the families most like the default font first."""
    manager = font_manager.fontManager
    # matplotlib lists the fonts once and keeps that list, so it misses any installed since.
    for file in set(font_manager.findSystemFonts()) - {font.fname for font in manager.ttflist}:
        with contextlib.suppress(OSError, RuntimeError):
            manager.addfont(file)

    def rank(font: font_manager.FontEntry) -> tuple[bool | str, ...]:
        name, plain = font.name, font.style == "normal" and font.weight in (400, "normal")
        # Of the regional forms of a Chinese character, the simplified one is preferred.
        return not plain, "Sans" not in name, "Mono" in name, not name.endswith(" SC"), name

    families: dict[str, str] = {}
    for font in sorted(manager.ttflist, key=rank):
        if "lastresort" not in font.name.replace(" ", "").lower():  # it draws only boxes
            families.setdefault(font.name, font.fname)
    return families
